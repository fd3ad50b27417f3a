"""Which videos belong together."""
