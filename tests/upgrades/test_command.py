"""`repro upgrade` with a command that is not pytest."""

import json
import signal
import sys

import pytest

from tests.support.index import Index
from tests.support.packages import source_tree

FINE, BUG = "def work(): pass", "def work(): raise TypeError('the bug')"


def culprits(fields):
    return [(each["package"], each["last_good"], each["first_bad"], each["between"]) for each in fields["culprits"]]


def test_names_the_release_and_verifies_the_pins(project, index, upgrade):
    index.history("tiny", "coccBB")
    index.history("idle", "cc")
    upgrade.locks("tiny==1.0 idle==1.0", "idle==1.1 tiny==1.5")
    project.write("use.py", "import os, tiny\nprint(os.environ['MINE'], file=open('runs', 'a'))\ntiny.work()\n")
    found = upgrade("--json", env={"MINE": "kept"}).json
    assert culprits(found) == [("tiny", "1.3", "1.4", [])]
    assert (found["pins"], found["verified"]) == (["tiny==1.3"], True)
    assert (project.root / "runs").read_text().split() == ["kept"] * found["runs"]


@pytest.mark.slow
def test_packages_that_pin_each_other_are_never_tried_apart(project, index, upgrade):
    for number, code in enumerate([FINE, FINE, BUG, BUG], 1):
        index.add("core", f"{number}", code)
        index.add("front", f"{number}", "from core import work", requires=[f"core=={number}"])
    upgrade.locks("front==1 core==1", "front==4 core==4")
    project.write("use.py", "import core, front\nassert core.__version__ == front.__version__\nfront.work()")
    run = upgrade()
    assert run.out.startswith("the upgrade is broken by core 3 and front 3 (which move as one)\n")
    assert "    core==2\n    front==2\n" in run.out
    assert "AssertionError" not in run.err


@pytest.mark.slow
def test_a_failure_behind_the_first_is_told_apart_and_held_back_too(project, index, upgrade):
    index.history("tiny", "cB")
    index.history("later", "co")
    upgrade.locks("tiny==1.0 later==1.0", "tiny==1.1 later==1.1")
    project.write("use.py", "import tiny, later\ntiny.work()\nlater.work()")
    found = upgrade("--json").json
    assert culprits(found) == [("tiny", "1.0", "1.1", [])]
    assert [culprits(each) for each in found["further"]] == [[("later", "1.0", "1.1", [])]]
    assert (found["pins"], found["verified"]) == (["later==1.0", "tiny==1.0"], True)


@pytest.mark.slow
def test_a_message_that_differs_in_every_run_is_still_one_failure(project, index, upgrade):
    unsteady = (
        "import os\ndef work(): raise TypeError(os.urandom(9).hex().translate({48 + n: 103 + n for n in range(10)}))"
    )
    for number, code in enumerate([FINE, unsteady, unsteady]):
        index.add("tiny", f"1.{number}", code)
    upgrade.locks("tiny==1.0", "tiny==1.2")
    project.write("use.py", "import tiny\ntiny.work()")
    assert culprits(upgrade("--json", "-j", 2).json) == [("tiny", "1.0", "1.1", [])]


@pytest.mark.slow
@pytest.mark.parametrize("isolate", [(), ("--isolate",)])
def test_a_lock_in_git_with_the_project_installed_and_a_tool_added(project, index, upgrade, isolate):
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
    assert "--with" in upgrade(*isolate, status=2, **how).err
    assert upgrade("--with", "runner", *isolate, **how).out.startswith("the upgrade is broken by tiny 1.1\n")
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
def test_ends_that_do_not_differ_as_claimed_blame_nothing(project, index, upgrade, good, bad, said):
    index.history("tiny", "ccBB")
    upgrade.locks(f"tiny=={good}", f"tiny=={bad}")
    project.write("use.py", "import tiny\ntiny.work()")
    assert upgrade(status=3).out.startswith(f"no culprit: {said}")


def test_two_failures_of_one_package_are_two_breaks(project, index, upgrade):
    index.history("tiny", "ccoB")
    upgrade.locks("tiny==1.0", "tiny==1.3")
    project.write("use.py", "import tiny\ntiny.work()")
    found = upgrade("--json", "--constraints", "held.txt").json
    assert upgrade.breaks(found) == [("tiny 1.1 1.2",), ("tiny 1.2 1.3",)]
    assert [(each["failure"], each["place"]) for each in found["breaks"]] == [
        ("OSError: something else", "use.py:2"),
        ("TypeError: the bug", "use.py:2"),
    ]
    assert culprits(found) == [("tiny", "1.1", "1.3", ["1.2"])]
    assert [line for line in (project.root / "held.txt").read_text().splitlines() if line[0] != "#"] == ["tiny==1.1"]


def test_a_break_names_its_known_bug_and_its_changelog(project, index, upgrade):
    index.add("tiny", "1.0", FINE)
    declared = "Metadata-Version: 2.1\nName: tiny\nVersion: 1.1\nProject-URL: Release Notes, https://example.com/new\n"
    index.add("tiny", "1.1", BUG, files={"tiny-1.1.dist-info/METADATA": declared})
    project.add("known-one", header='affected = [">=1.1"]')
    project.add("another", symptom='raises = "TypeError"\nmatch = "something else"')
    upgrade.locks("tiny==1.0", "tiny==1.1")
    project.write("use.py", "import tiny\ntiny.work()")
    said = " ".join(upgrade().out.split())
    assert "TypeError: the bug at use.py:2 known bug: known-one changelog: https://example.com/new The rest" in said
    assert "uv lock --upgrade-package tiny==1.0 pip install tiny==1.0" in said


def test_same_output_finds_each_package_that_changes_a_number(project, index, upgrade):
    for name, numbers in {"big": [100, 100, 90], "small": [1, 1.000001, 1.000001], "idle": [0, 0, 0]}.items():
        for minor, number in enumerate(numbers):
            index.add(name, f"1.{minor}", f"N = {number}")
    upgrade.locks("big==1.0 small==1.0 idle==1.0", "big==1.2 small==1.2 idle==1.2")
    noise = "print(os.urandom(4), file=sys.stderr)"
    project.write("use.py", f"import os, sys, big, small\n{noise}\nprint('return:', big.N * small.N)")
    assert upgrade.breaks(upgrade("--same-output", "--json").json) == [("big 1.1 1.2",), ("small 1.0 1.1",)]
    found = upgrade("--same-output", "--tolerance", "1e-4", "--json").json
    assert upgrade.breaks(found) == [("big 1.1 1.2",)]
    assert found["breaks"][0]["failure"] == 'other output: line 1 was "return: 100" and is "return: 90"'
    project.write("use.py", "import os\nprint(os.urandom(4).hex())")
    assert "the output differs between two runs with good.txt" in upgrade("--same-output", status=3).out


def test_days_stand_for_the_folders_project(project, index, upgrade):
    index.history("tiny", "ccBB")
    index.add("tool", "1.0")
    groups = '[dependency-groups]\ndev = [{include-group = "more"}]\nmore = ["tool"]'
    project.write("pyproject.toml", f'[project]\nname = "mine"\nversion = "1"\ndependencies = ["tiny"]\n{groups}')
    project.write("use.py", "import tiny, tool\ntiny.work()")
    assert upgrade.breaks(upgrade("--json", ends=("2024-01-05", "today")).json) == [("tiny 1.1 1.2",)]
    assert "not a date" in upgrade(ends=("2024-02-30", "today"), status=2).err


KEEPS_A_CACHE = """
import os, atool, dep
cache = '.cache-' + atool.__version__
if not os.path.exists(cache):
    open(cache, 'w').write(dep.__version__)
assert open(cache).read() != '1.1'
"""
LEAVES_A_MARK = """
import os, dep
if dep.__version__ == '1.1':
    open('mark', 'w')
assert not os.path.exists('mark')
"""
HIDES_THE_FAILURE = """
import os, dep
if not os.path.exists('done'):
    assert dep.__version__ != '1.1'
    open('done', 'w')
"""


@pytest.mark.parametrize("code", [KEEPS_A_CACHE, LEAVES_A_MARK, HIDES_THE_FAILURE], ids=["cache", "mark", "hides"])
def test_what_a_run_leaves_in_the_folder_earns_no_blame(project, index, upgrade, code):
    index.history("atool", "cc")
    index.history("dep", "cc")
    upgrade.locks("atool==1.0 dep==1.0", "atool==1.1 dep==1.1")
    project.write("use.py", code)
    found = upgrade("--json").json
    assert (upgrade.breaks(found), found["verified"]) == ([("dep 1.0 1.1",)], True)
    assert found["leftovers"] and all((project.root / name).exists() for name in found["leftovers"])


def test_a_file_of_the_users_that_a_run_spoils_is_named_as_the_cause(project, index, upgrade):
    index.history("atool", "cc")
    index.history("dep", "cc")
    upgrade.locks("atool==1.0 dep==1.0", "atool==1.1 dep==1.1")
    project.write("store.db", "fine")
    spoil = "if dep.__version__ == '1.1': open('store.db', 'w').write('spoilt')"
    project.write("use.py", f"import dep\n{spoil}\nassert open('store.db').read() == 'fine'")
    said = upgrade(status=3).out
    assert said.startswith("no culprit") and "store.db" in said and "The folder may be the cause" in said


def test_each_lock_has_its_own_folders_and_index(project, index, upgrade):
    index.add("tiny", "1.0", FINE)
    source_tree(project.root / "vendor", "tiny", "1.1", BUG)
    project.write("use.py", "import tiny\ntiny.work()")
    upgrade.locks("tiny==1.0", "-e~./vendor")
    assert upgrade.breaks(upgrade("--json").json) == [("tiny 1.0 ./vendor",)]
    other = Index()
    other.add("tiny", "1.0", BUG)
    upgrade.locks(f"-i~{index.url} tiny==1.0", f"-i~{other.url} tiny==1.0")
    assert [each[:2] for each in culprits(upgrade("--json").json)] == [("tiny", "1.0")]
    other.close()


def test_a_file_without_the_locks_hash_is_not_run(project, index, upgrade):
    index.history("tiny", "cB")
    upgrade.locks(f"tiny==1.0~--hash=sha256:{'0' * 64}", "tiny==1.1")
    project.write("use.py", "open('ran', 'w')")
    assert "hash" in upgrade(status=3).out and not (project.root / "ran").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the test sends SIGINT")
def test_ctrl_c_prints_what_is_known_and_the_same_command_resumes(project, index, upgrade, tmp_path):
    index.history("tiny", "cBB")
    index.history("zeta", "cco")
    upgrade.locks("tiny==1.0 zeta==1.0", "tiny==1.2 zeta==1.2")
    slow = f"time.sleep(60 * os.path.exists({str(tmp_path / 'slow')!r}) * (zeta.__version__ == '1.1'))"
    project.write("use.py", f"import os, time, tiny, zeta\n{slow}\ntiny.work()\nzeta.work()")
    (tmp_path / "slow").touch()
    with project.start(*upgrade.argv("--json")) as process:
        next(line for line in process.stderr if "GOOD but with zeta 1.2" in line)
        process.send_signal(signal.SIGINT)
        partial = json.loads(process.stdout.read())
    assert (process.returncode, partial["interrupted"], partial["verified"]) == (130, True, False)
    assert upgrade.breaks(partial) == [("tiny 1.0 1.1",)]
    (tmp_path / "slow").unlink()
    found = upgrade("--json").json
    assert upgrade.breaks(found) == [("tiny 1.0 1.1",), ("zeta 1.1 1.2",)]
    assert found["resumed"] >= partial["runs"] - 1 > 3
    assert upgrade("--json").json["resumed"] == 0


def test_a_compilers_warning_on_good_does_not_block_the_answer(project, index, upgrade):
    for minor, code in enumerate([FINE, BUG]):
        index.add("tiny", f"1.{minor}", f"PATTERN = '\\d'\n{code}")
    upgrade.locks("tiny==1.0", "tiny==1.1")
    project.add()  # a known bug, and a failure with no line of the user's
    found = upgrade("--json", command=("python", "-W", "error", "-c", "import tiny; tiny.work()")).json
    assert (upgrade.breaks(found), found["breaks"][0]["known"]) == ([("tiny 1.0 1.1",)], ["bug"])


def test_a_break_that_a_patch_repaired_does_not_hide_the_lasting_one(project, index, upgrade):
    for version, number in {"1.0": 1, "1.1": 2, "1.1.1": 1, "1.2": 1, "2.0": 3}.items():
        index.add("tiny", version, f"print({number})")
    upgrade.locks("tiny==1.0", "tiny==2.0")
    project.write("use.py", "import tiny")
    found = upgrade("--same-output", "--json").json
    assert (upgrade.breaks(found), found["breaks"][0]["passes_again_on"]) == ([("tiny 1.0 1.1",)], "1.2")
    assert upgrade.breaks({"breaks": found["later_breaks"]}) == [("tiny 1.2 2.0",)]
    assert (culprits(found), found["pins"]) == ([("tiny", "1.2", "2.0", [])], ["tiny==1.2"])


def test_a_good_lock_with_only_a_folder_is_held_by_removing_the_culprit(project, index, upgrade):
    index.add("tiny", "1.0", BUG)
    source_tree(project.root / "own", "own", "1.0")
    upgrade.locks("-e~./own", "-e~./own tiny==1.0")
    project.write("use.py", "try: import tiny\nexcept ImportError: pass\nelse: tiny.work()")
    found = upgrade("--json").json
    assert (upgrade.breaks(found), found["remove"], found["verified"]) == ([("tiny None 1.0",)], ["tiny"], True)


def test_a_lock_that_lists_only_direct_dependencies_is_named_as_the_cause(project, index, upgrade):
    index.history("tiny", "cB", requires=["helper"])
    upgrade.locks("tiny==1.0", "tiny==1.1")
    project.write("use.py", "import helper")
    assert "good.txt lacks helper" in upgrade(status=3).out
