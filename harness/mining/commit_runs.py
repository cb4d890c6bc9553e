"""Runs a commit's tests on releases, in the sandbox, with the packages that they need."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from harness import files
from harness.bisecting.overlay import overlay
from harness.environments.lock import Distribution, Lock, Pin
from harness.errors import Uninstallable
from harness.mining.history import History
from harness.mining.observations import recall, remember
from harness.mining.packages import NeededPackages
from harness.mining.pointer import PointerText
from harness.platforms.base import Observation, PytestCase
from harness.runs.driver import Driver
from harness.runs.examine import Examination, with_tests
from harness.runs.judge import judge_tests
from harness.runs.setup import Setup
from harness.runs.single import series_for
from harness.spec.pytest_settings import pytest_requirements
from harness.spec.repro import Repro, parse_repro
from harness.trials.pytest_cases import named_cases

_MOST_ADDITIONS = 6


class Rejected(Exception):
    """The candidate gives no repro. The message says why."""


class Run(msgspec.Struct, frozen=True):
    """What became of each test in one trial."""

    cases: dict[str, PytestCase]
    seen: Observation


class CommitRuns:
    """Runs the tests of one commit. `pointer.dependencies` grows by the packages that they turn out to need."""

    def __init__(self, driver: Driver, history: History, pointer: PointerText, folder: Path) -> None:
        self._driver, self._history, self.pointer = driver, history, pointer
        self._path = folder / f"{pointer.subject}-mined.py"  # one id, so that all commits share compiled modules
        self._packages = NeededPackages(history, pointer.commit)
        self._tried: set[str] = set()

    def add_imported_packages(self, release: str) -> None:
        """Add pytest, its plugins and the packages that the tests import, where the release does not bring them."""
        repro = with_tests(self.pointer.repro(self._path), self._driver.resources.cache)
        assert repro.header.pytest
        test_files = repro.header.pytest.test_files
        needed = pytest_requirements(repro.listed, test_files[0])
        self.pointer = replace(self.pointer, dependencies=[*self.pointer.dependencies, *needed])
        installed = self.setup(release).lock.versions
        for name in self._packages.imported(test_files):
            if name not in installed:
                self._add_one_of([name], release)

    def on(self, release: str, tests: Sequence[str]) -> Run:
        """Run tests on a release, adding packages for as long as they lack some. Raises Uninstallable."""
        for _ in range(_MOST_ADDITIONS):
            run = self._run(self._repro(tests), release)
            if not self._add_missing(run, release, tests):
                break
        return run

    def on_source_of(self, commit: str, release: str, tests: Sequence[str]) -> Run:
        """Run tests on a commit's Python files, laid over a release. Raises Uninstallable."""
        return self._run(self._repro(tests), release, commit)

    def setup(self, release: str) -> Setup:
        repro = self._repro(self.pointer.tests)
        cell = series_for(self._driver.project.matrix, repro).at(release)
        return self._driver.setups.of(repro, cell, retry=self._driver.options.fresh)

    def _repro(self, tests: Sequence[str]) -> Repro:
        return replace(self.pointer, tests=tests).repro(self._path)

    def _add_missing(self, run: Run, release: str, tests: Sequence[str]) -> bool:
        """Add the packages for want of which tests did not run, and return whether there were any."""
        cases = list(run.cases.values())
        if any(each.name == "NameError" for case in cases for each in case.raised[:1]):
            # A guard hides why an import failed.
            unguarded = self._repro(tests).source.replace("guard-imports = true", "guard-imports = false")
            cases += self._run(parse_repro(unguarded, self._path), release).cases.values()
        wanted = [self._packages.providers(module) for module in sorted(self._packages.missing_modules(cases))]
        lacks_fixture = any("FixtureLookupError" in each.name for case in cases for each in case.raised)
        if lacks_fixture or "unrecognized arguments" in run.seen.output:
            wanted += [[plugin] for plugin in self._packages.plugins()]
        return sum(self._add_one_of(names, release) for names in wanted) > 0

    def _add_one_of(self, names: Collection[str], release: str) -> bool:
        """Add the first of these packages that can be installed beside the release, unless one is there already."""
        earlier = self.pointer
        for name in names:
            if name in earlier.dependencies:
                return False
            if name not in self._tried:
                self._tried.add(name)
                with suppress(Uninstallable):
                    self.pointer = replace(earlier, dependencies=[*earlier.dependencies, name])
                    self.setup(release)
                    return True
                self.pointer = earlier
        return False

    def _run(self, repro: Repro, release: str, source: str | None = None) -> Run:
        assert repro.header.pytest
        resources, setup, tests = self._driver.resources, self.setup(release), repro.header.pytest.tests
        seen = None if self._driver.options.fresh else recall(resources.cache, repro, setup, source)
        if not seen:
            with self._with_source(setup, source) as used:
                finding = Examination(repro, used, resources.environments, resources.runner).run(1)
            seen = finding.seen
            if finding.verdict.detail != judge_tests(repro.header.symptom, seen, tests).detail:
                raise Rejected(f"on {release}, {finding.verdict.detail}")  # the tests' outcomes do not count
            remember(resources.cache, repro, setup, source, seen)
        return Run(named_cases(seen, tests), seen)

    @contextmanager
    def _with_source(self, setup: Setup, commit: str | None) -> Iterator[Setup]:
        """Yield the setup with the subject's Python files replaced by those of the commit, if one is given."""
        if not commit:
            yield setup
            return
        cache, store = self._driver.resources.cache, self._driver.resources.environments.store
        released = next(pin for pin in setup.lock.pins if pin.name == self.pointer.subject)
        with cache.scratch() as folder, cache.using([store.name(released.file, setup.python)]):
            self._history.check_out_source(commit, folder / "source")
            wheel = folder / f"{commit}.whl"
            overlay(store.unpacked(released.file, setup.python) / "site", set(), folder / "source", wheel)
            file = Distribution(wheel.name, released.version, wheel.as_uri(), content=files.sha256(wheel)[:20])
            pins = (Pin(pin.name, file, local=True) if pin is released else pin for pin in setup.lock.pins)
            yield replace(setup, lock=Lock(tuple(pins)))
