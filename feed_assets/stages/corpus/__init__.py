"""The training and evaluation corpus: distinct video texts, split by creator, with leaks held back."""
