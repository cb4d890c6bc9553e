"""Runs a trial's processes, holds them to their limits, and ends them all."""

import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import psutil

from harness.environments.cache import disk_use
from harness.errors import HarnessError
from harness.platforms.base import Limit
from harness.platforms.clock import Clock
from harness.platforms.stage import Stage, Watched

KEPT_OUTPUT = 8 * 2**20  # bytes from the start, and as many from the end
_POLL, _SLOW_POLL = 0.2, 1.0
_PATIENCE = 10  # times the timeout, before a starved trial is given up


class Output:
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
        self.clock, self.peak_memory = Clock(), 0
        self._stage, self._limits = stage, stage.trial.limits
        self._next_slow = _SLOW_POLL
        self._disk_before = disk_use(stage.work) if stage.trial.folder else 0

    def check(self, processes: Sequence[psutil.Process]) -> Limit | None:
        self._stage.trial.cancel.check()
        limits, clock = self._limits, self.clock
        if len(processes) > limits.processes:
            return "processes"
        memory = _total(processes, lambda each: each.memory_info().rss)
        if memory > limits.memory and psutil.LINUX:  # count shared pages once before it costs the trial its life
            memory = _total(processes, lambda each: getattr(each.memory_full_info(), "pss", 0))
        self.peak_memory = max(self.peak_memory, memory)
        if memory > limits.memory:
            return "memory"
        if self._stage.trial.interactive or (clock.wall < self._next_slow and clock.fair < limits.timeout):
            return None
        self._next_slow = clock.wall + _SLOW_POLL
        reading = _total(processes, lambda each: each.status() == psutil.STATUS_DISK_SLEEP)
        clock.sample((each.pid for each in processes), reading_disk=bool(reading))
        folders = (self._stage.root, *filter(None, [self._stage.trial.folder]))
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
    strays: Callable[[], list[psutil.Process]] = list,
) -> Watched:
    """`strays` finds the trial's processes that have left its tree, where the platform lets them."""
    captured = not stage.trial.interactive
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
    root, watcher, output, ended = psutil.Process(process.pid), Watcher(stage), Output(), threading.Event()

    def pump() -> None:
        while process.stdout and (chunk := process.stdout.read(2**16)):
            output.add(chunk)

    def tree() -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [root, *root.children(recursive=True)]
        return []

    def wait() -> None:
        process.wait()
        ended.set()

    pumping = threading.Thread(target=pump, daemon=True)
    pumping.start()
    threading.Thread(target=wait, daemon=True).start()
    stopped = None
    try:
        while not stopped and not ended.wait(_POLL):
            stopped = watcher.check(list({*tree(), *strays()}))
        seconds = watcher.clock.wall
        if stopped == "timeout" and (ask_for_stack := getattr(signal, "SIGURG", None)):
            _signal(tree(), lambda each: each.send_signal(ask_for_stack))
            time.sleep(0.5)
    finally:
        for _ in range(100):  # they may be forking as we go
            if not _signal([*([] if ended.is_set() else tree()), *strays()], psutil.Process.kill):
                break
            time.sleep(0.02)
        ended.wait(30)
        pumping.join(10)
        if process.stdout and not pumping.is_alive():
            process.stdout.close()
    stage.trial.cancel.check()
    return Watched(
        process.returncode,
        bytes(output),
        output.complete,
        seconds,
        watcher.peak_memory,
        stopped,
        watcher.clock.knows_load,
    )


def _signal(processes: Sequence[psutil.Process], send: Callable[[psutil.Process], None]) -> int:
    """Returns how many were alive."""
    alive = 0
    for process in processes:
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                send(process)
                alive += 1
    return alive


def _total(processes: Sequence[psutil.Process], of: Callable[[psutil.Process], int]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += of(process)
    return total
