"""The token by which a command tells its threads to stop, since Ctrl-C reaches only the main thread."""

import threading


class CancelToken:
    """Says whether the work that was given this token should stop."""

    def __init__(self) -> None:
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self, after: float = 0) -> None:
        """Raise KeyboardInterrupt if the token is cancelled now, or within `after` seconds."""
        if self._cancelled.wait(after):
            raise KeyboardInterrupt
