"""A working tree as the newest release, and `--expect`."""

import pytest

from tests.support.packages import source_tree

GOOD, BUG = "def work():\n    return 42\n", "def work():\n    raise TypeError('the bug')\n"


@pytest.fixture
def tree(project, tmp_path):
    """It declares a version that has the bug, as a tree does until someone raises it."""
    return lambda code: source_tree(tmp_path / "tree", "tiny", "1.0", code)


@pytest.mark.parametrize("header", ['affected = ["<1.1"]', ""])
def test_a_bug_that_the_newest_release_lacks_must_not_show_in_the_tree(project, index, tree, header):
    index.history("tiny", "Bc")
    project.add(header=header)
    project.add("unrelated", subject="other")
    assert project.repro("matrix", "--releases", tree(GOOD), "--json").cell["outcome"] == "clean"
    cell = project.repro("matrix", "--releases", tree(BUG), "--json", status=1).cell
    assert (cell["outcome"], cell["surprise"]) == ("reproduced", True)
    assert {line["cell"]["release"].partition("-")[0] for line in project.ledger()} == {"1.0@tree"}


def test_a_tree_that_fails_in_another_way_does_not_pass_the_gate(project, index, tree):
    index.history("tiny", "Bc")
    project.add()
    assert "1.1, is clean" in project.repro("run", "bug", "--release", tree("raise OSError"), status=1).out


def test_an_open_bug_may_be_either_unless_an_outcome_is_expected(project, index, tree):
    index.history("tiny", "BB")
    project.add(header='affected = ["<=1.1"]')
    project.repro("run", "bug", "--release", tree(BUG))
    project.repro("run", "bug", "--release", tree(BUG), "--expect", "clean", status=1)
    project.repro("matrix", "--releases", tree(GOOD), "--expect", "reproduced", status=1)
    assert list(project.repro("matrix", "--releases", "latest,../tree", "--json").outcomes.values()) == [
        "reproduced",
        "clean",
    ]


def test_a_folder_that_is_no_working_tree_of_the_subject_is_refused(project, index, tmp_path):
    index.history("tiny", "B")
    project.add()
    assert "no such folder" in project.repro("run", "bug", "--release", "./nowhere", status=2).err
    assert "no pyproject.toml" in project.repro("matrix", "--releases", ".", status=2).err
    other = source_tree(tmp_path / "other", "other", "1.0")
    assert "the subject of no repro" in project.repro("matrix", "--releases", other, status=2).err
