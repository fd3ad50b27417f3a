"""One client for every language model, on the `openai` library."""
