"""The `feed` command: parse the options, call `operations` or `Warehouse`, and print.

A command imports what it calls when it runs, which saves `--help` and the light commands a third of a second.
"""
