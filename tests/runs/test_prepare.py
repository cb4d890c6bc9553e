"""Saved on one release, loaded on another."""

from contextlib import closing

import pytest

from tests.support.index import Index
from tests.support.project import Project

BODY = """
import os, sys, tiny
if sys.argv[1:] == ["save"]:
    open("saved", "w").write(tiny.dump() + " " + os.urandom(8).hex())
else:
    saved = open("saved").read()
    os.remove("saved")
    print(saved)
    tiny.load(saved)
"""


@pytest.fixture(autouse=True)
def formats(index):
    index.add("tiny", "0.9")
    for version, form in [("1.0", "old"), ("1.1", "old"), ("2.0", "new")]:
        load = f"def load(text):\n    if not text.startswith('{form}'): raise TypeError('the bug')"
        index.add("tiny", version, f"def dump(): return '{form}'\n{load}")


def test_every_cell_gets_its_own_copy_of_one_preparation(project):
    project.add(body=BODY, header='releases = ">=1"\nprepare = {release = "1.0", args = ["save"]}')
    assert project.repro("matrix", "--json").outcomes == {"1.0": "clean", "1.1": "clean", "2.0": "reproduced"}
    assert len({each["tail"].splitlines()[0] for each in project.ledger()}) == 1


def test_a_failed_preparation_leaves_the_cell_undecided(project):
    project.add(body=BODY, header='prepare = {release = "0.9", args = ["save"]}', symptom="exit = 1")
    cell = project.repro("run", "bug", "--json", status=3).cell
    assert cell["outcome"] == "other" and cell["detail"].startswith("the preparation failed: AttributeError")


def test_a_preparation_is_not_taken_from_another_package_of_the_same_version(project, index, tmp_path):
    header = 'prepare = {release = "1.0", args = ["save"]}'
    project.add(body=BODY, header=header)
    assert project.repro("run", "bug", "--release", "1.0", "--json").cell["outcome"] == "clean"
    with closing(Index()) as private:
        private.add("tiny", "1.0", "def dump(): raise TypeError('the bug')\ndef load(text): pass")
        other = Project(tmp_path / "other", project.cache, private)
        other.add(body=BODY, header=header)
        assert other.repro("run", "bug", "--json", status=3).cell["outcome"] == "other"
