"""Passages, the LanceDB index over them, and search."""
