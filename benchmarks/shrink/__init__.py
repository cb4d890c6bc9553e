"""The shrinking benchmark: `python -m benchmarks.shrink`."""
