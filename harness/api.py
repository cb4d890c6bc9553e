"""The commands as Python calls. `docs/api.md` describes them; other modules may change between releases."""

from collections.abc import Sequence
from contextlib import chdir
from os import PathLike, fspath
from pathlib import Path

from msgspec.structs import replace

from harness.bisecting.bisect import Bisection, bisect
from harness.checking.check import Check, check
from harness.errors import HarnessError, InputError
from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import Change, Timeline
from harness.planning.plan import Planned, plan_project
from harness.runs import single
from harness.runs.driver import Driver, Options
from harness.runs.summary import Summary, from_ledger, summarise
from harness.spec.header import named_requirement
from harness.spec.matrix import Suite
from harness.spec.project import Project
from harness.spec.reading import Misread, read
from harness.trials.resources import Resources
from harness.upgrades.answer import Break, Upgrade
from harness.upgrades.upgrade import upgrade

__all__ = [
    "Bisection",
    "Break",
    "Change",
    "Check",
    "Harness",
    "HarnessError",
    "InputError",
    "Outcome",
    "Result",
    "Summary",
    "Timeline",
    "Upgrade",
]

Name = str | PathLike[str]
Texts = str | list[str] | tuple[str, ...] | None


class Harness:
    """Opens the project at or above `root`. A repro is an id or a path; arguments are as on the command line."""

    def __init__(
        self,
        root: Name = ".",
        *,
        results: Name | None = None,
        jobs: int | None = None,
        fresh: bool = False,
        repeat: int | None = None,
    ) -> None:
        self._project = Project(Path(root), Path(results) if results else None)
        self._root = Path(root).resolve()
        self._options = Options(jobs, fresh, repeat)

    def run(
        self,
        repro: Name,
        release: str | None = None,
        *,
        python: str | None = None,
        platform: str | None = None,
        with_: Texts = None,
        as_of: str | None = None,
    ) -> Result:
        """Execute one cell."""
        found, chosen = self._project.repro(fspath(repro)), _suite(python=python, as_of=as_of)
        with Driver(self._project, replace(self._options, fresh=True)) as driver:
            series = single.series_for(
                driver.project.matrix, found, _only(chosen.python), platform, _requirements(with_), _only(chosen.as_of)
            )
            cell = single.cell_for(driver.resources, found, series, release)
            return driver.run([Planned(found, cell)])[0].result

    def matrix(
        self,
        repro: Name,
        releases: Texts = None,
        *,
        python: Texts = None,
        platform: Texts = None,
        with_: Texts = None,
        as_of: Texts = None,
    ) -> Summary:
        """Answer every cell, from the ledger where it may be reused."""
        chosen = _suite(releases=releases, python=python, platforms=platform, as_of=as_of)
        with Driver(self._project, self._options) as driver:
            planned = plan_project(
                self._project, driver.resources.index, [fspath(repro)], None, chosen, _requirements(with_)
            )
            return summarise(self._project, driver.run(planned))[0]

    def bisect(
        self, repro: Name, releases: str | None = None, *, python: str | None = None, platform: str | None = None
    ) -> Bisection:
        """Find the releases that brought and fixed the bug, and their causes."""
        found, chosen = self._project.repro(fspath(repro)), _suite(releases=releases, python=python)
        with Driver(self._project, self._options) as driver:
            return bisect(
                driver, found, releases=_only(chosen.releases), python=_only(chosen.python), platform=platform
            )

    def report(self, repro: Name) -> Summary:
        """Return what the ledger says of a repro, without running anything."""
        return from_ledger(self._project, self._project.repro(fspath(repro)))

    def check(self, lock: Name | None = None, to: Name | None = None) -> Check:
        """Return the known bugs of a lock, or of this environment, and those that an upgrade fixes or brings."""
        return check(self._project, fspath(lock) if lock else None, fspath(to) if to else None)

    def upgrade(
        self,
        good: Name,
        bad: Name,
        command: Sequence[str],
        *,
        python: str | None = None,
        extra: Texts = None,
        group: Texts = None,
        with_: Texts = None,
        same_output: bool = False,
        tolerance: float = 0,
        isolate: bool = False,
        timeout: float | None = None,
    ) -> Upgrade:
        """Find the releases between two locks or days that break a command, which is a list of words.

        The locks' paths are relative to `root`, and the command runs there.
        """
        if isinstance(command, str) or not command:
            raise InputError('command: give a list of words, such as ["pytest", "-q"]')
        options, version = self._options, _only(_suite(python=python).python)
        with chdir(self._root), Resources(self._project, options.jobs) as resources:
            return upgrade(
                resources,
                fspath(good),
                fspath(bad),
                list(map(fspath, command)),
                python=version,
                extras=_listed(extra),
                groups=_listed(group),
                with_=_requirements(with_),
                isolate=isolate,
                timeout=timeout,
                repeat=options.repeat,
                jobs=options.jobs,
                same_output=same_output,
                tolerance=tolerance,
                fresh=options.fresh,
            )


def _listed(texts: Texts) -> list[str]:
    return list(texts) if isinstance(texts, list | tuple) else [] if texts is None else [texts]


def _only(texts: Sequence[str]) -> str | None:
    return texts[0] if texts else None


def _suite(**choices: Texts) -> Suite:
    try:
        return read({key.replace("_", "-"): _listed(value) for key, value in choices.items()}, Suite)
    except Misread as error:
        raise InputError(str(error)) from None


def _requirements(texts: Texts) -> tuple[str, ...]:
    try:
        return tuple(map(named_requirement, _listed(texts)))
    except ValueError as error:
        raise InputError(f"with_: {error}") from None
