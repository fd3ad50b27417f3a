"""What is derived from the observations: a package for each capability, and their order in `graph`.

A stage declares its inputs and processes them. The engine decides when.
"""
