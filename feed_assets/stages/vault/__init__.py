"""An Obsidian vault of videos, channels and names."""
