"""Repros that need a second environment, and symptoms on a number."""

import pytest

from tests.support.project import PYTHON

SAVE_AND_LOAD = """
    import os, sys, tiny
    if "save" in sys.argv:
        tiny.work()
        open("saved", "w").write(tiny.__version__ + " " + os.urandom(8).hex())
    else:
        print(open("saved").read())
        os.remove("saved")
        tiny.work()
"""
PRINT = "import tiny\nprint('took', tiny.COST)\n"


def prepared_by(release):
    return f'prepare = {{ release = "{release}", python = "{PYTHON}", args = ["save"] }}'


def test_one_preparation_serves_every_cell_with_a_copy_of_its_own(project, index):
    index.history("tiny", "cB")
    project.add(body=SAVE_AND_LOAD, header=prepared_by("1.0"))
    assert project.repro("matrix", "--json").outcomes == {"1.0": "clean", "1.1": "reproduced"}
    (loaded,) = {result["tail"].split("\n")[0] for result in project.ledger()}
    assert loaded.startswith("1.0 ")


def test_a_failed_preparation_decides_nothing_even_with_the_symptom(project, index):
    index.history("tiny", "Bc")
    project.add(body=SAVE_AND_LOAD, header=prepared_by("1.0"))
    cell = project.repro("run", "bug", "--json", status=3).cell
    assert (cell["outcome"], cell["detail"]) == ("other", "the preparation failed: TypeError: the bug")


@pytest.mark.slow
def test_a_number_is_compared_with_the_baseline_release_and_stored(project, index):
    for version, cost in (("1.0", 10), ("1.1", 50), ("1.2", "'no number'")):
        index.add("tiny", version, f"COST = {cost}")
    project.add(body=PRINT, symptom="value = 'took (\\d+)'\nabove = 3\nbaseline = \"1.0\"")
    assert project.repro("matrix", "--json").outcomes == {"1.0": "clean", "1.1": "reproduced", "1.2": "other"}
    (slow,) = (result for result in project.ledger() if result["outcome"] == "reproduced")
    assert (slow["value"], slow["baseline"], slow["counts"]) == (50, 10, {"reproduced": 3})


@pytest.mark.slow
def test_a_number_that_straddles_its_limit_is_flaky(project, index):
    index.add("tiny", "1.0", "import os\nCOST = os.urandom(1)[0]")
    project.add(body=PRINT, symptom="value = 'took (\\d+)'\nabove = 127")
    assert project.repro("run", "bug", "--repeat", "24", "--json", status=3).cell["outcome"] == "flaky"
