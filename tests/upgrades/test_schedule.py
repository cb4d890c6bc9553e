"""The whole search of an upgrade, against exhaustive answers over generated packages and test suites."""

import random

import pytest

from harness.failures.signature import Signature
from harness.search.breaks import Probe
from harness.search.release_lines import ReleaseLines
from harness.upgrades.evidence import COMMAND, Evidence, Oracle
from harness.upgrades.run import Run
from harness.upgrades.schedule import schedule
from tests.support.worlds import NEWEST, World, random_rules, versions


class Search:
    """Plays a search. `suite` maps each test to a function of the versions and the selected tests: whether it fails."""

    def __init__(self, world, suite=(), command=None, oracle=None, exact=True):
        self.runs, wanted = [], [Probe(world.good, None)]
        lines = ReleaseLines(world.good, world.bad, world)
        while wanted:
            assert len(self.runs) < 400 and world.consistent(wanted[0].lock)
            self.runs.append(self._run(wanted[0], dict(suite), command))
            self.evidence = Evidence(tuple(self.runs), world.good, world.bad, oracle or Oracle())
            state = schedule(self.evidence, lines, folder_is_stale=False)
            wanted = state.wanted
        self.held = state.held and versions(state.held)
        self.breaks = {
            (test, *sorted((each.package, int(each.first_bad.version)) for each in finding.culprits))
            for finding in state.findings
            for test in finding.question
        }
        assert not exact or all(
            int(c.last_good.version) + 1 == int(c.first_bad.version) for f in state.findings for c in f.culprits
        )

    @staticmethod
    def _run(probe, suite, command):
        installed = versions(probe.lock)
        chosen = [test for test in suite if probe.tests is None or test in probe.tests]
        outcomes = {}
        for test in chosen:
            fails = suite[test](installed, chosen)
            outcomes[test] = "unfinished" if fails == "crash" else "failed" if fails else "passed"
            if fails == "crash":
                break
        failure = command and command(installed)
        failures = (Signature(failure),) if failure else ()
        collected = {"collected": tuple(suite), "outcomes": outcomes, "collection_ended": bool(suite)}
        return Run(probe.lock, probe.tests, failures=failures, **collected)


def from_any(**first_bad):
    return lambda installed, _: any(installed[name] >= first for name, first in first_bad.items())


def random_suite(rng, names):
    culprits = rng.sample(names, rng.randint(1, 3))
    chosen = {f"t{n}": rng.sample(culprits, rng.randint(0, min(2, len(culprits)))) for n in range(rng.randint(1, 8))}
    return {test: {name: rng.randint(1, NEWEST) for name in own} for test, own in chosen.items()}


def test_each_test_stands_under_every_package_that_breaks_it_at_the_earliest_release():
    rng = random.Random(1)
    for _ in range(40):
        names = [f"p{number}" for number in range(rng.randint(3, 16))]
        truth = random_suite(rng, names)
        search = Search(World(names), {test: from_any(**own) for test, own in truth.items()})
        assert search.breaks == {(test, pair) for test, own in truth.items() for pair in own.items()}
        firsts = {name: min((own[name] for own in truth.values() if name in own), default=NEWEST + 1) for name in names}
        assert search.held == {name: first - 1 for name, first in firsts.items()}
        if search.breaks:
            assert search.runs[-1].selection is None and versions(search.runs[-1].lock) == search.held
            passing = {test for test, own in truth.items() if not own}
            assert all(run.selection and not run.selection & passing for run in search.runs[2:-1])


def test_requirements_never_put_the_blame_on_a_package_alone_that_only_forces_another():
    rng = random.Random(2)
    names = list("abcdef")
    for _ in range(60):
        world, truth = World(names, list(random_rules(rng, names))), random_suite(rng, names)
        search = Search(world, {test: from_any(**own) for test, own in truth.items()})
        for test, *culprits in search.breaks:
            assert truth[test].items() & culprits
        assert {test for test, *_ in search.breaks} == {test for test, own in truth.items() if own}
        assert not any(from_any(**own)(search.held, ()) for own in truth.values())


def test_a_release_that_forces_another_past_its_break_is_blamed_only_for_its_own():
    world = World("ab", [("a", lambda v: {"b": ">=4"} if v >= 3 else {})])
    search = Search(world, {"b's": from_any(b=2), "both": from_any(a=2, b=3), "a's": from_any(a=5)})
    assert search.breaks == {("b's", ("b", 2)), ("both", ("a", 2)), ("both", ("b", 3)), ("a's", ("a", 5))}
    assert search.held == {"a": 1, "b": 1}


def test_releases_that_only_fail_together_are_one_break_and_only_one_is_held():
    search = Search(World("abcde"), {"t": lambda v, _: v["b"] >= 2 and v["d"] >= 5, "u": from_any(e=3)})
    assert search.breaks == {("t", ("b", 2), ("d", 5)), ("u", ("e", 3))}
    assert sum(version < NEWEST for version in search.held.values()) == 2


def test_a_test_that_fails_only_once_a_culprit_is_held_is_found_too():
    search = Search(World("ab"), {"t": from_any(a=4), "u": lambda v, _: v["a"] == 3})
    assert search.breaks == {("t", ("a", 4)), ("u", ("a", 3))}
    assert search.held == {"a": 2, "b": NEWEST}


def test_flaky_tests_and_those_that_always_fail_blame_nothing():
    rng, flaky_seen = random.Random(3), 0
    for chance in (0.1, 0.5, 0.9) * 30:
        suite = {"t": from_any(b=3), "never": lambda *_: True, "luck": lambda *_, p=chance: rng.random() < p}
        search = Search(World("abcd"), suite)
        assert search.breaks == {("t", ("b", 3))}
        flaky_seen += "luck" in search.evidence.set_aside
    assert flaky_seen > 10


def test_a_test_that_depends_on_another_is_judged_in_whole_runs():
    needs_first = {"first": from_any(), "second": lambda v, chosen: "first" not in chosen or v["c"] >= 2}
    assert Search(World("abc"), needs_first).breaks == {("second", ("c", 2))}
    spoilt = {"first": from_any(), "second": lambda v, chosen: "first" in chosen and v["a"] >= 5}
    assert Search(World("abc"), spoilt).breaks == {("second", ("a", 5))}


def test_each_distinct_failure_of_a_plain_command_is_a_break():
    def command(v):
        return "KeyError" if v["c"] >= 2 else "TypeError" if v["a"] >= 5 else "OSError" if v["a"] >= 3 else None

    search = Search(World("abcd"), command=command)
    assert search.breaks == {(COMMAND, pair) for pair in [("c", 2), ("a", 5), ("a", 3)]}
    assert search.held == {"a": 2, "b": NEWEST, "c": 1, "d": NEWEST}


def test_a_failure_that_comes_and_goes_is_found_with_repeats():
    rng = random.Random(4)
    for _ in range(5):
        search = Search(World("ab"), (), lambda v: v["b"] >= 4 and rng.random() < 0.6 and "Race", Oracle(repeat=8))
        assert search.breaks == {(COMMAND, ("b", 4))}


@pytest.mark.parametrize("repeat", [1, 20])
def test_a_test_that_always_crashes_hides_none_after_it(repeat):
    search = Search(World("ab"), {"crash": lambda *_: "crash", "t": from_any(b=2)}, oracle=Oracle(repeat=repeat))
    assert search.breaks == {("t", ("b", 2))}
    assert "t" in search.evidence.since_last_whole(search.runs[-1].lock)[-1].passed


def test_a_test_that_no_whole_run_reaches_on_good_is_unexplained_and_blames_nothing():
    suite = {"c": lambda v, _: v["a"] < 3 and "crash", "t": lambda v, chosen: "c" in chosen}
    search = Search(World("ab"), suite)
    assert (search.breaks, search.evidence.not_passing) == (set(), {"t"})


@pytest.mark.parametrize("seed", range(30))
def test_a_search_ends_whatever_the_tests_do(seed):
    rng = random.Random(seed)

    def behaviour(other):
        name, first, ending = rng.choice("abc"), rng.randint(0, NEWEST), rng.choice([True, True, "crash"])
        return rng.choice(
            [
                lambda v, _: v[name] >= first and ending,
                lambda v, _: v[name] == first and ending,
                lambda v, _: v[name] < first and ending,
                lambda v, chosen: v[name] >= first and other in chosen and ending,
                lambda v, chosen: (v[name] >= first or other not in chosen) and ending,
                lambda v, _: rng.random() < 0.3 and ending,
            ]
        )

    suite = {f"t{number}": behaviour(f"t{rng.randrange(4)}") for number in range(4)}
    search = Search(World("abc"), suite, exact=False)
    assert len(search.runs) < 200
