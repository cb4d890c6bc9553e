"""Ends the processes and containers that a killed harness left behind.

A sandbox and a job object die with the harness. Nothing else does, so this file is also a program: it waits for
the end of a pipe that only the harness holds. It imports nothing of ours, so that it can be started by its path.

usage: reaper.py (processes|containers) OWNER
"""

import atexit
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import docker
    import psutil

_MARK, LABEL = "REPRO_TRIAL", "repro-harness.owner"


def mark(owner: Path, trial: Path) -> dict[str, str]:
    """Return the variables by which a trial's processes are known. `trial` is its scratch folder, within `owner`."""
    _start("processes", owner)
    return {_MARK: str(trial)}


def label(owner: Path) -> dict[str, str]:
    """Return the labels by which a harness's containers are known."""
    _start("containers", owner)
    return {LABEL: str(owner)}


def is_marked(process: "psutil.Process", folder: str) -> bool:
    """Return whether a process is a trial's or an owner's. A daemon leaves the tree, but seldom its variables."""
    return process.environ().get(_MARK, "").startswith(folder)


def remove(api: "docker.APIClient", container: str) -> None:
    with suppress(OSError):  # Podman's removal would first ask politely, and wait
        api.kill(container)
    with suppress(OSError):
        api.remove_container(container, force=True, v=True)


@cache
def _start(kind: str, owner: Path) -> None:
    reaper = subprocess.Popen(
        [sys.executable, "-P", __file__, kind, owner],
        cwd=os.sep,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    atexit.register(reaper.communicate)
    atexit.register(reaper.kill)  # first, since an orderly end leaves it nothing to do


def _reap_processes(owner: str) -> None:
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            for each in (*process.children(recursive=True), process) if is_marked(process, owner) else ():
                with suppress(psutil.Error):
                    each.kill()


def _reap_containers(owner: str) -> None:
    import docker

    api = docker.from_env().api
    for container in api.containers(all=True, filters={"label": f"{LABEL}={owner}"}):
        remove(api, container["Id"])


if __name__ == "__main__":
    sys.stdin.buffer.read()
    for pause in (0, 0.2, 1, 4):  # something may have been on its way up
        time.sleep(pause)
        with suppress(OSError):
            (_reap_processes if sys.argv[1] == "processes" else _reap_containers)(sys.argv[2])
