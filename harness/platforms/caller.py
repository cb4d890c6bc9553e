"""The host as the caller has it, for their own command: their variables, network and working folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from harness.environments.cache import Cache
from harness.environments.pythons import Pythons
from harness.platforms import reaper
from harness.platforms.base import Observation, Trial
from harness.platforms.gpus import Gpu
from harness.platforms.native import Native
from harness.platforms.programs import python_variables
from harness.platforms.stage import INSIDE, Stage
from harness.platforms.watch import watch

_NOT_INHERITED = ("PYTHONHOME", "PYTEST_CURRENT_TEST")


class Caller(Native):
    """The platform that runs a command as the caller would, but with the trial's environment."""

    def __init__(self, cache: Cache, pythons: Pythons, folder: Path) -> None:
        super().__init__(cache, pythons)
        self._folder = folder

    def run(self, trial: Trial, gpus: Sequence[Gpu] = ()) -> Observation:
        if not trial.site:  # the harness's own work, whose outcome must not depend on the caller's variables
            return super().run(trial)
        environment = trial.environment
        with self._cache.scratch() as scratch:
            stage = Stage(scratch, trial)
            stage.work = trial.folder or self._folder  # not as the trial's folder, which is measured every second
            variables = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED} | {
                "PATH": os.pathsep.join([str(environment.scripts), *os.get_exec_path()]),
                # `uv run` and `poetry run` would otherwise go to the project's own environment.
                **dict.fromkeys(("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"), str(environment.root)),
                **dict.fromkeys(("UV_NO_SYNC", "PYTHONUNBUFFERED"), "1"),
                **trial.env,
                **reaper.mark(self._cache.own_folder(), scratch),
                **stage.report_variables(stage.report, os.environ),
            }
            variables = python_variables(environment.python, variables)
            command = stage.command(environment.executable, INSIDE / "launch.py")
            watched = watch(command, stage, variables, lambda new: new.marked(scratch))
            return stage.observe(watched, {str(environment.root): "<environment>"})
