"""Run the user's command with a set of packages."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from harness.environments.lock import Lock
from harness.environments.target import HOST_OS
from harness.environments.venv import Environment
from harness.errors import HarnessError, InputError, Uninstallable
from harness.failures.signature import OwnCode
from harness.platforms.base import Limits, Platform, Trial
from harness.platforms.caller import Caller
from harness.platforms.layout import POSIX
from harness.search.breaks import Probe
from harness.trials.resources import Resources
from harness.upgrades.folder import Folder
from harness.upgrades.lock_pair import LockPair
from harness.upgrades.run import Run, read_run

_DAY = 86_400.0


class Command:
    """Runs one command line in the user's folder, in a copy of it, or with `isolate` in the sandbox."""

    def __init__(
        self,
        resources: Resources,
        pair: LockPair,
        argv: Sequence[str],
        folder: Folder,
        *,
        isolate: bool,
        same_output: bool,
    ) -> None:
        self._resources, self._pair, self._argv, self._folder = resources, pair, tuple(argv), folder
        self._same_output = same_output
        self._platform: Platform = Caller(resources.cache, resources.platforms.pythons, folder.path)
        if isolate:
            self._platform = resources.platforms.get(HOST_OS)
            if not self._platform.isolated:
                raise HarnessError("--isolate needs a sandbox, and this machine has none; `repro doctor` says why")

    def run(self, probe: Probe, timeout: float | None, *, in_copy: bool, as_if_compiled: bool) -> Run:
        """Run a probe. With `in_copy`, the run sees nothing that an earlier one created in the folder.

        With `as_if_compiled`, packages give no warnings as they are compiled, as if pip had installed them.
        """
        pair, platform = self._pair, self._platform
        try:
            lock = Lock((*pair.projects, *pair.catalog.lock(probe.lock).pins))
            with (
                pair.environments.build(lock, pair.catalog.python, platform) as environment,
                self._working_folder(in_copy) as copy,
            ):
                if probe.lock == pair.good:
                    self._refuse_foreign_tool(environment)
                seen_as = Path(POSIX.work) if platform.isolated else copy or self._folder.path
                trial = Trial(
                    environment,
                    self._argv,
                    env=self._variables(seen_as) | ({"REPRO_AS_IF_COMPILED": "1"} if as_if_compiled else {}),
                    limits=Limits(timeout or _DAY, psutil.virtual_memory().total, disk=2**50, processes=2**15),
                    folder=copy,
                    report_tests=not self._same_output,
                    only_tests=probe.tests,
                    keep_stdout=self._same_output,
                )
                seen = self._resources.runner.run(trial, platform, kind=str(self._folder.path))
        except Uninstallable as error:
            return Run(probe.lock, uninstallable=str(error))
        return read_run(seen, probe.lock, probe.tests, in_copy, OwnCode(str(seen_as), pair.own_modules))

    def _variables(self, seen_as: Path) -> dict[str, str]:
        folder = self._folder.path
        paths = [
            str(seen_as / each.relative_to(folder) if each.is_relative_to(folder) else each)
            for each in self._pair.unbuilt
        ]
        inherited = [] if self._platform.isolated else [os.environ.get("PYTHONPATH", "")]
        own = {"PYTHONPATH": os.pathsep.join(filter(None, [*paths, *inherited]))} if paths else {}
        return {"REPRO_TESTS_EXIT_ZERO": "1", "PWD": str(seen_as), **own}

    @contextmanager
    def _working_folder(self, in_copy: bool) -> Iterator[Path | None]:
        """Yield a new copy of the folder, or None for the folder itself."""
        if not (in_copy or self._platform.isolated):
            try:
                yield None
            finally:
                self._folder.note_run()
            return
        with self._resources.cache.scratch() as scratch:
            (copy := scratch / (self._folder.path.name or "folder")).mkdir()
            (self._folder.copy_for_sandbox if self._platform.isolated else self._folder.copy_as_it_was)(copy)
            yield copy

    def _refuse_foreign_tool(self, environment: Environment) -> None:
        """Raise InputError for a tool from elsewhere on PATH, which would bring its own packages to every lock."""
        name = self._argv[0]
        if Path(name).name == name and shutil.which(name, path=environment.scripts):
            return
        found = shutil.which(name)
        if found and Path(name).stem not in ("uv", "poetry", "pdm", "pipenv"):
            with open(found, "rb") as file:
                first = file.readline(500)
            shim = Path(found).parent.name == "shims"
            beside = Path(found).parent.parent.joinpath("pyvenv.cfg").is_file()
            if beside or shim or (first.startswith(b"#!") and b"python" in first and b"/env " not in first):
                found = None
        if not found:
            raise InputError(
                f'"{name}" is not a command of the locked packages, nor one that would run with them; '
                "name it without a path, and add its package with --with if the locks lack it"
            )
