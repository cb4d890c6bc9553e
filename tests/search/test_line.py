"""The search along releases, against exhaustive answers over generated histories."""

import math
import random

import pytest

from harness.search.evidence import Untested, likeliest
from harness.search.explore import Explorer
from harness.search.line import PATIENCE, seek, window
from harness.search.repeats import Tally, clean_runs_needed, miss_chance

TALLIES = {True: Tally(reproduced=1), False: Tally(clean=1), None: Tally(undecided=1)}


def probe_all(search, history):
    evidence = {}
    while True:
        try:
            return search(evidence), evidence
        except Untested as wanted:
            evidence[wanted.probes[0]] = history[wanted.probes[0]]


def bisect(history, anchor):
    return probe_all(lambda evidence: window(len(history), anchor, evidence), history)


def one_window(size, start, width):
    return [start <= position < start + width for position in range(size)]


def exhaustive_edge(history, anchor, step):
    inside, position = anchor, anchor + step
    while 0 <= position < len(history) and history[position] is not False:
        inside = position if history[position] else inside
        position += step
    return inside, position if 0 <= position < len(history) else None


def edges(found):
    return [(edge.inside, edge.outside) for edge in (found.older, found.newer)]


@pytest.mark.parametrize("size", [2, 3, 16, 17, 29, 32, 33, 256])
def test_every_window_width_is_found_within_the_bound(size):
    rng = random.Random(size)
    for width in range(1, size + 1):
        start = rng.randint(0, size - width)
        history = one_window(size, start, width)
        for anchor in {start, start + width - 1, start + width // 2, start + rng.randrange(width)}:
            found, evidence = bisect(history, anchor)
            assert edges(found) == [exhaustive_edge(history, anchor, step) for step in (-1, 1)]
            assert len({*evidence, anchor}) <= 4 * math.ceil(math.log2(size))


def test_holes_give_exactly_the_range_that_remains():
    rng = random.Random(1)
    for _ in range(500):
        size = rng.randint(2, 60)
        width = rng.randint(1, size)
        history = one_window(size, rng.randint(0, size - width), width)
        anchor = rng.choice([position for position, shown in enumerate(history) if shown])
        stretch = rng.randrange(size)
        for hole in [*range(stretch, stretch + rng.randint(0, 12)), *rng.sample(range(size), size // 6)]:
            if hole != anchor and hole < size:
                history[hole] = None
        found, evidence = bisect(history, anchor)
        assert edges(found) == [exhaustive_edge(history, anchor, step) for step in (-1, 1)]
        decided = {anchor, *(position for position, shown in evidence.items() if shown is not None)}
        assert len(decided) <= 4 * math.ceil(math.log2(size))


def test_any_history_gives_only_true_changes():
    rng = random.Random(2)
    for _ in range(500):
        history = [s for _ in range(8) for s in [rng.choice([True, False, None])] * rng.randint(1, 9)]
        anchor = rng.randrange(len(history))
        history[anchor] = True
        found, _ = bisect(history, anchor)
        for inside, outside in found.boundaries:
            low, high = sorted((inside, outside))
            assert (history[inside], history[outside]) == (True, False)
            assert high - low > PATIENCE or set(history[low + 1 : high]) <= {None}
        if history[-1] and found.newer.outside is not None:
            assert len(history) - 1 in found.elsewhere


def test_a_long_undecided_stretch_is_not_walked_release_by_release():
    history = [False] * 10 + [None] * 200 + [True] * 10
    found, evidence = bisect(history, 215)
    assert edges(found)[0] == (210, 9)
    assert len(evidence) < 60


def test_seeking_finds_a_single_release_or_tries_them_all():
    for position in range(40):
        found, _ = probe_all(lambda evidence: seek(40, None, evidence, None), one_window(40, position, 1))
        assert found == position
    found, evidence = probe_all(lambda evidence: seek(40, 7, evidence, None), [False] * 40)
    assert found is None
    assert list(evidence)[:4] == [7, 39, 0, 23]
    assert len(evidence) == 40


def test_idle_cores_get_both_directions_then_their_successors():
    probes = list(likeliest(lambda evidence: window(100, 50, evidence), {50: True}))
    assert probes[:4] == [51, 49, 52, 48]


def test_parallel_probes_give_the_same_answer():
    history = one_window(100, 31, 17)
    explorer = Explorer(lambda position, _: TALLIES[history[position]], jobs=4)
    found = explorer.answer(lambda evidence: window(100, 40, {40: True, **evidence}))
    assert edges(found) == [(31, 30), (47, 48)]


def test_stored_results_are_not_run_again():
    known = [(position, TALLIES[shown] + Tally(stored=True)) for position, shown in enumerate(one_window(9, 3, 2))]
    explorer = Explorer(lambda *_: pytest.fail("ran a stored cell"), known=known)
    found = explorer.answer(lambda evidence: window(9, 3, evidence), lambda w: w.boundaries)
    assert edges(found) == [(3, 2), (4, 5)]


def explore_flaky(history, anchor, rate, repeat, rng):
    def run(position, times):
        hits = sum(history[position] and rng.random() < rate for _ in range(times))
        return Tally(hits, times - hits)

    explorer = Explorer(run, repeat=repeat)
    start = explorer.answer(lambda evidence: seek(len(history), anchor, evidence, None))
    found = explorer.answer(lambda e: window(len(history), start, e), lambda w: w.boundaries)
    return found, explorer.tallies


@pytest.mark.parametrize("rate", [0.15, 0.4, 0.8])
def test_flaky_bugs_are_bounded_rightly_and_confidently(rate):
    rng = random.Random(rate)
    for _ in range(60):
        start, width = rng.randint(1, 15), rng.randint(4, 20)
        found, tallies = explore_flaky(one_window(40, start, width), start + 2, rate, 10, rng)
        assert edges(found) == [(start, start - 1), (start + width - 1, start + width)]
        for inside, outside in found.boundaries:
            assert miss_chance(tallies[inside], tallies[outside].clean) < 0.01


def test_confirming_a_boundary_uncovers_flakiness_that_nobody_declared():
    history, calls = one_window(20, 5, 10), []

    def run(position, times):
        earlier = calls.count(position)
        calls.extend([position] * times)
        misses = int(position == 12 and earlier == 0)
        return Tally(times - misses, misses) if history[position] else Tally(clean=times)

    explorer = Explorer(run)
    found = explorer.answer(lambda e: window(20, 8, {8: True, **e}), lambda w: w.boundaries)
    assert edges(found) == [(5, 4), (14, 15)]
    assert explorer.flaky


def test_a_rough_rate_needs_more_clean_runs_than_a_well_measured_one():
    assert clean_runs_needed(Tally(500, 500)) == 7
    assert clean_runs_needed(Tally(5, 5)) > 7


def test_a_search_gives_up_where_nothing_can_be_decided():
    found, evidence = bisect([None] * 60 + [True, True, False, False], 61)
    assert edges(found) == [(60, None), (61, 62)]
    assert len(evidence) < 20
    found, evidence = probe_all(lambda evidence: seek(200, None, evidence, None), [None] * 200)
    assert found is None and len(evidence) < 20
