"""A trial's time, less what the machine's load took from it, so that load cannot invent a hang."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_FROZEN = (
    5.0  # seconds without a look at the trial, after which the machine or the harness counts as having stood still
)


class Clock:
    """Compares the cores that a trial got with those that it would have got on an idle machine.

    Linux says how long each living thread has waited for a core. Of processes and threads that came and went between
    two samples it keeps only the time that they ran, so their waiting is estimated, both from how many tasks the
    machine had to run and from how often the trial was seen to want a core.
    """

    def __init__(self) -> None:
        self.knows_load = Path("/proc/self/schedstat").exists()
        self._started = self._sampled = self._looked = time.monotonic()
        self._threads: dict[str, tuple[float, float]] = {}
        self._lost = self._cpu = 0.0
        self._wanting = self._crowding = self._stalled = 0.0  # each a sum over the time since the last sample

    @property
    def wall(self) -> float:
        return time.monotonic() - self._started

    @property
    def fair(self) -> float:
        return self.wall - self._lost

    def look(self, runnable: int, *, reading_disk: bool) -> None:
        """Note how many of the trial's processes want a core now, and whether one waits for the disk."""
        now = time.monotonic()
        span, self._looked = now - self._looked, now
        if reading_disk or span > _FROZEN:
            self._stalled += span
        else:
            self._wanting += span * runnable
            self._crowding += span * max(0.0, _tasks_per_core() - 1)

    def sample(self, pids: Iterable[int], cpu: float) -> None:
        """Take off the time lost since the last sample. `cpu` is all that the trial has used, ended processes too."""
        now = time.monotonic()
        span, self._sampled = now - self._sampled, now
        ran = waited = 0.0
        for thread in (str(each) for pid in pids for each in _threads(pid)):
            with suppress(OSError, ValueError), open(thread, "rb") as file:
                running, waiting = (int(field) / 1e9 for field in file.read().split()[:2])
                before = self._threads.get(thread, (0.0, 0.0))
                ran, waited = ran + running - before[0], waited + waiting - before[1]
                self._threads[thread] = running, waiting
        unseen, self._cpu = max(0.0, cpu - self._cpu - ran), cpu
        if span and self.knows_load:
            ran, waited = ran + unseen, waited + unseen * self._crowding / span
            wanted = min(max(ran + waited, self._wanting), cores() * span)
            self._stalled += max(0.0, wanted - ran) / max(1.0, wanted / span)
        self._lost += min(span, self._stalled)
        self._wanting = self._crowding = self._stalled = 0.0


def cores() -> int:
    """Return how many cores this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _tasks_per_core() -> float:
    """Return how many threads of the machine want to run now, besides this one, for each core that we may use."""
    try:
        with open("/proc/loadavg", "rb") as file:
            return (int(file.read().split()[3].partition(b"/")[0]) - 1) / cores()
    except (OSError, ValueError, IndexError):
        return 0


def _threads(pid: int) -> list[str]:
    try:
        return [f"/proc/{pid}/task/{thread}/schedstat" for thread in os.listdir(f"/proc/{pid}/task")]
    except OSError:
        return []
