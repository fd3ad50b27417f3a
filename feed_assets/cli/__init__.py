"""The `feed` command. Commands are thin, and import what they need when they run, to start quickly."""
