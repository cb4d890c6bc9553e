"""Which releases a script is shrunk between."""

from harness.ledger.result import Outcome
from harness.ledger.timeline import current, release_order
from harness.planning.plan import choose
from harness.runs.driver import Driver
from harness.spec.cell import Cell, Series
from harness.spec.repro import Repro

_TRIED = 3


def bad_releases(driver: Driver, repro: Repro, series: Series) -> list[str]:
    """Return the releases on which to look for the symptom: the reported one, or the newest that should show it."""
    if repro.header.reported:
        return choose(repro.subject, ["reported"], driver.resources.index, reported=repro.header.reported)
    known = _known(driver, repro, series)
    likely = [each for each, bug in known.items() if bug] or [each for each, bug in known.items() if bug is None]
    return likely[::-1][:_TRIED]


def good_releases(driver: Driver, repro: Repro, bad: Cell) -> list[str]:
    """Return the releases that may be clean, the likeliest first.

    Those that are known to be clean come nearest first, a fix before a release that is older than the bug.
    """
    known = _known(driver, repro, bad.series)
    order = sorted({*known, bad.release}, key=release_order)
    at = order.index(bad.release)
    later, earlier = order[at + 1 :], order[:at][::-1]
    after, before = ([each for each in side if known[each] is False] for side in (later, earlier))
    guesses = [each for each in (*later[-1:], *later[:1], *earlier[:1]) if known[each] is None]
    return list(dict.fromkeys([*after[:1], *before[:1], *after[-1:], *guesses]))[:_TRIED]


def _known(driver: Driver, repro: Repro, series: Series) -> dict[str, bool | None]:
    """Say for each release worth running whether it has the bug, by the ledger or else by the header."""
    labels = driver.project.matrix.labels(series.platform)
    by_release = not any(each.python or each.with_ for each in repro.header.affected or ())
    known = {
        release: repro.expects(release, "3.0", labels, {}) if by_release else None
        for release in choose(repro.subject, ["all"], driver.resources.index, repro.header.releases)
    }
    for result in current(repro, driver.ledger.recorded([repro.id])):
        if result.cell.series == series and result.outcome.decided and result.cell.is_published and not result.here:
            known[result.cell.release] = result.outcome is Outcome.REPRODUCED
    return dict(sorted(known.items(), key=lambda pair: release_order(pair[0])))
