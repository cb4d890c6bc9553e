"""Stored results, and the timelines read from them."""
