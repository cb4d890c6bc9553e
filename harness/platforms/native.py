"""The host as it is, where there is no sandbox. Limits, private folders and clean variables still apply."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from harness.environments.cache import Cache
from harness.environments.pythons import Pythons
from harness.environments.target import HOST_OS, Interpreter, host_target
from harness.environments.venv import create_posix_venv
from harness.platforms.base import Observation, Trial
from harness.platforms.stage import INSIDE, Stage
from harness.platforms.watch import watch

_NEEDED_BY_WINDOWS = ("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE")


class Native:
    isolated = False
    constraints: tuple[str, ...] = ()

    def __init__(self, cache: Cache, pythons: Pythons) -> None:
        self._cache, self._pythons = cache, pythons
        self.fingerprint: Mapping[str, str] = {"os": HOST_OS, "arch": host_target().arch}

    def python(self, version: str) -> Interpreter:
        return self._pythons.get(version)

    def create_venv(self, python: Interpreter, root: Path) -> None:
        if HOST_OS == "windows":
            subprocess.run([python.executable, "-m", "venv", "--without-pip", root], check=True)
        else:
            create_posix_venv(python, root)

    def run(self, trial: Trial) -> Observation:
        environment = trial.environment
        with self._cache.scratch() as scratch:
            stage = Stage(scratch, trial)
            path = os.pathsep.join((str(environment.scripts), os.defpath))
            variables = {name: os.environ[name] for name in _NEEDED_BY_WINDOWS if name in os.environ}
            variables |= stage.variables(environment.root, stage.home, stage.tmp, stage.report, path)
            command = stage.command(environment.executable, INSIDE / "launch.py")
            watched = watch(command, stage, variables, lambda: _marked(str(stage.report)))
            hidden = {
                str(scratch): "/repro",
                str(environment.root): "/repro/env",
                str(INSIDE): "/repro",
                str(stage.work): "/repro/work",
                environment.python.prefix: "<python>",
            }
            return stage.observe(watched, hidden)


def _marked(report: str) -> list[psutil.Process]:
    """A daemon leaves the process tree, but seldom its variables."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get("REPRO_REPORT") == report:
                found.append(process)
    return found
