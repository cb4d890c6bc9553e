"""Generated packages with known requirements, as the searches between two locks see an index."""

import itertools

from packaging.specifiers import SpecifierSet

from harness.lockfiles.pins import Locked, by_name
from harness.search.moves import Need

NEWEST = 6


def lock(**versions):
    return frozenset(Locked(name, str(version)) for name, version in versions.items())


def versions(pins):
    return {pin.name: int(pin.version) for pin in pins}


class World:
    """Packages with releases 0..NEWEST. `rules[name]` maps a release to {dependency: range}."""

    def __init__(self, names, rules=()):
        self.good, self.bad = lock(**dict.fromkeys(names, 0)), lock(**dict.fromkeys(names, NEWEST))
        self._needs = {}
        for name, rule in rules:
            for version in range(NEWEST + 1):
                needs = [Need(other, SpecifierSet(spec)) for other, spec in rule(version).items()]
                self._needs.setdefault(Locked(name, str(version)), []).extend(needs)

    def has(self, pin):
        return True

    def needs(self, pin):
        return self._needs.get(pin, [])

    def between(self, old, new):
        first, last = int(old.version), int(new.version)
        step = 1 if first < last else -1
        return [Locked(old.name, str(version)) for version in range(first + step, last, step)]

    def fit(self, pin, old, new):
        before, after = by_name(old), by_name(new)
        choices = [
            [pin] if name == pin.name else dict.fromkeys([p, *self.between(p, before[name]), before[name]])
            for name, p in sorted(after.items())
        ]
        return next(filter(self.consistent, map(frozenset, itertools.product(*choices))), None)

    def consistent(self, pins):
        named = by_name(pins)
        return all(need.met_by(named.get(need.name)) for pin in pins for need in self.needs(pin))


def random_rules(rng, names):
    for _ in range(rng.randint(1, 4)):
        name, other = rng.sample(names, 2)
        at, edge = rng.randint(1, NEWEST), rng.randint(1, NEWEST)
        yield (
            name,
            rng.choice(
                [
                    lambda v, other=other: {other: f"=={v}"},
                    lambda v, other=other, at=at, edge=edge: {other: f">={edge}"} if v >= at else {},
                    lambda v, other=other, at=at, edge=edge: {other: f"<{edge}"} if v < at else {},
                ]
            ),
        )
