"""What each channel has published, and how much of that is known."""
