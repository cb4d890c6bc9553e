"""Let `run`, `matrix` and `bisect` take PATH::TEST in place of a repro."""

import logging
import shlex
from collections.abc import Sequence
from itertools import product

import click
import msgspec

from harness.runs.driver import Driver
from harness.runs.single import release_for, series_for

log = logging.getLogger(__name__)


def adopt_tests(
    driver: Driver,
    names: Sequence[str],
    subject: str | None,
    reported: str | None,
    *,
    pythons: Sequence[str | None] = (),
    platforms: Sequence[str | None] = (),
    with_: Sequence[str] = (),
    as_of: Sequence[str | None] = (),
    also: Sequence[str | None] = (),
    only: str | None = None,
    installed: Sequence[str] = (),
    learning: bool = True,
) -> None:
    """Make a repro of each name that is a test, which the driver's project then finds under that name.

    `also` are releases to learn the symptom from if no published one shows any, such as a working tree. `only` is the
    one release that the command will run: where the test does not fail there, no symptom is needed.
    """
    tests = [name for name in names if "::" in name]
    if tests and not subject:
        raise click.UsageError("a test needs --subject PACKAGE, the package whose releases are varied")
    if not tests and (subject or reported):
        raise click.UsageError("--subject and --reported go with a test, named as PATH::TEST")
    for name in tests:
        from harness.authoring import from_test

        assert subject
        draft = from_test.draft_pointer(name, subject)
        repro = draft.repro()
        series = [
            series_for(driver.project.matrix, repro, python, platform, tuple(with_), date)
            for python, platform, date in product(pythons or [None], platforms or [None], as_of or [None])
        ]
        series = [msgspec.structs.replace(each, installed=tuple(sorted(installed))) for each in series]
        first = [release_for(driver.resources, repro, reported)] if reported else []
        last = [release_for(driver.resources, repro, each) for each in (*also, only) if each]
        fails = learning
        if learning and only:
            draft, learnt = from_test.tried(driver, draft, series[0].at(last[-1]))
            fails = bool(learnt.symptoms)
            if learnt.advice:
                log.warning("the failure is not taken for the bug: %s", learnt.advice)
        if fails:
            try:
                releases = [*first, *from_test.newest_first(driver, subject), *last]
                draft = from_test.with_symptom(driver, draft, series, releases)
            except from_test.NoFailure as error:
                log.warning("%s", error)
                draft = error.draft
        words = [name, "--subject", subject, *(("--reported", draft.reported) if draft.reported else ())]
        if first or only or len(series) > 1:  # the release that was learnt from holds only for its own series
            draft = msgspec.structs.replace(draft, reported=first[0] if first else None)
        driver.project.adopt(name, draft.repro(), shlex.join(words))
