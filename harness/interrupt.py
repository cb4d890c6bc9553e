"""Ctrl-C reaches only the main thread. This is how the threads that download and run hear of it."""

import threading

requested = threading.Event()


def check() -> None:
    if requested.is_set():
        raise KeyboardInterrupt
