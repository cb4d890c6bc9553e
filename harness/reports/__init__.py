"""Answers put into words, one module for each format."""
