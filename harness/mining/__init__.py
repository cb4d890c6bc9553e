"""Turns the regression tests in a repository's history into repros."""
