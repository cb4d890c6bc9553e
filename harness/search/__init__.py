"""Searches as pure functions of the evidence, and the loop that runs the probes they ask for."""
