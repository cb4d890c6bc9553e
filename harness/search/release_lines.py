"""The locks that lead from GOOD through one package's releases, with the others moved only where it forces them."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from packaging.version import Version

from harness.lockfiles.pins import Locked, Pins, by_name
from harness.search.culprits import Boundary, hold_back
from harness.search.forcing import forced
from harness.search.moves import Catalog, Moves


class ReleaseLine:
    """Holds one package's releases from GOOD's, at position 0, to BAD's. None stands for its absence."""

    def __init__(self, name: str, good: Pins, bad: Pins, catalog: Catalog) -> None:
        self.name, self._good, self._bad, self._catalog = name, good, bad, catalog
        first, last = by_name(good).get(name), by_name(bad).get(name)
        self.pins = [first, *(catalog.between(first, last) if first and last else ()), last]
        self.positions = {pin: position for position, pin in enumerate(self.pins)}
        self.lock = cache(self._lock)

    @cached_property
    def weights(self) -> list[int]:
        """For each position, how likely a break is to arrive with it: most in a major release, least in a patch."""
        numbers = [(*Version(pin.version).release, 0, 0)[:2] if pin and pin.version else (0, 0) for pin in self.pins]
        steps = zip(numbers, numbers[1:], strict=False)  # noqa: RUF007
        return [0, *(1 if old == new else 5 if old[0] == new[0] else 20 for old, new in steps)]

    @cached_property
    def patched_features(self) -> list[int]:
        """The positions of feature releases that a patch release follows, where a break may have been short-lived."""
        return [at for at in range(1, len(self.pins) - 1) if self.weights[at] > 1 and self.weights[at + 1] == 1]

    def among(self, locks: Iterable[Pins]) -> list[int]:
        """Return the positions whose locks are among these, without working out the lock of any other."""
        locks = set(locks)
        present = {self.positions.get(by_name(lock).get(self.name)) for lock in locks}
        return [position for position in present if position is not None and self.lock(position) in locks]

    def _lock(self, position: int) -> Pins | None:
        pin, good, bad, catalog = self.pins[position], self._good, self._bad, self._catalog
        if position == 0:
            return good
        if pin and not catalog.has(pin):
            return None
        if lock := forced(good, {self.name: pin}, bad, catalog):
            return lock
        if pin and position < len(self.pins) - 1:
            return catalog.fit(pin, good, bad)
        moves = Moves(good, bad, catalog)
        return moves.apply(moves.with_needs([self.name]))


class ReleaseLines:
    """Holds the line of each package that differs between two locks, and what else is worked out from them once."""

    def __init__(self, good: Pins, bad: Pins, catalog: Catalog) -> None:
        self.good, self.bad, self.catalog = good, bad, catalog
        self.names = frozenset(pin.name for pin in good ^ bad)
        self.of = cache(lambda name: ReleaseLine(name, good, bad, catalog))
        self.prefixes = cache(self._prefixes)
        self.held_back = cache(self._held_back)

    def rank(self, name: str, pin: Locked | None) -> int:
        """Return how far from GOOD a release is; -1 for one that does not lie between the two locks."""
        return self.of(name).positions.get(pin, -1) if name in self.names else -1

    def crosses(self, lock: Pins, boundary: Boundary) -> bool:
        """Say whether a lock has one of the boundary's culprits beyond its last good release."""
        named = by_name(lock)
        return any(
            named.get(each.package) == each.first_bad
            or self.rank(each.package, named.get(each.package)) > self.rank(each.package, each.last_good) >= 0
            for each in boundary.culprits
        )

    def _prefixes(self, lock: Pins) -> Sequence[Pins]:
        """Return consistent locks from GOOD to `lock`, each with the fewest further packages moved."""
        moves, made, locks = Moves(self.good, lock, self.catalog), set[str](), [self.good]
        for group in moves.groups():
            made |= group
            locks.append(moves.apply(made))
        return locks

    def _held_back(self, lock: Pins, boundary: Boundary) -> Pins:
        """Return as much of `lock` as is consistent with the boundary's culprits at their last good releases."""
        fixed = {each.package: each.last_good for each in boundary.culprits}
        return forced(lock, fixed, self.good, self.catalog) or hold_back(boundary, lock, self.catalog)
