"""Lets a trial start when there are cores and memory for it, in the order of asking."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from harness.cancel import CancelToken


class Slots:
    """The cores and memory that the trials of one command share."""

    def __init__(self, cores: int, memory: int, cancel: CancelToken) -> None:
        self._cores, self._memory, self._cancel = cores, memory, cancel
        self._free_cores, self._free_memory = cores, memory
        self._queue: deque[object] = deque()
        self._changed = threading.Condition()

    @contextmanager
    def taken(self, cores: int = 1, memory: int = 0, *, alone: bool = False) -> Iterator[None]:
        """Wait for cores and memory, and hold them for the block. A trial that asks for more than all runs alone."""
        cores, memory = self._cores if alone else min(cores, self._cores), min(memory, self._memory)
        with self._changed:
            self._queue.append(turn := object())
            try:
                while self._queue[0] is not turn or cores > self._free_cores or memory > self._free_memory:
                    self._changed.wait(0.5)
                    self._cancel.check()
            finally:
                self._queue.remove(turn)
                self._changed.notify_all()
            self._free_cores -= cores
            self._free_memory -= memory
        try:
            yield
        finally:
            with self._changed:
                self._free_cores += cores
                self._free_memory += memory
                self._changed.notify_all()
