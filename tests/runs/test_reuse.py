"""A stored result stands only for the files that it was run with."""

import json

import pytest

from tests.support.index import Index
from tests.support.packages import wheel

GOOD, BUG = "def work():\n    return 42\n", "def work():\n    raise TypeError('the bug')\n"


def answer(project, **env):
    cell = project.repro("matrix", "bug", "--json", env=env).cell
    return cell["outcome"], cell["stored"]


def forget_files(project):
    """Make the ledger as the first release wrote it."""
    lines = [{key: value for key, value in line.items() if key != "files"} for line in project.ledger()]
    project.write("results/bug.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize("first_release", [False, True])
def test_a_wheel_that_is_built_again_is_run_again_and_is_not_flaky(project, first_release):
    project.add()
    name, content = wheel("tiny", "1.0", GOOD)
    project.write(f"dist/{name}", content)
    assert answer(project, PIP_FIND_LINKS="dist") == ("clean", False)
    if first_release:
        forget_files(project)
    assert answer(project, PIP_FIND_LINKS="dist") == ("clean", True)
    project.write(f"dist/{name}", wheel("tiny", "1.0", BUG)[1])
    assert answer(project, PIP_FIND_LINKS="dist") == ("reproduced", False)
    assert answer(project, PIP_FIND_LINKS="dist") == ("reproduced", True)
    assert "flaky" not in project.repro("report", "bug").out


def test_each_index_has_the_result_of_its_own_file(project, index):
    other = Index()
    index.add("tiny", "1.0", GOOD), other.add("tiny", "1.0", BUG)
    project.add()
    assert answer(project) == ("clean", False)
    assert answer(project, PIP_INDEX_URL=other.url) == ("reproduced", False)
    assert answer(project) == ("clean", True)
    other.close()
