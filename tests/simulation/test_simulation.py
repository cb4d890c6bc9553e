"""A few seeds of the simulation. `python -m tests.simulation 0:500` plays many; see docs/correctness.md."""

import random
import sys

import pytest

from tests.simulation import claims
from tests.simulation.forking import Forker
from tests.simulation.play import Simulation
from tests.simulation.world import DECIDED, World
from tests.support.project import ROOT

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="it forks"), pytest.mark.xdist_group("simulation")]


@pytest.fixture(scope="module")
def forker():
    forker = Forker(ROOT)
    yield forker
    forker.close()


@pytest.mark.parametrize("seed", range(6))
def test_every_claim_is_true_whatever_the_faults(seed, forker, tmp_path):
    played = Simulation(seed, tmp_path, forker, tmp_path.parent / "simulation-pythons").play()
    assert not played.false_claims, "\n".join(played.story)
    assert played.counts["decided cells"]


def test_a_false_cell_and_a_false_change_are_noticed(tmp_path):
    world = World(random.Random(1), tmp_path)
    world.index.close()
    release = next(each for each in world.releases["lib"] if world.outcome(each) in DECIDED)
    truth = world.outcome(release)

    def false_claims(outcome, changes=()):
        lock = {"lib": release, "dep": world.dep_for(release)}
        cell = {"release": release, "outcome": outcome, "lock": lock, "relaxed": []}
        return len(list(claims.false_cells(world, {"cells": [cell], "changes": changes}, index_failed=False)))

    assert false_claims(truth) == 0
    assert false_claims(DECIDED[truth == "clean"]) == 1
    assert false_claims(truth, [{"kind": "fixed", "before": release, "after": release}]) == 1
