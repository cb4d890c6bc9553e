"""The plugins for tox and pytest."""
