"""`repro new` on scripts that take arguments, import a project and read data, and on a test."""

import pytest

from harness.spec.repro import load_repro
from tests.support.packages import source_tree
from tests.support.project import PYTHON
from tests.support.pytest_wheels import publish_pytest


def new(project, *words, status=0, **start):
    return project.repro("new", "bug", "--script", "try/it.py", "--subject", "tiny", *words, status=status, **start)


def written(project):
    return load_repro(project.root / "repros/bug.py")


def test_arguments_data_and_the_users_project_reach_the_cell(project, index):
    index.history("tiny", "B")
    index.add("mine", "9.0", "raise SystemExit('a stranger')")
    source_tree(project.root, "mine", "0.1", "from tiny import work")
    with (project.root / "pyproject.toml").open("a") as file:
        file.write(f'requires-python = ">={PYTHON}"\n')
    for name in ("input.txt", "data/a.csv", "try/small.txt", "late.bin", "out/old.txt"):
        project.write(name, "1")
    script = """\
import glob, os, pathlib, sys, mine
assert sys.argv[1] == "--fast" and open(sys.argv[2]).read() and glob.glob("data/*.csv")
(pathlib.Path(__file__).parent / "small.txt").read_text()
open("nib.etal"[::-1])
os.makedirs("out", exist_ok=True)
open("out/new.txt", "w")
mine.work()
"""
    project.write("try/it.py", script)

    new(project, "--", "--fast", project.root / "input.txt")

    repro = written(project)
    assert (repro.header.args, repro.header.files) == (("--fast", "input.txt"), ("small.txt",))
    assert repro.header.data == ("../data", "../input.txt", "../late.bin")
    assert (repro.dependencies, repro.requires_python) == (("tiny", str(project.root)), f">={PYTHON}")
    assert repro.header.symptom[0].match == "the bug" and not any("/mine/" in each for each in index.requests)
    assert project.repro("run", "bug", "--json").cell["outcome"] == "reproduced"


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("open('{outside}/a.csv')", "does not have"),
        ("__import__('glob').glob('{outside}/*.csv')[0]", "does not have"),
        ("P = __import__('pathlib').Path(__file__)\n(P.parents[1] / 'out' / 'old.txt').read_text()", "does not have"),
        ("open('tuo'[::-1] + '/new.txt', 'w')", 'the folder "out"'),
        ("__import__('os').environ['MY_DATA']", "the variable 'MY_DATA'"),
    ],
)
def test_what_only_the_sandbox_lacks_is_never_the_bug(project, index, tmp_path, line, why):
    index.history("tiny", "c")
    (tmp_path / "a.csv").write_text("1")
    project.write("out/old.txt", "")
    project.write("try/steps.py", "import tiny\n")
    project.write("try/it.py", f"import steps\n{line.format(outside=tmp_path)}\n")

    assert why in new(project, status=1, env={"MY_DATA": "1"}).err
    assert not list((project.root / "repros").iterdir())


def test_a_librarys_own_complaint_of_something_read_only_is_a_symptom(project, index):
    index.add("tiny", "1.0", "raise ValueError('the array is read-only')")
    project.write("try/it.py", "import tiny\n")
    new(project)


def test_a_checkout_of_the_subject_does_not_stand_in_for_its_release(project, index):
    index.history("tiny", "B")
    project.write("try/tiny/__init__.py", "def work():\n    pass\n")
    project.write("try/it.py", "import tiny\ntiny.work()\n")
    new(project)
    assert written(project).header.files == ()


def test_a_test_gets_a_symptom_and_affected(project, index):
    index.history("tiny", "cBc")
    publish_pytest(index)
    project.write("tests/test_it.py", "import tiny\n\ndef test_work():\n    assert tiny.work() == 42\n")

    project.repro("new", "bug", "--test", "tests/test_it.py::test_work", "--subject", "tiny")

    header = written(project).header
    assert (header.reported, header.symptom[0].match) == ("1.1", "the bug")
    assert [each.releases for each in header.affected] == [">=1.1,<1.2"]
