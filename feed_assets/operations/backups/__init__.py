"""Backing a warehouse up, and restoring it without losing a payment or undoing an erasure."""
