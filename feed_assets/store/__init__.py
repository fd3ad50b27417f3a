"""The warehouse's files: tables, views and migrations in DuckDB, and the LanceDB table.

Each table is declared once. What fills it belongs in `sources` or `stages`.
"""
