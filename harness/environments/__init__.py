"""From requirements and a date to a lock, and from a lock to an environment."""
