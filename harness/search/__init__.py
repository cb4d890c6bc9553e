"""Searches: which release, package, day or commit brings a bug or takes it away."""
