"""A trial's time, less what the machine's load took from it, so that load cannot invent a hang."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


class Clock:
    def __init__(self) -> None:
        self.knows_load = Path("/proc/self/schedstat").exists()
        self._started = self._sampled = time.monotonic()
        self._threads: dict[str, tuple[float, float]] = {}
        self._lost = 0.0

    @property
    def wall(self) -> float:
        return time.monotonic() - self._started

    @property
    def fair(self) -> float:
        return self.wall - self._lost

    def sample(self, pids: Iterable[int], *, reading_disk: bool) -> None:
        """Compare the cores that the trial got with those that it would have got on an idle machine."""
        now = time.monotonic()
        span, self._sampled = now - self._sampled, now
        ran = waited = 0.0
        for thread in (str(each) for pid in pids for each in _threads(pid)):
            with suppress(OSError, ValueError), open(thread, "rb") as file:
                running, waiting = (int(field) / 1e9 for field in file.read().split()[:2])
                before = self._threads.get(thread, (0.0, 0.0))
                ran, waited = ran + running - before[0], waited + waiting - before[1]
                self._threads[thread] = running, waiting
        wanted = min(ran + waited, cores() * span)
        self._lost += span if reading_disk else max(0.0, wanted - ran) / max(1.0, wanted / span)


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def _threads(pid: int) -> list[str]:
    try:
        return [f"/proc/{pid}/task/{thread}/schedstat" for thread in os.listdir(f"/proc/{pid}/task")]
    except OSError:
        return []
