"""Running and judging cells, and reusing their stored results."""
