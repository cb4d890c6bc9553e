from itertools import product

from harness.planning.pairs import cover_pairs, pairs_of
from harness.spec.cell import Series


def cells(releases):
    every = product("abcdefgh", ("linux", "debian", "windows"), ("3.9", "3.10", "3.11", "3.12"), releases)
    return [Series(*series).at(release) for *series, release in every if series[1:] != ["windows", "3.12"]]


def test_every_pair_that_can_meet_does_in_a_fraction_of_the_cells():
    every = cells(["1.0", "2.0", "3.0"])
    chosen = list(cover_pairs(every))
    assert set().union(*map(pairs_of, chosen)) == set().union(*map(pairs_of, every))
    assert set(chosen) <= set(every) and len(chosen) < len(every) / 4


def test_a_new_release_moves_no_older_cell():
    before, after = (list(cover_pairs(cells(releases))) for releases in (["9.0"], ["10.0", "9.0"]))
    assert after[: len(before)] == before and {each.release for each in after[len(before) :]} == {"10.0"}
