"""Runs a created container, and holds a trial in one to the same limits as on the host."""

import os
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from harness.cancel import CancelToken
from harness.errors import Unavailable
from harness.platforms.engine import Engine
from harness.platforms.layout import POSIX
from harness.platforms.stage import Stage, Watched
from harness.platforms.watch import Output, Watcher

_POLL = 0.2


def watch_container(engine: Engine, container: str, stage: Stage) -> Watched:
    """Run a trial's container to its end or to a limit.

    Where the engine runs in a virtual machine its processes cannot be seen, and only its own limits hold.
    """
    api, output, stopped = engine.api, Output(), None
    with _started(engine, container, output) as ended:
        watcher, root = Watcher(stage), _on_host(api.inspect_container(container)["State"]["Pid"], stage)
        while not stopped and not ended.wait(_POLL):
            stopped = watcher.check(_tree(root))
        seconds = watcher.clock.wall
        if stopped == "timeout" and engine.info["OSType"] == "linux":
            with suppress(OSError):  # asks where it is stuck
                api.exec_start(api.exec_create(container, ["/bin/sh", "-c", "kill -s URG -- -1"])["Id"])
                time.sleep(0.5)
    stage.trial.cancel.check()
    state = api.inspect_container(container)["State"]
    stopped = stopped or ("memory" if state["OOMKilled"] else None)
    return Watched(state["ExitCode"], bytes(output), output.complete, seconds, watcher.peak_memory, stopped, bool(root))


def run_to_end(engine: Engine, container: str, cancel: CancelToken) -> tuple[int, str]:
    """Run a container without limits, and return its exit status and output."""
    output = Output()
    with _started(engine, container, output) as ended:
        while not ended.wait(_POLL):
            cancel.check()
    return engine.api.wait(container)["StatusCode"], bytes(output).decode(errors="replace")


def attach_terminal(engine: Engine, container: str, stage: Stage) -> Watched:
    """Run a container on the caller's terminal, through the engine's own client."""
    address = os.environ.get("DOCKER_HOST")
    client = ["docker"] if shutil.which("docker") else ["podman", *(["--url", address] if address else [])]
    if not shutil.which(client[0]):
        raise Unavailable("a shell in an image takes the `docker` or `podman` command")
    status = subprocess.call([*client, "start", "--attach", "--interactive", container])
    return Watched(status, b"", True, 0, 0, None, False)


@contextmanager
def _started(engine: Engine, container: str, output: Output) -> Iterator[threading.Event]:
    """Start a container, and yield an event for its end. After the block it has ended, and `output` is complete."""
    api, ended = engine.api, threading.Event()
    chunks = api.attach(container, stream=True)

    def pump() -> None:
        for chunk in chunks:
            output.add(chunk)

    def wait() -> None:
        with suppress(OSError):
            api.wait(container)
        ended.set()

    pumping = threading.Thread(target=pump, daemon=True)
    pumping.start()
    api.start(container)
    threading.Thread(target=wait, daemon=True).start()
    try:
        yield ended
    finally:
        if not ended.is_set():
            with suppress(OSError):
                api.kill(container)
            ended.wait(30)
        pumping.join(10)
        with suppress(OSError, AttributeError):
            chunks.close()


def _on_host(pid: int, stage: Stage) -> psutil.Process | None:
    """Return the container's first process, if that number means the same on this machine."""
    with suppress(OSError, psutil.Error):
        if stage.report.samefile(f"/proc/{pid}/root{POSIX.report}"):
            return psutil.Process(pid)
    return None


def _tree(root: psutil.Process | None) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [root, *root.children(recursive=True)] if root else []
    return []
