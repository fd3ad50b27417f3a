"""`Warehouse`, the one interface for reading: search, answers, transcripts, names, status, SQL and exports.

It reads the analysts' copy, never waits for a run, and never imports Dagster.
"""
