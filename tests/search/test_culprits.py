"""The search between two locks, against exhaustive answers over generated package worlds."""

import random

from harness.lockfiles.pins import Locked
from harness.search.culprits import blame, hold_back
from harness.search.evidence import Untested
from tests.support import worlds
from tests.support.worlds import NEWEST, lock, random_rules, versions


class World(worlds.World):
    def search(self, outcome, suspect=None):
        evidence = {self.good: False, self.bad: True}
        while True:
            try:
                return blame(self.good, self.bad, self, evidence, suspect), evidence
            except Untested as wanted:
                assert self.consistent(wanted.probes[0])
                evidence[wanted.probes[0]] = outcome(versions(wanted.probes[0]))


def named(found):
    return {c.package: (int(c.last_good.version), int(c.first_bad.version)) for c in found.culprits}


def needs_all(thresholds):
    return lambda installed: all(installed[name] >= first for name, first in thresholds.items())


def test_interacting_packages_are_named_exactly_with_their_first_bad_releases():
    rng = random.Random(1)
    for _ in range(40):
        names = [f"p{number}" for number in range(rng.randint(3, 30))]
        thresholds = {name: rng.randint(1, NEWEST) for name in rng.sample(names, rng.randint(1, 3))}
        found, evidence = World(names).search(needs_all(thresholds))
        assert named(found) == {name: (first - 1, first) for name, first in thresholds.items()}
        assert found.enough
        assert len(evidence) <= 2 + 9 * len(thresholds)


def test_constraints_and_other_failures_widen_an_answer_but_never_falsify_it():
    rng = random.Random(2)
    names = list("abcdef")
    for _ in range(60):
        rules = list(random_rules(rng, names))
        world = World(names, rules)
        thresholds = {name: rng.randint(1, NEWEST) for name in rng.sample(names, rng.randint(1, 2))}
        holes = [(rng.choice(names), rng.randint(1, NEWEST - 1)) for _ in range(rng.randint(0, 3))]
        undeclared = rng.sample(names, 2) if rng.random() < 0.3 else names[:1] * 2

        def outcome(installed, thresholds=thresholds, holes=holes, pair=undeclared):
            if installed.items() & holes or (installed[pair[0]] > 3) != (installed[pair[1]] > 3):
                return None
            return needs_all(thresholds)(installed)

        found, _ = world.search(outcome)
        for boundary in found.boundaries:
            assert outcome(versions(boundary.clean)) is False
            assert outcome(versions(boundary.with_bug)) is True
            ranges = named(boundary)
            assert any(n in ranges and ranges[n][0] < v <= ranges[n][1] for n, v in thresholds.items())
        held = hold_back(found.boundaries[0], world.bad, world)
        assert world.consistent(held)
        tied = {*undeclared, *(name for owner, rule in rules for name in (owner, *rule(0)))}
        assert named(found).keys() <= thresholds.keys() | tied


def test_packages_that_pin_each_other_move_together():
    world = World("abc", [("a", lambda v: {"b": f"=={v}"})])
    found, _ = world.search(needs_all({"b": 4}))
    assert named(found) == {"a": (3, 4), "b": (3, 4)}


def test_a_package_that_only_drags_the_culprit_along_is_not_blamed():
    world = World("abc", [("a", lambda v: {"b": ["<2", ">=1,<5", ">=4"][v // 3]})])
    found, _ = world.search(needs_all({"b": 3}))
    assert named(found) == {"b": (2, 3)}


def test_a_different_failure_that_hides_the_way_is_stepped_around():
    found, _ = World("abcdefgh").search(lambda v: True if v["f"] >= 2 else None if v["b"] else False)
    assert named(found) == {"f": (1, 2)}


def test_an_added_package_has_no_last_good_release():
    world = World("ab")
    world.bad |= lock(plugin=1)
    found, _ = world.search(lambda installed: "plugin" in installed)
    assert [(c.package, c.last_good, c.first_bad) for c in found.culprits] == [("plugin", None, Locked("plugin", "1"))]


def test_a_suspect_is_settled_by_one_crossing():
    found, evidence = World("abcdefgh").search(needs_all({"g": 1}), suspect="g")
    assert named(found) == {"g": (0, NEWEST)}
    assert len(evidence) == 3


def test_a_suspect_is_cleared_when_what_it_requires_is_enough():
    world = World("abc", [("a", lambda v: {"c": f">={v}"})])
    found, _ = world.search(needs_all({"c": 2}), suspect="a")
    assert named(found) == {"c": (1, 2)}
