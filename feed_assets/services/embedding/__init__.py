"""Text to vectors, on this machine, a Dask cluster or a server. No text is embedded twice."""
