"""Writing repros: drafting one, accepting its measured timeline, exporting one of its cells."""
