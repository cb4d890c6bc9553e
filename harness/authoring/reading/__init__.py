"""Reads a pasted bug report: its code, its symptom and its versions. Nothing here runs the report."""
