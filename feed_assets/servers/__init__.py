"""Servers that offer `Warehouse` to other programs. They hold no query of their own."""
