"""Keeps `counted` importable from here until its last user takes it from `sentence`."""

from harness.reports.sentence import counted as counted
