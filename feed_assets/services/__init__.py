"""What is slow or paid for: the ledger, Apify, language models, embeddings and Perplexity.

Every paid call is reserved and settled in `ledger`. What to ask for belongs in `sources` or `stages`.
"""
