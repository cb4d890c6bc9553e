"""Divides and orders a plan by the times in the ledger."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from statistics import median

import msgspec

from harness.files import digest
from harness.ledger.result import Result
from harness.ledger.timeline import release_order
from harness.planning.plan import Planned
from harness.spec.cell import Cell

MAX_SHARDS = 10_000
_SETUP_SECONDS = 1.0  # what a cell costs besides its trials, so that quick cells are spread by their number


class Shard(msgspec.Struct, frozen=True):
    number: int  # from 1
    count: int


class Split(msgspec.Struct, frozen=True):
    id: str  # of the plan and the count
    shards: list[list[Planned]]  # each in the plan's order; some are empty if there are more shards than cells


def parse_shard(text: str) -> Shard:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
        raise ValueError(f'"{text}" is not I/N with I from 1 to N and N up to {MAX_SHARDS}, such as 1/4')
    return Shard(int(match[1]), int(match[2]))


def split(planned: Sequence[Planned], count: int, recorded: Iterable[Result], *, fresh: bool = False) -> Split:
    """Divide a plan into shards of about equal time, keeping together neighbouring releases, which share wheels.

    What this very split has stored is left out of account, so its shards agree whichever of them have run.
    """
    ordered = sorted(planned, key=_place)
    name = digest(count, [(each.cell, each.repro.hash) for each in ordered])[:8]
    known = _latest(result for result in recorded if result.split != name)
    seconds = _seconds(planned, known)

    def is_stored(each: Planned) -> bool:
        result = known.get(each.cell)
        return not fresh and each.cell.series.as_of != "today" and bool(result and result.script == each.repro.hash)

    # A stored cell costs nothing, unless its machine turns out to have another Python. So each kind is spread evenly.
    due = _cut([each for each in ordered if not is_stored(each)], count, lambda each: seconds[each.cell])
    stored = _cut([each for each in ordered if is_stored(each)], count, lambda each: seconds[each.cell])
    numbers = {each.cell: number for runs in (due, stored[::-1]) for number, run in enumerate(runs) for each in run}
    shards: list[list[Planned]] = [[] for _ in range(count)]
    for each in planned:
        shards[numbers[each.cell]].append(each)
    return Split(name, shards)


def longest_first(planned: Sequence[Planned], recorded: Iterable[Result]) -> list[Planned]:
    """Order cells by expected time, longest first, so that no core idles at the end.

    Times within a factor of two count as equal, and a release's cells stay together: in a sweep that is larger than
    the cache, a wheel is then finished with before it is evicted.
    """
    seconds = expected_seconds(planned, recorded)
    groups = [sorted(group, key=lambda each: -seconds[each.cell]) for group in _releases(sorted(planned, key=_place))]
    groups.sort(key=lambda group: -int(math.log2(seconds[group[0].cell])))
    return [each for group in groups for each in group]


def expected_seconds(planned: Sequence[Planned], recorded: Iterable[Result]) -> dict[Cell, float]:
    """Estimate each cell by its last time, else by the median of its repro on its platform, its repro, or all."""
    return _seconds(planned, _latest(recorded))


class _Timed(msgspec.Struct, frozen=True, order=True, gc=False):
    at: float
    seconds: float
    script: str


def _latest(recorded: Iterable[Result]) -> dict[Cell, _Timed]:
    """Return each cell's latest result, whatever the order of the ledger's lines."""
    latest: dict[Cell, _Timed] = {}
    for result in recorded:
        if not result.here:
            timed = _Timed(result.at.timestamp(), result.seconds, result.script)
            latest[result.cell] = max(timed, latest.get(result.cell, timed))
    return latest


def _seconds(planned: Sequence[Planned], known: dict[Cell, _Timed]) -> dict[Cell, float]:
    def kinds(cell: Cell) -> list[tuple[str, ...]]:
        return [(cell.series.repro, cell.series.platform), (cell.series.repro,), ()]

    samples = defaultdict(list)
    for cell, timed in known.items():
        for kind in kinds(cell) if timed.seconds > 0 else ():
            samples[kind].append(timed.seconds)
    usual = {kind: median(times) for kind, times in samples.items()}

    def of(cell: Cell) -> float:
        return known[cell].seconds if cell in known else next((usual[kind] for kind in kinds(cell) if kind in usual), 0)

    return {each.cell: _SETUP_SECONDS + max(of(each.cell), 0) for each in planned}


def _place(each: Planned) -> tuple[object, ...]:
    series = each.cell.series
    wheels = series.platform, each.repro.subject, release_order(each.cell.release)
    return wheels, series.python or "", series.as_of, series.with_, series.repro


def _releases(ordered: Sequence[Planned]) -> list[list[Planned]]:
    return [list(group) for _, group in groupby(ordered, lambda each: _place(each)[0])]


def _cut(ordered: Sequence[Planned], count: int, seconds: Callable[[Planned], float]) -> list[list[Planned]]:
    """Cut the ordered cells into shards. A release is cut in two only if it is too large to be moved whole."""
    left = math.fsum(map(seconds, ordered))
    small = left / count / 4
    pieces = [
        piece
        for group in _releases(ordered)
        for piece in ([group] if math.fsum(map(seconds, group)) <= small else [[each] for each in group])
    ]
    runs: list[list[Planned]] = [[] for _ in range(count)]
    number, taken = 0, 0.0
    for piece in pieces:
        cost = math.fsum(map(seconds, piece))
        if taken and number < count - 1 and taken + cost / 2 > left / (count - number):
            number, left, taken = number + 1, left - taken, 0.0
        runs[number] += piece
        taken += cost
    return runs
