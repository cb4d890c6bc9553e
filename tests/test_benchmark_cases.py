"""Public bugs on the real index, against outcomes that were measured without the harness. `-s` prints the figures."""

import itertools
import json
import math
import random
import shutil
import tarfile
import time

import pytest

from harness.spec.project import Project
from harness.trials.resources import Resources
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


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.sweep)])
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


def unpack_sdist(name, version, folder):
    with Resources(Project(ROOT)) as resources:
        (sdist,) = (file for file in resources.index.release(name, version).files if not file.is_wheel)
        resources.index.http.download(sdist.url, folder / "sdist.tar")
    with tarfile.open(folder / "sdist.tar") as archive:
        archive.extractall(folder, filter="data")
    return folder / sdist.filename.removesuffix(".tar.gz")


@pytest.mark.parametrize(
    ("name", "most_runs"), [("rl-project", 45), pytest.param("flask", 60, marks=pytest.mark.sweep)]
)
def test_every_broken_test_of_a_real_suite_is_explained(real_project, tmp_path, name, most_runs):
    case = CASES / f"upgrade-{name}"
    truth = json.loads((case / "truth.json").read_text())
    folder = unpack_sdist("flask", "2.0.3", tmp_path) if name == "flask" else shutil.copytree(case, tmp_path / name)
    options, started = ("--python", truth["python"], "--isolate", "-j", 1, "--json"), time.monotonic()
    command = ("--", "python", "-m", "pytest", "tests")
    found = real_project.repro("upgrade", case / "good.txt", case / "bad.txt", *options, *command, cwd=folder).json
    print(f"\n{name}: {found['runs']} runs in {time.monotonic() - started:.0f} s")
    keys = ("package", "last_good", "first_bad")
    assert [
        {**{key: culprit[key] for key in keys}, "tests": each["tests"]}
        for each in found["breaks"]
        for culprit in each["culprits"]
    ] == truth["breaks"]
    assert (found["failing_before"], found["unexplained"], found["verified"]) == (truth["failing_before"], [], True)
    assert found["runs"] <= most_runs


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("tolerance", "expected"), [(0, {"gymnasium": "1.0.0", "numpy": "2.0.0"}), (1e-4, {"gymnasium": "1.0.0"})]
)
def test_the_releases_that_change_a_seeded_rollout_are_found(real_project, tmp_path, tolerance, expected):
    folder = shutil.copytree(CASES / "upgrade-rl-project", tmp_path / "rl")
    options = ("--python", "3.11", "--isolate", "-j", 1, "--same-output", "--tolerance", tolerance, "--json")
    found = real_project.repro("upgrade", "good.txt", "bad.txt", *options, "--", "python", "rollout.py", cwd=folder)
    print(f"\nrollout: {found.json['runs']} runs")
    assert {each["package"]: each["first_bad"] for each in found.json["culprits"]} == expected
