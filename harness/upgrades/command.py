"""Runs the user's command with a set of packages, and remembers how each run ended."""

import logging
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil
from msgspec import Struct

from harness.environments.lock import Lock
from harness.environments.target import HOST_OS
from harness.environments.venv import Environment
from harness.errors import HarnessError, InputError
from harness.failures.describe import describe
from harness.failures.signature import Signature, signatures
from harness.lockfiles.pins import Pins
from harness.platforms.base import Limits, Observation, Platform, Trial
from harness.platforms.caller import Caller
from harness.platforms.layout import POSIX
from harness.trials.resources import Resources
from harness.upgrades.lock_pair import LockPair

log = logging.getLogger(__name__)
_DAY, _SLOWER, _LEAST_TIMEOUT = 86_400.0, 10, 60.0
_TAIL_LINES = 15


class Run(Struct, frozen=True):
    failures: tuple[Signature, ...]  # none if it passed
    tail: str = ""


class Command:
    def __init__(
        self, resources: Resources, ends: LockPair, argv: Sequence[str], isolate: bool, timeout: float | None
    ) -> None:
        """Without a `timeout`, the first run sets one for the rest."""
        self._resources, self._ends, self._argv, self._timeout = resources, ends, tuple(argv), timeout
        self._folder = Path.cwd().resolve()
        self._platform: Platform = Caller(resources.cache, resources.platforms.pythons, self._folder)
        if isolate:
            self._platform = resources.platforms.get(HOST_OS)
            if not self._platform.isolated:
                raise HarnessError("--isolate needs a sandbox, and this machine has none; `repro doctor` says why")
        self.runs: dict[Pins, list[Run]] = defaultdict(list)

    def run(self, pins: Pins, times: int = 1) -> list[Run]:
        """Raises Uninstallable."""
        ends = self._ends
        lock = Lock((*ends.projects, *ends.catalog.lock(pins).pins))
        with ends.environments.build(lock, ends.catalog.python, self._platform) as environment:
            self._refuse_foreign_tool(environment)
            done = [self._once(environment) for _ in range(times)]
        self.runs[pins] += done
        moved, every = (len({pin.name for pin in each ^ ends.good}) for each in (pins, ends.bad))
        midway = "".join(f", {pin.name} to {pin.version}" for pin in sorted(pins - ends.good - ends.bad, key=str)[:3])
        what = {ends.good: "GOOD", ends.bad: "BAD"}.get(pins, f"{moved} of {every} packages moved{midway}")
        for run in done:
            log.info("%s: %s", what, ascii(str(run.failures[0])[:150])[1:-1] if run.failures else "passes")
        return done

    def _once(self, environment: Environment) -> Run:
        isolated, memory = self._platform.isolated, psutil.virtual_memory().total
        limits = Limits(self._timeout or _DAY, memory, disk=2**50, processes=2**15)
        seen_as = Path(POSIX.work) if isolated else self._folder
        paths = [
            str(seen_as / each.relative_to(self._folder) if each.is_relative_to(self._folder) else each)
            for each in self._ends.unbuilt
        ]
        inherited = [] if isolated else [os.environ.get("PYTHONPATH", "")]
        env = {"PYTHONPATH": os.pathsep.join(filter(None, [*paths, *inherited]))} if paths else {}
        with self._working_folder() as folder:
            seen = self._resources.runner.run(
                Trial(environment, self._argv, env=env, limits=limits, folder=folder),
                self._platform,
                kind=str(self._folder),
            )
        self._timeout = self._timeout or max(_SLOWER * seen.seconds, _LEAST_TIMEOUT)
        if seen.exit == 0:
            return Run(())
        tail = "\n".join(seen.output.rstrip().split("\n")[-_TAIL_LINES:])[-4000:]
        return Run(tuple(signatures(_ending(seen), seen.output, seen_as)), tail)

    @contextmanager
    def _working_folder(self) -> Iterator[Path | None]:
        """A sandbox gets a copy, so that no run sees what another wrote."""

        def left_out(folder: str, names: list[str]) -> list[str]:
            paths = {name: Path(folder, name) for name in names}
            return [
                name
                for name, path in paths.items()
                if name in (".git", ".tox", "__pycache__")
                or path == self._resources.cache.root
                or os.path.exists(path / "pyvenv.cfg")
                or not (path.is_symlink() or path.is_file() or path.is_dir())
            ]

        if not self._platform.isolated:
            yield None
            return
        with self._resources.cache.scratch() as copy:
            yield Path(shutil.copytree(self._folder, copy, symlinks=True, ignore=left_out, dirs_exist_ok=True))

    def _refuse_foreign_tool(self, environment: Environment) -> None:
        """A pytest from elsewhere on PATH would bring its own packages, and every lock would do the same."""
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
        if not found and not any(self.runs.values()):
            raise InputError(
                f'"{name}" is not a command of the locked packages, nor one that would run with them; '
                "name it without a path, and add its package with --with if the locks lack it"
            )


def _ending(seen: Observation) -> str:
    if seen.stopped == "timeout":
        return "still running at the timeout"
    return describe(seen) if seen.exit is None else f"exit {seen.exit}"
