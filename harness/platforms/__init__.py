"""The places where a trial runs."""
