"""Sponsor reads, found without a model, so that search, answers, names and claims can leave them out."""
