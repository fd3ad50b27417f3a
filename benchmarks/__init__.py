"""Measurements for docs/benchmarks.md. Run them alone: `make benchmark DATA=folder`."""
