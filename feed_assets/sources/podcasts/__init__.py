"""Podcast feeds: a show is a channel, and an episode is a video."""
