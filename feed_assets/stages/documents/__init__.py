"""Video and channel documents, kept apart so that a biography never speaks for a video."""
