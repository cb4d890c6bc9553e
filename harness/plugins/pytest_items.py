"""Repros as pytest items: a known bug is xfail, and a surprise in either direction fails."""

import sys
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import pytest

from harness.errors import HarnessError, Unavailable, printable
from harness.ledger.result import Outcome
from harness.ledger.timeline import expected, is_surprise
from harness.lockfiles.active import installed
from harness.planning.plan import Planned, default_platform, plan, suite_parts
from harness.reports.sentence import surprise_words
from harness.reports.terminal import rerun
from harness.runs.driver import Answer, Driver
from harness.runs.examine import trial_of
from harness.runs.here import answer_here, setup_here
from harness.runs.judge import judge
from harness.runs.record import log_text
from harness.spec.cell import Cell
from harness.spec.matrix import Suite
from harness.spec.project import Project, repro_files
from harness.spec.repro import Repro, Unfinished, load_repro

_DRIVERS = pytest.StashKey[dict[Path, Driver]]()


def collector_for(path: Path, named: Path, parent: pytest.Collector) -> "ReproFile | None":
    """Return the collector of a file in the repros folder, or of one that was named itself and is no test file."""
    try:
        project = Project(path.parent)
    except HarnessError as error:
        raise pytest.UsageError(printable(str(error))) from None
    is_test = any(fnmatch(path.name, pattern) for pattern in parent.config.getini("python_files"))
    if named.resolve().is_relative_to(project.repros_dir.resolve()) or (named == path and not is_test):
        return ReproFile.from_parent(parent, path=path, project=project)
    return None


class ReproFile(pytest.File):
    def __init__(self, *, project: Project, **node: Any) -> None:
        super().__init__(**node)
        self._project = project

    @cached_property
    def driver(self) -> Driver:
        """The project's driver, which all its repros share for as long as the session lasts."""
        drivers = self.config.stash.setdefault(_DRIVERS, {})
        if self._project.root not in drivers:
            driver = drivers[self._project.root] = Driver(self._project).__enter__()
            self.config.add_cleanup(driver.__exit__)
        return drivers[self._project.root]

    def collect(self) -> Iterator[pytest.Item]:
        try:
            repro, suite = load_repro(self.path), self.config.getoption("repro_suite")
            by_cell = suite or self.config.getoption("repro_matrix")
            checks = dict(self._cells(repro, suite) if by_cell else self._here(repro))
        except HarnessError as error:  # an error in collection would stop the other repros
            checks = {"repro": partial(self._refuse, error)}
        return (ReproItem.from_parent(self, name=name, check=check) for name, check in checks.items())

    def _refuse(self, error: HarnessError) -> NoReturn:
        """Fail a repro that cannot be loaded or planned, but skip an unfinished draft that was not named."""
        if isinstance(error, Unfinished) and not self.session.isinitpath(self.path):
            self._skip(f"an unfinished draft: {error}")
        raise error

    def _here(self, repro: Repro) -> Iterator[tuple[str, Callable[[], None]]]:
        platform = default_platform(repro, self._project.matrix)
        alone = msgspec.structs.replace(repro, header=msgspec.structs.replace(repro.header, controls={}))
        yield "repro", lambda: self._conclude(answer_here(self.driver, alone, platform))
        for name, args in repro.header.controls.items():
            yield f"control[{printable(name)}]", partial(self._control, repro, platform, args)

    def _cells(self, repro: Repro, suite: str | None) -> Iterator[tuple[str, Callable[[], None]]]:
        def check(planned: Planned) -> None:
            self._conclude(self.driver.answer(repro, planned.cell))

        matrix = self._project.matrix
        parts = suite_parts(
            matrix, suite, Suite(), [repro.id, *(repro_files(self._project.repros_dir) if suite else ())]
        )
        for planned in plan([repro], parts, matrix, self.driver.resources.index):
            yield f"cell[{printable(_cell_name(planned.cell))}]", partial(check, planned)

    def _control(self, repro: Repro, platform: str, args: tuple[str, ...]) -> None:
        try:
            setup, environment = setup_here(self.driver, repro, platform, installed(sys.path))
        except Unavailable as error:
            self._skip(str(error))
        seen = self.driver.resources.runner.run(trial_of(repro, environment, args), setup.platform)
        verdict = judge(repro.header.symptom, seen)
        if verdict.outcome is not Outcome.CLEAN:
            _fail(f"the control is {verdict.outcome}, not clean: {verdict.detail}", log_text(seen)[-3000:])

    def _conclude(self, answer: Answer) -> None:
        """End the test by a cell's answer. An undecided cell is skipped in a matrix, and fails in this environment."""
        repro, result = answer.repro, answer.result
        labels = self._project.matrix.labels(result.cell.series.platform)
        evidence = result.tail, f"rerun: {rerun(result, self._project.name_of(repro))}"
        said = f"{repro.subject} {result.cell.release} is {result.outcome}: {result.detail}"
        comes_and_goes = result.outcome is Outcome.FLAKY and Outcome.REPRODUCED in (result.counts or ())
        if is_surprise(repro, result, labels):
            _fail(surprise_words(result, repro.subject), *evidence)
        elif result.outcome is Outcome.REPRODUCED:
            pytest.xfail(printable(f"known bug: {result.detail}"))
        elif comes_and_goes and expected(repro, result, labels) is not Outcome.CLEAN:
            pytest.xfail(f"known bug, flaky: {result.detail}")
        elif result.outcome is Outcome.SKIPPED:
            self._skip(result.detail)
        elif result.outcome is not Outcome.CLEAN:
            _fail(said, *evidence) if result.here or result.outcome is Outcome.ERROR else self._skip(said)

    def _skip(self, reason: str) -> NoReturn:
        raise pytest.skip.Exception(printable(reason), _use_item_location=True)


class ReproItem(pytest.Item):
    def __init__(self, *, check: Callable[[], None], **node: Any) -> None:
        super().__init__(**node)
        self._check = check

    def runtest(self) -> None:
        try:
            self._check()
        except HarnessError as error:
            raise pytest.fail.Exception(printable(f"error: {error}"), pytrace=False) from None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.stem}: {self.name}"


def _fail(*paragraphs: str) -> NoReturn:
    pytest.fail(printable("\n\n".join(filter(None, paragraphs))), pytrace=False)


def _cell_name(cell: Cell) -> str:
    series = cell.series
    as_of = series.as_of if series.as_of != "release" else ""
    return "-".join(
        filter(None, (cell.release, series.python and f"py{series.python}", series.platform, *series.with_, as_of))
    )
