"""The parts of `operations.forget`: what is to go, and how each store is rid of it."""
