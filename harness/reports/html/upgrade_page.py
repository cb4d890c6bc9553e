"""Writes the page of an upgrade's breaks, from what `repro upgrade --json` printed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from harness.errors import InputError
from harness.files import read_text
from harness.reports.html.pages import write_page
from harness.reports.json import FORMAT


class Culprit(Struct, frozen=True):
    package: str
    last_good: str | None = None  # None where the package is absent
    first_bad: str | None = None
    between: tuple[str, ...] = ()
    changelog: str | None = None


class Break(Struct, frozen=True):
    culprits: tuple[Culprit, ...]
    tests: tuple[str, ...] = ()
    failure: str | None = None
    known: tuple[str, ...] = ()
    place: str | None = None
    other_failures: tuple[str, ...] = ()
    confidence: float | None = None
    passes_again_on: str | None = None


class UpgradeReport(Struct, frozen=True):
    """The keys of `repro upgrade --json` that the page shows."""

    breaks: tuple[Break, ...]
    format: int = FORMAT
    later_breaks: tuple[Break, ...] = ()
    failing_before: tuple[str, ...] = ()
    unexplained: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    pins: tuple[str, ...] = ()
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    verified: bool = False
    interrupted: bool = False
    leftovers: tuple[str, ...] = ()
    runs: int = 0
    python: str | None = None
    problem: str | None = None


def read_upgrade(path: Path) -> UpgradeReport:
    try:
        report = msgspec.json.decode(read_text(path), type=UpgradeReport)
    except msgspec.MsgspecError as error:
        raise InputError(f"{path}: this is not what `repro upgrade --json` prints: {error}") from None
    if report.format > FORMAT:
        raise InputError(f"{path}: it has format {report.format}, newer than {FORMAT}; upgrade repro-harness")
    return report


def write_upgrade_page(path: Path, report: UpgradeReport, cards: Mapping[str, dict[str, Any]]) -> None:
    """Write the page. `cards` holds the site's repros by id, to which a break's known bugs link."""
    broken = {test for each in report.breaks for test in each.tests}
    write_page("upgrade", path, upgrade=report, cards=cards, broken=len(broken))
