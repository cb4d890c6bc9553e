"""Runs a trial's processes, holds them to their limits, and ends them all."""

import signal
import subprocess
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

import psutil

from harness.environments.cache import disk_use
from harness.errors import HarnessError
from harness.platforms.base import Limit
from harness.platforms.clock import Clock
from harness.platforms.disk import DiskWatch
from harness.platforms.processes import NewProcesses
from harness.platforms.stage import Stage, Watched, read_untrusted

T = TypeVar("T")
KEPT_OUTPUT = 8 * 2**20  # bytes from the start, and as many from the end
_POLL, _SLOW_POLL = 0.2, 1.0
_PATIENCE = 10  # times the timeout, before a starved trial is given up


class Output:
    """A trial's output, of which only the start and the end are kept if it is vast."""

    def __init__(self) -> None:
        self.complete = True
        self._head, self._tail, self._tail_size = bytearray(), deque[bytes](), 0

    def add(self, chunk: bytes) -> None:
        if len(self._head) < KEPT_OUTPUT:
            self._head += chunk
            return
        self._tail.append(chunk)
        self._tail_size += len(chunk)
        while self._tail_size > KEPT_OUTPUT:
            self._tail_size -= len(self._tail.popleft())
            self.complete = False

    def __bytes__(self) -> bytes:
        return b"".join((self._head, b"" if self.complete else b"\n[output left out]\n", *self._tail))


class Watcher:
    """Says, each time it is asked, whether a trial has passed a limit."""

    def __init__(self, stage: Stage) -> None:
        self.clock, self.disk, self.peak_memory = Clock(), DiskWatch(stage), 0
        self._stage, self._limits = stage, stage.trial.limits
        self._next_slow = _SLOW_POLL
        self._disk_before = disk_use(stage.work) if stage.trial.folder else 0

    def check(self, processes: Sequence[psutil.Process]) -> Limit | None:
        """Return the limit that the trial has passed, if any. Raises HarnessError where the machine is at fault."""
        self._stage.trial.cancel.check()
        limits, clock = self._limits, self.clock
        if len(processes) > limits.processes:
            return "processes"
        memory = sum(_each(processes, lambda each: each.memory_info().rss))
        if memory > limits.memory and psutil.LINUX:  # count shared pages once before it costs the trial its life
            memory = sum(_each(processes, lambda each: getattr(each.memory_full_info(), "pss", 0)))
        self.peak_memory = max(self.peak_memory, memory)
        if memory > limits.memory:
            return "memory"
        if self._stage.trial.interactive:
            return None
        self.disk.sample()
        states = Counter(_each(processes, psutil.Process.status))
        clock.look(states[psutil.STATUS_RUNNING], reading_disk=psutil.STATUS_DISK_SLEEP in states)
        if clock.wall < self._next_slow and clock.fair < limits.timeout:
            return None
        self._next_slow = clock.wall + _SLOW_POLL
        clock.sample((each.pid for each in processes), sum(_each(processes, lambda each: sum(each.cpu_times()[:4]))))
        stage = self._stage
        elsewhere = [stage.trial.folder, None if stage.tmp.parent == stage.root else stage.tmp]
        folders = (stage.root, *filter(None, elsewhere))
        if sum(map(disk_use, folders)) - self._disk_before > limits.disk:
            return "disk"
        if clock.fair > limits.timeout and clock.fair - self._stage.compile_seconds() > limits.timeout:
            return "timeout"
        if clock.wall > _PATIENCE * limits.timeout + 30:
            raise HarnessError(
                f"the machine is too busy to tell a hang: the trial got {clock.fair:.0f} s of {clock.wall:.0f}"
            )
        return None


def watch(
    command: Sequence[str],
    stage: Stage,
    env: Mapping[str, str],
    strays: Callable[[NewProcesses], list[psutil.Process]] = lambda _: [],
) -> Watched:
    """Run a command to its end or to a limit. `strays` finds those of its processes that have left its tree."""
    captured, watcher, new = not stage.trial.interactive, Watcher(stage), NewProcesses()
    memory_kills = _memory_kills()
    process = subprocess.Popen(
        command,
        cwd=stage.work,
        env=env,
        stdin=subprocess.DEVNULL if captured else None,
        stdout=subprocess.PIPE if captured else None,
        stderr=subprocess.STDOUT if captured else None,
        start_new_session=captured,
        bufsize=0,
    )
    root, output, ended = psutil.Process(process.pid), Output(), threading.Event()

    def pump() -> None:
        while process.stdout and (chunk := process.stdout.read(2**16)):
            output.add(chunk)

    def wait() -> None:
        process.wait()
        ended.set()

    pumping = threading.Thread(target=pump, daemon=True)
    pumping.start()
    threading.Thread(target=wait, daemon=True).start()
    stopped = None
    try:
        while not stopped and not ended.wait(_POLL):
            stopped = watcher.check(list({*new.tree(root), *strays(new)}))
        seconds = watcher.clock.wall
        if stopped == "timeout" and (ask_for_stack := getattr(signal, "SIGURG", None)):
            _signal(new.tree(root), lambda each: each.send_signal(ask_for_stack))
            time.sleep(0.5)
    finally:
        for _ in range(100):  # they may be forking as we go
            if not _signal([*([] if ended.is_set() else new.tree(root)), *strays(new)], psutil.Process.kill):
                break
            time.sleep(0.02)
        ended.wait(30)
        pumping.join(10)
        if process.stdout and not pumping.is_alive():
            process.stdout.close()
    stage.trial.cancel.check()
    if captured:
        watcher.disk.finish(bytes(output))
    if not stopped and _memory_kills() > memory_kills and read_untrusted(stage.report / "ended").startswith(b"(-9,"):
        raise HarnessError("the machine ran out of memory, and ended the trial before it reached its own limit")
    return Watched(
        process.returncode,
        bytes(output),
        output.complete,
        seconds,
        watcher.peak_memory,
        stopped,
        watcher.clock.knows_load,
    )


def _memory_kills() -> int:
    """Return how many processes Linux has killed for lack of memory since it started."""
    with suppress(OSError, IndexError), open("/proc/vmstat", "rb") as file:
        return int(file.read().split(b"\noom_kill ")[1].split()[0])
    return 0


def _signal(processes: Sequence[psutil.Process], send: Callable[[psutil.Process], None]) -> int:
    """Call `send` on each process that is alive, and return how many those were."""
    alive = 0
    for process in processes:
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                send(process)
                alive += 1
    return alive


def _each(processes: Sequence[psutil.Process], read: Callable[[psutil.Process], T]) -> Iterator[T]:
    """Yield what `read` says of each process that is still there."""
    for process in processes:
        with suppress(psutil.Error):
            yield read(process)
