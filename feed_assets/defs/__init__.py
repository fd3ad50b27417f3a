"""The only code that imports Dagster. Assets here are thin: the stages do the work."""
