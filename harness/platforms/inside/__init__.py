"""Scripts that run inside a cell: standard library only, Python 3.6 and later."""
