"""Slowdowns and leaks: a symptom on a number that the script prints."""

import pytest

BODY = "import tiny\nprint('cost:', tiny.cost())"
VALUE = r"value = 'cost: (\S+)'"


@pytest.fixture(autouse=True)
def costs(index):
    for version, cost in [("1.0", "10"), ("1.1", "12"), ("1.2", "50")]:
        index.add("tiny", version, f"def cost(): return {cost}")


def test_a_ratio_to_a_baseline_release_is_repeated_stored_and_bisected(project):
    project.add(body=BODY, symptom=f"{VALUE}\nabove = 2\nbaseline = '1.0'", header='reported = "1.2"')
    run = project.repro("bisect", "bug", "--json")
    assert [(each["kind"], each["after"]) for each in run.json["changes"]] == [("regressed", "1.2")]
    slow = next(each for each in project.ledger() if each["cell"]["release"] == "1.2")
    assert (slow["value"], slow["baseline"], slow["detail"]) == (50, 10, "5 times the baseline")
    assert slow["counts"]["reproduced"] >= 3


def test_noise_is_flaky_and_no_change(project, index):
    index.add("tiny", "1.3", "import os\ndef cost(): return 10 + os.urandom(1)[0] % 2 * 40")
    project.add(body=BODY, symptom=f"{VALUE}\nabove = 20")
    assert project.repro("run", "bug", "--repeat", 24, "--json", status=3).cell["outcome"] == "flaky"
    project.repro("run", "bug", "--release", "1.2")
    assert project.repro("report", "--json").json["changes"] == []


def test_a_run_that_prints_no_number_is_undecided(project, index):
    index.add("tiny", "1.3", "def cost(): return 'none'")
    project.add(body=BODY, symptom=f"{VALUE}\nabove = 20")
    assert project.repro("run", "bug", "--json", status=3).cell["outcome"] == "other"
