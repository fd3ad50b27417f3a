"""DuckDB and LanceDB access, with every table declared once."""
