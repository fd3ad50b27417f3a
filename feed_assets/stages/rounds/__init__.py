"""A round: batches of channels from a scope file, each validated before the next, then a scorecard."""
