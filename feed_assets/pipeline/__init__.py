"""Work is a difference: stages say what they need, and one engine does what is missing."""
