"""PATH::TEST in place of a repro, with a symptom that is learnt."""

import shlex

import pytest

from harness.authoring.from_test import draft_pointer
from tests.support.packages import source_tree
from tests.support.pytest_wheels import publish_pytest

TEST = "tests/test_a.py::test_work"


@pytest.fixture
def suite(project, index):
    publish_pytest(index)
    project.write("tests/test_a.py", "import tiny\n\ndef test_work():\n    assert tiny.work() == 42\n")


def test_the_symptom_is_that_of_the_newest_failing_release_unless_one_is_reported(project, index, suite):
    index.history("tiny", "oBc")
    source_tree(project.root, "app", "1", requires=["tiny==1.2"])
    learnt = project.repro("matrix", TEST, "--subject", "tiny", "--json")
    assert learnt.outcomes == {"1.0": "other", "1.1": "reproduced", "1.2": "clean"}
    told = project.repro("run", TEST, "--subject", "tiny", "--reported", "1.0", "--release", "1.1", status=None)
    (rerun,) = [line.partition("rerun:")[2] for line in told.out.splitlines() if "rerun:" in line]
    assert project.repro(*shlex.split(rerun)[1:], "--json", status=None).cell["outcome"] == "other"


def test_a_number_that_varies_is_no_part_of_the_symptom_but_the_line_is(project, index, suite):
    index.add("tiny", "1.0", "def work():\n    return 0")
    index.add("tiny", "1.1", "import random\nwork = lambda: 1 + random.random()")
    project.write(
        "tests/test_a.py", "import tiny\ndef test_work():\n    assert tiny.work()\n    assert tiny.work() == 42\n"
    )
    assert project.repro("matrix", TEST, "--subject", "tiny", "--json").outcomes == {
        "1.0": "other",
        "1.1": "reproduced",
    }


def test_a_package_that_the_test_lacks_is_not_taken_for_the_bug(project, index, suite):
    index.history("tiny", "c")
    project.write("tests/test_a.py", "def test_work():\n    import absent\n")
    done = project.repro("run", TEST, "--subject", "tiny", "--json", status=None)
    assert done.cell["outcome"] == "other" and "absent" in done.cell["detail"]


def test_the_cell_gets_what_the_tests_and_their_settings_use_and_the_projects_pythons(project):
    project.write(
        "pyproject.toml",
        """
        [project]
        name = "app"
        requires-python = ">=3.9"
        dependencies = ["tiny", "Six"]
        optional-dependencies.test = ["scipy>=1.7,<2", "torch", "pytest-mock", "pytest-django", "pytest==8.0"]
        [dependency-groups]
        dev = [{include-group = "lint"}, "dill==0.3"]
        [tool.pytest.ini_options]
        addopts = ["--cov=app", "-n", "2"]
        """,
    )
    project.write("tests/helpers.py", "import dill\ntry:\n    import torch\nexcept ImportError:\n    pass\n")
    project.write("tests/test_other.py", "import torch")
    project.write("tests/test_a.py", "import helpers\ndef test_work(mocker):\n    import scipy.stats\n")
    repro = draft_pointer(str(project.root / TEST), "tiny").repro()
    wanted = {
        "dill",
        "pytest-mock",
        "scipy<2",
        "pytest>=6",
        "pytest-cov",
        "pytest-xdist",
        "pluggy>=0.5.2",
        "tiny",
        "six",
    }
    assert (set(repro.dependencies), repro.requires_python) == (wanted, ">=3.9")


def test_a_file_that_only_the_sandbox_lacks_is_brought_along_or_else_not_the_bug(project, index, suite, tmp_path):
    index.history("tiny", "c")
    project.write("notes.txt", ""), project.write(tmp_path / "outside.txt", "")
    outcomes = []
    for path in ("'xnotes.txt'[1:]", repr(str(tmp_path / "outside.txt"))):
        project.write("tests/test_a.py", f"def test_work():\n    open({path}).close()\n")
        outcomes.append(project.repro("run", TEST, "--subject", "tiny", "--json", status=None).cell["outcome"])
    assert outcomes == ["clean", "other"]
