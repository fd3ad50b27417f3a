"""Table declarations, one module a subject. `store.schema` gathers them all."""
