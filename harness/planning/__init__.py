"""Which cells a command means, and how they are ordered and divided between machines."""
