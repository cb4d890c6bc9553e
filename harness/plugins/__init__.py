"""Doors onto the harness for tox and pytest."""
