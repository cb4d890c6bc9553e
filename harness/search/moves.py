"""Work out which locks between two locks are consistent.

A move takes one package from its state in the first lock to its state in the second; being absent
is a state too. Declared requirements only ever say "this move needs that one", so a lock between the
two is consistent exactly when its moves include all that they need.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec import Struct
from packaging.specifiers import SpecifierSet

from harness.lockfiles.pins import Locked, Pins, by_name


class Need(Struct, frozen=True):
    """A requirement that a release declares for the Python and platform in use."""

    name: str
    versions: SpecifierSet
    extra: str | None = None

    def met_by(self, pin: Locked | None) -> bool:
        if pin is None:
            return False
        return not pin.version or self.versions.contains(pin.version, prereleases=True)


class Catalog(Protocol):
    """Describes the releases on the index. A search asks again on every call, so answers should be cached."""

    def has(self, pin: Locked) -> bool:
        """Say whether the release is worth trying on the Python and platform in use."""

    def needs(self, pin: Locked) -> Sequence[Need]: ...

    def between(self, old: Locked, new: Locked) -> Sequence[Locked]:
        """Return the releases strictly between the two, in order from `old` to `new`."""

    def fit(self, pin: Locked, old: Pins, new: Pins) -> Pins | None:
        """Return a consistent lock with `pin`, as close to `new` as can be, that stays between the two."""


class Moves:
    """Holds the moves from `old` to `new`, and which of them need which."""

    def __init__(self, old: Pins, new: Pins, catalog: Catalog) -> None:
        self._old, self._new = by_name(old), by_name(new)
        self.names = frozenset(pin.name for pin in old ^ new)
        direct: dict[str, set[str]] = defaultdict(set)
        for pin in new - old:
            direct[pin.name].update(_broken_by(pin, self._new, self._old, catalog))
        for pin in old - new:
            for name in _broken_by(pin, self._old, self._new, catalog):
                direct[name].add(pin.name)
        self._needs = {name: _reachable(name, direct) for name in self.names}

    def with_needs(self, names: Iterable[str]) -> frozenset[str]:
        """Return these moves and all that they need."""
        return frozenset().union(*(self._needs[name] for name in names if name in self.names))

    def needing(self, names: Collection[str]) -> frozenset[str]:
        """Return the moves that cannot be made without one of `names`."""
        return frozenset(name for name in self.names if not self._needs[name].isdisjoint(names))

    def groups(self) -> list[frozenset[str]]:
        """Group the moves that need each other. Each group comes after all that it needs."""
        groups: dict[frozenset[str], set[str]] = defaultdict(set)
        for name in sorted(self.names, key=lambda name: (len(self._needs[name]), name)):
            groups[self._needs[name]].add(name)
        return [frozenset(group) for group in groups.values()]

    def apply(self, names: Collection[str]) -> Pins:
        """Return the first lock with these moves made."""
        kept = [pin for name, pin in self._old.items() if name not in names]
        return frozenset(kept + [self._new[name] for name in names if name in self._new])


def swap(pins: Pins, pin: Locked) -> Pins:
    return frozenset({**by_name(pins), pin.name: pin}.values())


def tolerated(pins: Iterable[Locked], before: Pins, after: Pins, catalog: Catalog) -> bool:
    """Say whether all that `pins` need, and have in `before`, is in `after` too."""
    own, other = by_name(before), by_name(after)
    return not any(any(_broken_by(pin, own, other, catalog)) for pin in pins)


def fits(pin: Locked, pins: Pins, catalog: Catalog) -> bool:
    """Say whether `pin` can take its package's place in `pins` with no other change."""
    before, after = by_name(pins), by_name(swap(pins, pin))
    if not tolerated((other for other in pins if other.name != pin.name), pins, swap(pins, pin), catalog):
        return False
    # What the lock overrides already may stay overridden.
    current = catalog.needs(before[pin.name]) if pin.name in before else ()
    overridden = {n.name for n in current if not n.extra and not n.met_by(before.get(n.name))}
    needs = [n for n in catalog.needs(pin) if not n.extra and n.name not in overridden]
    return all(need.met_by(after.get(need.name)) for need in needs)


def _broken_by(pin: Locked, own: Mapping[str, Locked], other: Mapping[str, Locked], catalog: Catalog) -> Iterator[str]:
    """Yield the packages that meet `pin`'s needs in its own lock, but not in the other.

    Locks seldom say which extras are in use, so an extra counts where all its needs are met.
    """
    needs = catalog.needs(pin)
    met = [need for need in needs if need.met_by(own.get(need.name))]
    unused = {need.extra for need in needs if need.extra and need not in met}
    return (n.name for n in met if n.extra not in unused and not n.met_by(other.get(n.name)))


def _reachable(start: str, edges: Mapping[str, set[str]]) -> frozenset[str]:
    found, frontier = {start}, {start}
    while frontier:
        frontier = {name for source in frontier for name in edges.get(source, ())} - found
        found |= frontier
    return frozenset(found)
