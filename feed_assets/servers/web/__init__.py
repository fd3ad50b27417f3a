"""The web reader: pages rendered on the server from `Warehouse`. It changes no data."""
