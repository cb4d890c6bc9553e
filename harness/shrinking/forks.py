"""Cheap runs of many similar scripts: each is a fork of one sandboxed trial that has their imports loaded.

A fork is only a guide for the search. It shares its parent's hash seed and random state, so what it shows is believed
only after fresh processes have shown it too.
"""

import os
import re
import select
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness.cancel import CancelToken
from harness.environments.cache import Cache
from harness.errors import HarnessError
from harness.platforms.base import Observation, Platform, Trial
from harness.platforms.stage import INSIDE, Stage, Watched

_LIFETIME, _POLL, _MAX_REPLY = 7 * 86_400, 0.05, 2**27


class _Reply(msgspec.Struct):
    status: int
    late: bool
    output: str
    complete: bool
    notes: dict[str, str]


class Forks:
    """The harness's end of the two pipes to `inside/serve_forks.py`."""

    def __init__(self, cache: Cache, requests: int, replies: int, server: threading.Thread) -> None:
        self._cache, self._requests, self._replies, self._server = cache, requests, replies, server

    def run(self, trial: Trial) -> Observation | None:
        """Return what the trial's script did in a fork, or None if the server has ended."""
        started = time.monotonic()
        request = {"source": trial.source, "argv": trial.argv, "timeout": trial.limits.timeout}
        try:
            reply = msgspec.json.decode(self._exchange(msgspec.json.encode(request) + b"\n"), type=_Reply)
        except msgspec.DecodeError:
            return None
        with self._cache.scratch() as folder:  # not the server's, in which a script could have laid links for us
            stage = Stage(folder, replace(trial, files={}))
            for name in filter(re.compile(r"[a-z]{1,30}").fullmatch, reply.notes):
                (stage.report / name).write_text(reply.notes[name], "utf-8")
            seconds, stopped = time.monotonic() - started, "timeout" if reply.late else None
            watched = Watched(reply.status, reply.output.encode(), reply.complete, seconds, 0, stopped, True)  # type: ignore[arg-type]
            return replace(stage.observe(watched, {}), compiled=())

    def _exchange(self, request: bytes) -> bytes:
        reply = bytearray()
        while not reply.endswith(b"\n"):
            self._cache.cancel.check()
            if not self._server.is_alive() or len(reply) > _MAX_REPLY:
                return b""
            readable, writable, _ = select.select([self._replies], [self._requests] if request else [], [], _POLL)
            with suppress(BlockingIOError):
                request = request[os.write(self._requests, request) :] if writable else request
                reply += os.read(self._replies, 2**20) if readable else b""
        return bytes(reply)


def can_fork(platform: Platform) -> bool:
    """Say whether a platform is this Linux host's sandbox, without a GPU, whose state no fork inherits."""
    return sys.platform == "linux" and platform.isolated and platform.fingerprint.keys() <= {"os", "arch"}


@contextmanager
def forks(trial: Trial, imports: str, platform: Platform, cache: Cache) -> Iterator[Forks]:
    """Keep a server running with this trial's environment, files and limits, and with `imports` executed."""
    stop = CancelToken()
    with cache.scratch() as folder, _pipe(folder / "requests") as requests, _pipe(folder / "replies") as replies:
        serving = replace(
            trial,
            argv=("_repro_serve_forks.py", imports),
            source=(INSIDE / "serve_forks.py").read_text("utf-8"),
            limits=replace(trial.limits, timeout=_LIFETIME),
            folder=folder,
            cancel=stop,
        )

        def serve() -> None:
            with suppress(KeyboardInterrupt, HarnessError, OSError):  # the callers then use fresh processes
                platform.run(serving)

        server = threading.Thread(target=serve, daemon=True)
        server.start()
        try:
            yield Forks(cache, requests, replies, server)
        finally:
            stop.cancel()
            server.join()


@contextmanager
def _pipe(path: Path) -> Iterator[int]:
    if sys.platform == "win32":
        raise NotImplementedError("Windows cannot fork")
    os.mkfifo(path)
    descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
