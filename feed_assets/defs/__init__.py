"""Dagster's assets, checks, jobs and schedules. They are thin, and call `operations` to do the work."""
