"""Reading a failure from an observation or from pasted text, and scrubbing what varies from its message."""
