"""Puts results in release order, and finds the changes between them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import msgspec
from packaging.version import Version

from harness.ledger.result import Outcome, Result, combined
from harness.spec.cell import Cell, Series
from harness.spec.repro import Repro

TREE = "tree-"  # marks the release of a working tree: VERSION@tree-CONTENT
_AFTER_ALL = Version("9999!0")


class Change(msgspec.Struct, frozen=True):
    series: Series
    kind: Literal["regressed", "fixed"]
    before: str
    after: str
    between: tuple[str, ...]  # the undecided or untested releases in which it may really lie


class Timeline(msgspec.Struct, frozen=True):
    series: Series
    via: str  # results through Wine or from `--here` never share a timeline with others
    results: tuple[Result, ...]  # one for each release that was tried
    changes: tuple[Change, ...]
    untested: tuple[str, ...] = ()  # the known final releases between its ends that have no result


def is_tree(release: str) -> bool:
    return f"@{TREE}" in release


@lru_cache(maxsize=8192)
def release_order(release: str) -> tuple[Version, str]:
    """Return the key that sorts releases. A working tree is newer than all, whatever version it declares."""
    version, _, content = release.partition("@")
    return _AFTER_ALL if is_tree(release) else Version(version), content


def current(repro: Repro, stored: Iterable[Result]) -> list[Result]:
    """Return, for each cell, what its latest lock gave with the script as it is now."""
    by_key: dict[tuple[str, str], list[Result]] = defaultdict(list)
    latest: dict[tuple[Cell, str], Result] = {}
    for result in stored:
        if result.script == repro.hash:
            by_key[result.identity].append(result)
            place = result.cell, result.via
            if place not in latest or result.at >= latest[place].at:
                latest[place] = result
    return [
        result if len(same := by_key[result.identity]) == 1 else msgspec.structs.replace(combined(same), cell=cell)
        for (cell, _), result in latest.items()
    ]


def timelines(results: Iterable[Result], published: Sequence[str] = ()) -> list[Timeline]:
    """Return the timelines of one repro's results. `published` are its subject's releases, tested or not."""
    grouped: dict[tuple[Series, str], list[Result]] = defaultdict(list)
    for result in results:
        grouped[result.cell.series, result.via].append(result)
    finals = [release for release in published if not release_order(release)[0].is_prerelease]
    releases = {*finals, *(each.cell.release for members in grouped.values() for each in members)}
    rank = {release: at for at, release in enumerate(sorted(releases, key=release_order))}
    found = [_timeline(series, via, members, finals, rank) for (series, via), members in grouped.items()]
    return sorted(found, key=_series_order)


def _timeline(
    series: Series, via: str, results: list[Result], published: Sequence[str], rank: dict[str, int]
) -> Timeline:
    results.sort(key=lambda each: rank[each.cell.release])
    tried = {each.cell.release for each in results if each.cell.is_published}
    order = sorted({*tried, *published}, key=rank.__getitem__)
    position = {release: at for at, release in enumerate(order)}
    decided = [each for each in results if each.outcome.decided and each.cell.is_published]
    changes = [
        Change(
            series,
            "fixed" if after.outcome is Outcome.CLEAN else "regressed",
            before.cell.release,
            after.cell.release,
            tuple(order[position[before.cell.release] + 1 : position[after.cell.release]]),
        )
        for before, after in pairwise(decided)
        if before.outcome is not after.outcome
    ]
    ends = [position[release] for release in tried]
    untested = [release for release in order[min(ends, default=0) : max(ends, default=0)] if release not in tried]
    return Timeline(series, via, tuple(results), tuple(changes), tuple(untested))


def _series_order(timeline: Timeline) -> tuple[object, ...]:
    series = timeline.series
    return (
        series.as_of != "release",
        series.as_of,
        series.with_,
        series.installed,
        series.platform,
        timeline.via,
        Version(series.python or "0"),
    )


def depends_on_lock(repro: Repro) -> bool:
    """Return whether what the header expects depends on the versions of other packages."""
    return any(entry.with_ for entry in (*(repro.header.affected or ()), *repro.header.unknown))


def expected(repro: Repro, result: Result, labels: frozenset[str]) -> Outcome | None:
    """Return what the header says of this result's cell, if anything. `labels` are its platform's."""
    needs_lock = depends_on_lock(repro)
    if not result.python or (needs_lock and not result.lock):
        return None
    bug = repro.expects(result.cell.release, result.python, labels, result.versions if needs_lock else {})
    return None if bug is None else Outcome.REPRODUCED if bug else Outcome.CLEAN


def is_surprise(repro: Repro, result: Result, labels: frozenset[str]) -> bool:
    return result.outcome.decided and expected(repro, result, labels) not in (None, result.outcome)
