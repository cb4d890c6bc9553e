"""Searches along a line of positions 0..size-1: releases, Pythons, days or sets of upgrades."""

from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from harness.search.evidence import Evidence, Untested, shows

PATIENCE = 24
"""Undecided positions tried in one gap before those enclosed by undecided ones are left untested."""

WINDOW_PATIENCE = 12
"""The same for a bisection, where whole eras of releases often cannot run a script."""

_SCATTERED = 4
"""Up to this many undecided positions in a gap are taken for accidents, not for a stretch."""


class Edge(Struct, frozen=True):
    """One end of a window: its last position with the bug, and the clean one beyond, if any."""

    inside: int
    outside: int | None


class Window(Struct, frozen=True):
    """Where the bug starts and ends around an anchor, and where else it is known to show."""

    older: Edge
    newer: Edge
    elsewhere: tuple[int, ...]

    @property
    def boundaries(self) -> list[tuple[int, int]]:
        edges = (self.older, self.newer)
        return [(edge.inside, edge.outside) for edge in edges if edge.outside is not None]


def seek(size: int, start: int | None, evidence: Evidence[int], limit: int | None) -> int | None:
    """Return a position with the bug: `start`, else the ends, else the middle of the widest gap."""
    if start is not None and shows(evidence, start):
        return start
    if found := [position for position, shown in evidence.items() if shown]:
        aim = size if start is None else start
        return min(found, key=lambda position: abs(position - aim))
    gaps = _untested_stretches(range(size), evidence)
    if sum(shown is None for shown in evidence.values()) > WINDOW_PATIENCE:
        gaps = [gap for gap in gaps if False in (evidence.get(gap[0] - 1), evidence.get(gap[-1] + 1))]
    if not gaps or (limit is not None and len(evidence) >= limit):
        return None
    ends = [position for position in (size - 1, 0) if position not in evidence]
    raise Untested(*dict.fromkeys(ends + _middles(gaps)))


def window(size: int, anchor: int, evidence: Evidence[int]) -> Window:
    """Search outward from a position with the bug, in strides that double, then by halving.

    The newest position is always tested, so that a bug which came back is not called fixed.
    """
    edges, wanted = list[Edge](), list[int]()
    for path in (range(anchor, size), range(anchor, -1, -1)):
        try:
            edges.append(_edge(path, evidence, WINDOW_PATIENCE, gallop=True))
        except Untested as untested:
            wanted += untested.probes
    if wanted:
        raise Untested(*wanted)
    shows(evidence, size - 1)
    newer, older = edges
    elsewhere = (p for p, shown in evidence.items() if shown and not older.inside <= p <= newer.inside)
    return Window(older, newer, tuple(sorted(elsewhere)))


def narrow(size: int, evidence: Evidence[int], patience: int = PATIENCE) -> tuple[int, int]:
    """Return the closest clean and buggy positions, given a clean first position and a buggy last one."""
    ends = {**evidence, 0: False, size - 1: True}
    edge = _edge(range(size - 1, -1, -1), ends, patience, gallop=False)
    assert edge.outside is not None
    return edge.outside, edge.inside


def _edge(path: range, evidence: Evidence[int], patience: int, *, gallop: bool) -> Edge:
    """Follow `path`, whose first position has the bug, to where the bug ends."""
    end = next((step for step, p in enumerate(path) if evidence.get(p) is False), len(path))
    last = max(step for step in range(end) if step == 0 or evidence.get(path[step]))
    outside = path[end] if end < len(path) else None
    gap = path[last + 1 : end]
    untested = [position for position in gap if position not in evidence]
    holes = len(gap) - len(untested)

    if untested and holes <= min(_SCATTERED, patience):
        furthest = len(untested) - 1 if outside is None else (len(untested) - 1) // 2
        raise Untested(untested[min(max(last - 1, 0), furthest) if gallop else furthest])
    if untested and outside is None and gap[-1] not in evidence:
        raise Untested(gap[-1])
    stretches = _untested_stretches(gap, evidence)
    if holes > patience:
        stretches = [s for s in stretches if s[0] == gap[0] or s[-1] == gap[-1]]
    if stretches:
        raise Untested(_middles(stretches)[0])
    return Edge(path[last], outside)


def _untested_stretches(positions: Sequence[int], evidence: Evidence[int]) -> list[list[int]]:
    return [list(run) for tested, run in groupby(positions, evidence.__contains__) if not tested]


def _middles(stretches: list[list[int]]) -> list[int]:
    return [stretch[len(stretch) // 2] for stretch in sorted(stretches, key=len, reverse=True)]
