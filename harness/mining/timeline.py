"""Measures a mined repro's timeline through the driver, so that it is in the ledger, and writes it into the header."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from harness.authoring.header import with_key
from harness.errors import HarnessError, Uninstallable
from harness.ledger.result import Outcome, Result
from harness.mining import windows
from harness.mining.commit_runs import Rejected
from harness.mining.observations import recall
from harness.runs.driver import Answer, Driver
from harness.runs.examine import Finding
from harness.runs.judge import judge_tests
from harness.runs.record import record
from harness.runs.single import series_for
from harness.search.evidence import Untested
from harness.spec.repro import Repro, parse_repro


class Measured(Struct, frozen=True):
    """What the search along the releases found."""

    repro: Repro  # with `affected` and `unknown`
    since: str  # the first release that is known to have the bug
    start_is_known: bool  # whether the release before that one passed
    back_in: str | None  # where the newest release has the bug again, the first that is known to


def store_first_runs(driver: Driver, repro: Repro, releases: Sequence[str]) -> None:
    """Store as results the runs that found the bug, where they were the very trials that the repro makes.

    That spares the second runs by which `measure` would catch a flaky test, so it is only for `--keep`.
    """
    assert repro.header.pytest
    for cell in map(series_for(driver.project.matrix, repro).at, releases):
        with suppress(Uninstallable):
            setup = driver.setups.of(repro, cell)
            if not driver.reused(repro, cell, setup) and (seen := recall(driver.resources.cache, repro, setup)):
                verdict = judge_tests(repro.header.symptom, seen, repro.header.pytest.tests)
                finding = Finding(verdict, seen, seconds=seen.seconds, peak_memory=seen.peak_memory)
                driver.store(Answer(repro, record(repro, cell, setup, finding)))


def measure(driver: Driver, repro: Repro, versions: Sequence[str], before: str, after: str) -> Measured:
    """Confirm the fix by running the repro itself, and search back for where the bug began. Raises Rejected."""
    series = series_for(driver.project.matrix, repro)

    def result_at(release: str) -> Result:
        result = driver.answer(repro, series.at(release)).result
        if result.outcome is Outcome.ERROR:
            raise HarnessError(result.detail)
        return result

    for release, wanted in ((before, Outcome.REPRODUCED), (after, Outcome.CLEAN)):
        if (result := result_at(release)).outcome is not wanted:
            detail = f" ({result.detail})" if result.detail else ""
            raise Rejected(f"a second run, of the failing tests alone, was {result.outcome} on {release}{detail}")
    anchor = versions.index(before)
    evidence: dict[int, bool | None] = {anchor: True, versions.index(after): False}
    while True:
        try:
            found = windows.spans(len(versions), anchor, evidence)
            break
        except Untested as untested:
            outcome = result_at(versions[untested.probes[0]]).outcome
            evidence[untested.probes[0]] = outcome is Outcome.REPRODUCED if outcome.decided else None
    source = with_key(repro.source, "affected", windows.affected(found, versions), ["subject", "reported"])
    if source and ((unknown := windows.unknown(found, versions)) or repro.header.unknown):
        source = with_key(source, "unknown", unknown, ["affected"])
    return Measured(
        parse_repro(source or repro.source, repro.path),
        versions[found[0].first],
        found[0].clean_before == found[0].first - 1,
        versions[found[1].first] if found[1:] else None,
    )
