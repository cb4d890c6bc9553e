"""Repros that point to pytest tests, in a folder or in a commit."""

import json
import shutil

import pytest

from harness.environments.cache import Cache
from harness.errors import InputError
from harness.spec.header import Pointer
from harness.spec.repro import load_repro
from harness.trials.commit_files import commit_files
from tests.authoring.test_export import follow
from tests.support.packages import source_tree
from tests.support.pytest_wheels import publish_pytest

FIXED = "def work():\n    return 42\n"
TEST = "import tiny\n\ndef test_work():\n    assert tiny.work() == 42\n"


@pytest.fixture(autouse=True)
def releases(index):
    publish_pytest(index)
    index.history("tiny", "Bc")


def point(project, *tests, id="bug", **where):
    keys = {"tests": tests, **(where or {"folder": ".."})}
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    return project.add(id, body="", header=f"[tool.repro.pytest]\n{table}")


def own_repository(project, package="tiny"):
    """Make the project the subject's own, with the bug fixed in its working tree."""
    project.write("pyproject.toml", '[project]\nname = "tiny"\n[tool.pytest.ini_options]\npythonpath = ["src", "."]\n')
    project.write(f"{package}/__init__.py", FIXED)


def test_a_test_gets_its_fixtures_helpers_data_settings_and_installed_project(project):
    source_tree(project.root, "app", "1", "import tiny\ndef answer():\n    return tiny.work()\n")
    project.write("pytest.ini", "[pytest]\npython_functions = check_*\n")
    project.write("data/answer.txt", "42")
    project.write("tests/__init__.py", "")
    project.write("tests/helpers.py", "def read():\n    return int(open('data/answer.txt').read())\n")
    project.write(
        "conftest.py", "import pytest, tests.helpers\nanswer = pytest.fixture(tests.helpers.read, name='answer')\n"
    )
    project.write(
        "tests/test_a.py",
        "import app, importlib.metadata\n"
        "def check_it(answer):\n    assert importlib.metadata.version('app') == '1'\n"
        "    assert app.answer() == answer\n",
    )
    point(project, "tests/test_a.py::check_it")
    assert project.repro("matrix", "--json").outcomes == {"1.0": "reproduced", "1.1": "clean"}


@pytest.mark.parametrize(
    ("package", "file", "test"),
    [
        ("tiny", "tests/test_a.py", TEST),
        ("src/tiny", "tests/test_a.py", TEST),
        ("src/tiny", "src/tiny/tests/test_a.py", "from .. import work\ndef test_work():\n    assert work() == 42\n"),
    ],
)
def test_the_copy_of_the_subject_in_the_folder_is_never_used(project, package, file, test):
    own_repository(project, package)
    project.write(file, test)
    project.write(file.replace("test_a", "__init__"), "")
    point(project, f"{file}::test_work")
    assert project.repro("run", "bug", "--release", "1.0", "--json").cell["outcome"] == "reproduced"


def test_a_copy_that_the_tests_reach_for_leaves_the_cell_undecided(project):
    project.write("tests/__init__.py", "")
    project.write("tests/tiny.py", FIXED)
    project.write("tests/test_a.py", f"import sys\nsys.path.insert(0, 'tests')\n{TEST}")
    point(project, "tests/test_a.py::test_work")
    cell = project.repro("run", "bug", "--release", "1.0", "--json", status=None).cell
    assert cell["outcome"] == "other" and "they imported tests/tiny.py" in cell["detail"]


SUITE = """
import pytest, tiny, unittest
@pytest.fixture
def broken():
    tiny.work()
def test_set_up(broken): pass
def test_skip(): pytest.skip("not here")
@pytest.mark.xfail
def test_xfail(): tiny.work()
@pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_partly_deselected(n): pass
@pytest.mark.parametrize("n", ["a::b", "bad"])
def test_each(n):
    n == "bad" and tiny.work()
def test_another(): raise TypeError("not it")
class TestOld(unittest.TestCase):
    def setUp(self): tiny.work()
    def test_it(self): pass
"""
OUTCOMES = {
    "test_set_up": "other",
    "test_skip": "other",
    "test_xfail": "other",
    "test_partly_deselected": "other",
    "test_partly_deselected[1]": "clean",
    "test_each": "reproduced",
    "test_each[a::b]": "clean",
    "test_another": "other",
    "test_absent": "other",
    "TestOld::test_it": "other",
}


def test_only_a_test_that_ran_and_passed_is_clean(project):
    project.write("setup.cfg", "[tool:pytest]\naddopts = -m 'not slow'\n")
    project.write("test_a.py", SUITE)
    for number, name in enumerate(OUTCOMES):
        point(project, f"test_a.py::{name}", id=f"bug{number}")
    cells = project.repro("matrix", "--releases", "1.0", "--json", status=None).json["cells"]
    assert [cell["outcome"] for cell in cells] == list(OUTCOMES.values())


def test_the_hash_follows_what_the_tests_use_and_nothing_else(project):
    own_repository(project)
    project.write("tests/test_a.py", TEST)
    path = point(project, "tests/test_a.py::test_work")
    hashes = [load_repro(path).hash]
    for name in ("tiny/__init__.py", "README.md", "results/bug.jsonl", "tests/data.txt", "conftest.py", "tox.ini"):
        project.write(name, "# edited\n")
        hashes.append(load_repro(path).hash)
    assert len(set(hashes[:4])) == 1 and len(set(hashes)) == 4


def test_a_pointer_cannot_reach_outside_its_project(project, tmp_path):
    (tmp_path / "test_a.py").write_text(TEST)
    with pytest.raises(InputError, match="leads outside the project"):
        load_repro(point(project, "test_a.py", folder="../.."))
    project.write("tests/test_a.py", TEST)
    (project.root / "tests" / "link").symlink_to(tmp_path / "test_a.py")
    with pytest.raises(InputError, match="leads outside"):
        load_repro(point(project, "tests/test_a.py"))


@pytest.mark.parametrize("served", [False, True])
def test_a_commits_tests_are_fetched_once_and_only_to_run_them(project, tmp_path, served):
    upstream = source_tree(tmp_path / "upstream", "tiny", "1.1", FIXED)
    (upstream / "tests").mkdir()
    (upstream / "tests" / "test_a.py").write_text(f"# {served}\n{TEST}")
    for words in (["init"], ["add", "."], ["commit", "-m", "fix"]):
        project.git(*words, cwd=upstream)
    commit = project.git("rev-parse", "HEAD", cwd=upstream)
    path = point(project, "tests/test_a.py::test_work", repository=str(upstream), commit=commit)
    local = load_repro(path).hash
    point(project, "tests/test_a.py::test_work", repository="elsewhere:tiny", commit=commit)
    assert load_repro(path).hash == local
    # git reaches a "server" through a stand-in for ssh, which runs the command here.
    ssh = {"GIT_SSH_COMMAND": "sh -c 'eval \"$2\"' ssh", "GIT_SSH_VARIANT": "simple"}
    key = f"url.{'server:' if served else ''}{upstream}.insteadOf"
    project.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": key, "GIT_CONFIG_VALUE_0": "elsewhere:tiny", **ssh}
    assert project.repro("run", "bug", "--release", "1.0", "--json").cell["outcome"] == "reproduced"
    shutil.rmtree(upstream)
    assert project.repro("run", "bug", "--release", "1.1", "--json").cell["outcome"] == "clean"


@pytest.mark.slow
def test_an_export_holds_the_tests_and_not_the_copy_of_the_subject(project):
    own_repository(project)
    project.write("tests/test_a.py", TEST)
    point(project, "tests/test_a.py::test_work")
    project.repro("run", "bug", "--release", "1.0")
    project.repro("export", "bug", "--release", "1.0", "-o", "out")
    assert "TypeError: the bug" in follow(project.root / "out", project.env).stdout


def test_a_clone_that_lacks_a_file_outside_the_tests_still_gives_the_rest(project, tmp_path):
    project.write("tests/test_a.py", "DOCS = 'docs'"), project.write("docs/a.gif", "a"), project.write("docs/b.md", "b")
    for words in (["init"], ["add", "."], ["commit", "-m", "fix"]):
        project.git(*words)
    blob = project.git("rev-parse", "HEAD:docs/a.gif")
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    pointer = Pointer(("tests/test_a.py",), repository=str(project.root), commit=project.git("rev-parse", "HEAD"))
    assert commit_files(Cache(tmp_path / "cache"), pointer, "tiny").keys() == {"tests/test_a.py", "docs/b.md"}
