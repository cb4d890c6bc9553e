"""Public bugs on the real index, against outcomes that were measured without the harness. `-s` prints the figures."""

import itertools
import json
import math
import random
import shutil

import pytest

from tests.support.project import ROOT

pytestmark = pytest.mark.slow

CASES = ROOT / "benchmarks" / "cases"
TRUTH = json.loads((CASES / "truth.json").read_text())
QUICK = ("attrs-nan-equality", "click-repeated-flag")
DECIDED = ("clean", "reproduced")


def ask(project, command, case, *options):
    truth = TRUTH[case]
    known = ("--python", truth["python"], "--releases", ",".join(truth["releases"]))
    return project.repro(command, CASES / f"{case}.py", *known, *options, "--json")


@pytest.mark.parametrize(
    "case", [each if each in QUICK else pytest.param(each, marks=pytest.mark.sweep) for each in TRUTH]
)
def test_bisect_finds_every_change_and_the_matrix_every_outcome(real_project, case):
    outcomes = TRUTH[case]["releases"]
    decided = [release for release, outcome in outcomes.items() if outcome in DECIDED]
    changes = [(old, new) for old, new in itertools.pairwise(decided) if outcomes[old] != outcomes[new]]

    found = ask(real_project, "bisect", case, "--jobs", 1)
    assert [(each["before"], each["after"]) for each in found.json["changes"]] == changes
    probes = sum(outcome in DECIDED for outcome in found.outcomes.values())
    print(f"\n{case}: {probes} decided probes of {len(outcomes)} releases")
    assert probes <= 4 * math.ceil(math.log2(len(outcomes)))

    assert ask(real_project, "matrix", case).outcomes == outcomes


@pytest.mark.parametrize("seed", [0, 1])
def test_the_culprit_of_a_real_upgrade_is_found_among_decoys(real_project, seed):
    case = CASES / "upgrade-httpx-testclient"
    truth = json.loads((case / "truth.json").read_text())
    shutil.copy(case / "check.py", real_project.root)
    for name in ("good.txt", "bad.txt"):
        lines = (case / name).read_text().splitlines()
        random.Random(seed).shuffle(lines)
        real_project.write(name, "\n".join(lines))
    options = ("--python", truth["python"], "--jobs", 1, "--isolate", "--json")
    found = real_project.repro("upgrade", "good.txt", "bad.txt", *options, "--", "python", "check.py").json
    assert {each["package"]: each["first_bad"] for each in found["culprits"]} == truth["first_bad"]
    print(f"\nhttpx: {found['runs']} runs")
    assert found["runs"] <= 16 and found["verified"]
