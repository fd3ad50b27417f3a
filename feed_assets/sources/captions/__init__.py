"""Caption formats in, clean timed segments out."""
