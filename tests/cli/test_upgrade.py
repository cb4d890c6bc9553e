import pytest

from tests.support.packages import source_tree
from tests.support.project import PYTHON

FINE, BUG = "def work(): pass", "def work(): raise TypeError('the bug')"


def locks(project, good, bad):
    for name, pins in (("good.txt", good), ("bad.txt", bad)):
        project.write(name, "".join(f"{pin}\n" for pin in pins.split()))


def upgrade(project, *args, ends=("good.txt", "bad.txt"), command=("python", "use.py"), **how):
    return project.repro("upgrade", *ends, "--python", PYTHON, *args, "--", *command, **how)


def culprits(fields):
    return [(each["package"], each["last_good"], each["first_bad"], each["between"]) for each in fields["culprits"]]


def test_names_the_release_and_verifies_the_pins(project, index):
    index.history("tiny", "coccBB")
    index.history("idle", "cc")
    locks(project, "tiny==1.0 idle==1.0", "idle==1.1 tiny==1.5")
    project.write("use.py", "import os, tiny\nprint(os.environ['MINE'], file=open('runs', 'a'))\ntiny.work()\n")
    found = upgrade(project, "--json", env={"MINE": "kept"}).json
    assert culprits(found) == [("tiny", "1.3", "1.4", [])]
    assert (found["pins"], found["verified"]) == (["tiny==1.3"], True)
    assert (project.root / "runs").read_text().split() == ["kept"] * found["runs"]


@pytest.mark.slow
def test_packages_that_pin_each_other_are_never_tried_apart(project, index):
    for number, code in enumerate([FINE, FINE, BUG, BUG], 1):
        index.add("core", f"{number}", code)
        index.add("front", f"{number}", "from core import work", requires=[f"core=={number}"])
    locks(project, "front==1 core==1", "front==4 core==4")
    project.write("use.py", "import core, front\nassert core.__version__ == front.__version__\nfront.work()")
    run = upgrade(project)
    assert run.out.startswith("the upgrade is broken by core 3 and front 3 (which move as one)\n")
    assert "    core==2\n    front==2\n" in run.out
    assert "AssertionError" not in run.err


@pytest.mark.slow
def test_a_failure_behind_the_first_is_told_apart_and_held_back_too(project, index):
    index.history("tiny", "cB")
    index.history("later", "co")
    locks(project, "tiny==1.0 later==1.0", "tiny==1.1 later==1.1")
    project.write("use.py", "import tiny, later\ntiny.work()\nlater.work()")
    found = upgrade(project, "--json").json
    assert culprits(found) == [("tiny", "1.0", "1.1", [])]
    assert [culprits(each) for each in found["further"]] == [[("later", "1.0", "1.1", [])]]
    assert (found["pins"], found["verified"]) == (["later==1.0", "tiny==1.0"], True)


@pytest.mark.slow
def test_a_message_that_differs_in_every_run_is_still_one_failure(project, index):
    unsteady = (
        "import os\ndef work(): raise TypeError(os.urandom(9).hex().translate({48 + n: 103 + n for n in range(10)}))"
    )
    for number, code in enumerate([FINE, unsteady, unsteady]):
        index.add("tiny", f"1.{number}", code)
    locks(project, "tiny==1.0", "tiny==1.2")
    project.write("use.py", "import tiny\ntiny.work()")
    assert culprits(upgrade(project, "--json").json) == [("tiny", "1.0", "1.1", [])]


@pytest.mark.slow
@pytest.mark.parametrize("isolate", [(), ("--isolate",)])
def test_a_lock_in_git_with_the_project_installed_and_a_tool_added(project, index, isolate):
    index.history("tiny", "cB")
    code = "def main():\n    import mine\n    open('touched', 'w')\n    mine.work()"
    index.add("runner", "1.0", code, scripts={"runner": "runner:main"})
    source_tree(project.root, "mine", "1.0", "from tiny import work", requires=["tiny"])
    project.write("lock.txt", f"--index-url {index.url}\n-e .\ntiny==1.0\n")
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "before")
    project.write("lock.txt", f"--index-url {index.url}\r\n-e .\r\ntiny==1.1\r\n".encode("utf-16"))
    how = {"ends": ("main:lock.txt", "lock.txt"), "command": ["runner"], "env": {"PIP_INDEX_URL": f"{index.url}/none"}}
    assert "--with" in upgrade(project, *isolate, status=2, **how).err
    assert upgrade(project, "--with", "runner", *isolate, **how).out.startswith("the upgrade is broken by tiny 1.1\n")
    assert (project.root / "touched").exists() == (not isolate)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("good", "bad", "said"),
    [
        ("1.2", "1.3", "the command fails with good.txt too"),
        ("1.0", "1.1", "the command passes with bad.txt too"),
        ("1.0", "9.0", "bad.txt cannot be installed"),
    ],
)
def test_ends_that_do_not_differ_as_claimed_blame_nothing(project, index, good, bad, said):
    index.history("tiny", "ccBB")
    locks(project, f"tiny=={good}", f"tiny=={bad}")
    project.write("use.py", "import tiny\ntiny.work()")
    assert upgrade(project, status=3).out.startswith(f"no culprit: {said}")
