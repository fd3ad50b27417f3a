"""How any stage is run: find the work that is missing, do it, and record how complete the result is.

It is handed the stages, and knows none of them by name.
"""
