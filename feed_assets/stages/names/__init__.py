"""People, organizations, products, places and concepts, with when they are mentioned."""
