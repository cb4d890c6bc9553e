"""The types that all searches share.

A search is a pure function from the evidence so far to an answer. Where the evidence does not
suffice it raises `Untested` with the probes that it wants, and is called again from the start once
there is more. It can therefore be written as plain sequential code, and be asked what it would want
after outcomes that have not happened yet.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar

P = TypeVar("P", bound=Hashable)
A = TypeVar("A")

Evidence = Mapping[P, bool | None]
"""For each tested probe, whether the bug shows there; None where the probe is undecided."""

Search = Callable[[Evidence[P]], A]

_FUTURES = 64


class Untested(Exception):
    """The search needs these probes next, best first."""

    def __init__(self, *probes: Any) -> None:
        super().__init__(*probes)
        self.probes = probes


def shows(evidence: Evidence[P], probe: P) -> bool | None:
    """Say whether the bug shows at `probe`. Raises Untested if it has not been run."""
    if probe not in evidence:
        raise Untested(probe)
    return evidence[probe]


def likeliest(search: Search[P, Any], evidence: Evidence[P]) -> Iterator[P]:
    """Yield the probes that the search needs now, then those it may need next, for idle cores."""
    seen: set[P] = set()
    futures = deque([evidence])
    for _ in range(_FUTURES):
        if not futures:
            return
        future = futures.popleft()
        try:
            search(future)
        except Untested as wanted:
            yield from (probe for probe in wanted.probes if probe not in seen)
            seen.update(wanted.probes)
            for guess in (True, False):
                futures.append({**future, **dict.fromkeys(wanted.probes, guess)})
