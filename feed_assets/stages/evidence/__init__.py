"""Showing a transcript to a model, and checking what the model says against it. It holds no stage."""
