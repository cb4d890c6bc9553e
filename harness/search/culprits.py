"""Find the packages, and their releases, that together turn a clean lock into one with the bug.

Every step keeps a pair of locks, one run clean and one run with the bug, and brings them closer. An
answer is such a pair, so it may be wider than the truth but cannot miss it.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate

from msgspec import Struct

from harness.lockfiles.pins import Locked, Pins, by_name
from harness.search.evidence import Evidence, Untested, shows
from harness.search.line import PATIENCE, narrow
from harness.search.moves import Catalog, Moves, fits, swap


class Culprit(Struct, frozen=True):
    """A package at its last good and first bad releases; None where it is absent."""

    package: str
    last_good: Locked | None
    first_bad: Locked | None
    between: tuple[Locked, ...]


class Boundary(Struct, frozen=True):
    """A clean lock and one with the bug that differ only in `culprits`, which cannot be parted.

    `tied` says that their requirements are why. Otherwise the locks between were undecided, and any of them may be
    innocent.
    """

    clean: Pins
    with_bug: Pins
    culprits: tuple[Culprit, ...]
    tied: bool


class Blame(Struct, frozen=True):
    """Boundaries that must all be crossed for the bug to show.

    `smallest` is the good lock with just those crossed. `enough` says that it showed the bug; it is
    false where that lock was undecided, so that further packages may be involved.
    """

    boundaries: tuple[Boundary, ...]
    smallest: Pins
    enough: bool

    @property
    def culprits(self) -> list[Culprit]:
        return [culprit for boundary in self.boundaries for culprit in boundary.culprits]

    @property
    def pairs(self) -> list[tuple[Pins, Pins]]:
        return [(boundary.with_bug, boundary.clean) for boundary in self.boundaries]


def blame(good: Pins, bad: Pins, catalog: Catalog, evidence: Evidence[Pins], suspect: str | None = None) -> Blame:
    """Return the minimal set of moves from `good`, which is clean, toward `bad`, that brings the bug.

    A `suspect` is tried first, and keeps to its two releases.
    """
    search = _Search(catalog, evidence, suspect)
    boundaries: list[Boundary] = []
    while True:
        boundary = search.boundary(good, bad)
        boundaries.append(boundary)
        bad = boundary.with_bug
        moves = Moves(good, bad, catalog)
        crossed = moves.apply(moves.with_needs(c.package for c in boundary.culprits))
        shown = shows(evidence, crossed)
        if shown is not False or crossed == good:
            return Blame(tuple(boundaries), crossed, enough=bool(shown))
        good = crossed


def hold_back(boundary: Boundary, bad: Pins, catalog: Catalog) -> Pins:
    """Return as much of `bad` as is consistent with the boundary's culprits at their last good releases."""
    moves = Moves(boundary.clean, bad, catalog)
    return moves.apply(moves.names - moves.needing([c.package for c in boundary.culprits]))


class _Search:
    def __init__(self, catalog: Catalog, evidence: Evidence[Pins], suspect: str | None) -> None:
        self._catalog, self._evidence, self._suspect = catalog, evidence, suspect

    def boundary(self, good: Pins, bad: Pins) -> Boundary:
        walked: set[tuple[Culprit, Pins]] = set()
        while True:
            good, bad = self._fewest_moves(good, bad)
            culprits = self._describe(good, bad)
            waiting = [c for c in culprits if c.between and (c, bad) not in walked]
            if not waiting:
                return Boundary(good, bad, culprits, tied=len(Moves(good, bad, self._catalog).groups()) == 1)
            # A package that requires the others drags them along, so its releases come first.
            leader = max(waiting, key=lambda culprit: self._requires(culprit, culprits))
            walked.add((leader, bad))
            good, bad = self._nearest_releases(leader.between, good, bad)

    def _fewest_moves(self, good: Pins, bad: Pins) -> tuple[Pins, Pins]:
        """Halve an order of the moves in which every prefix is consistent."""
        moves = Moves(good, bad, self._catalog)
        order, made = moves.groups(), frozenset[str]()
        hints: list[int] = []
        if self._suspect in moves.names:
            first = moves.with_needs([self._suspect])
            order.sort(key=lambda group: not group <= first)
            count = sum(group <= first for group in order)
            hints = [count, count - 1]

        tried = set()
        while len(order) > 1 and tuple(order) not in tried:
            tried.add(tuple(order))
            prefixes = list(accumulate(order, frozenset.union, initial=made))
            locks = [moves.apply(prefix) for prefix in prefixes]
            low, high = self._narrow(len(locks), locks.__getitem__, 0, hints)
            good, bad, made, order = locks[low], locks[high], prefixes[low], order[low:high]
            # If several are left, the first one broke something else and hid the rest: put it last.
            hiding = moves.needing(order[0])
            order.sort(key=lambda group: group <= hiding)
            hints = []
        return good, bad

    def _nearest_releases(self, pins: Sequence[Locked], good: Pins, bad: Pins) -> tuple[Pins, Pins]:
        def lock_at(position: int) -> Pins | None:
            if position in (0, len(pins) + 1):
                return bad if position else good
            pin = pins[position - 1]
            if not self._catalog.has(pin):
                return None
            for lock in (bad, good):
                if fits(pin, lock, self._catalog):
                    return swap(lock, pin)
            return self._catalog.fit(pin, good, bad)

        low, high = self._narrow(len(pins) + 2, lock_at, PATIENCE)
        clean, with_bug = lock_at(low), lock_at(high)
        assert clean is not None
        assert with_bug is not None
        return clean, with_bug

    def _narrow(
        self,
        size: int,
        lock_at: Callable[[int], Pins | None],
        patience: int,
        hints: Sequence[int] = (),
    ) -> tuple[int, int]:
        seen: dict[int, bool | None] = {0: False, size - 1: True}

        def look(position: int) -> bool | None:
            if position not in seen:
                lock = lock_at(position)
                seen[position] = None if lock is None else shows(self._evidence, lock)
            return seen[position]

        for hint in hints:
            if not look(hint):
                break
        while True:
            try:
                return narrow(size, seen, patience)
            except Untested as wanted:
                position = wanted.probes[0]
            look(position)

    def _describe(self, good: Pins, bad: Pins) -> tuple[Culprit, ...]:
        before, after = by_name(good), by_name(bad)
        culprits = []
        for name in sorted({pin.name for pin in good ^ bad}):
            old, new = before.get(name), after.get(name)
            between = self._catalog.between(old, new) if old and new and name != self._suspect else ()
            culprits.append(Culprit(name, old, new, tuple(between)))
        return tuple(culprits)

    def _requires(self, culprit: Culprit, others: Sequence[Culprit]) -> int:
        needs = self._catalog.needs(culprit.first_bad) if culprit.first_bad else ()
        return len({need.name for need in needs} & {other.package for other in others})
