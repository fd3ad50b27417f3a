"""What both commands and Dagster jobs do: add a source, update, run a round, override, forget and check.

An operation returns its result. Printing belongs in `cli`, and Dagster in `defs`.
"""
