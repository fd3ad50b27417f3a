"""Transcripts for recordings that have no captions."""
