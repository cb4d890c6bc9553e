"""`repro upgrade` with a real pytest."""

import sys

import pytest

from tests.support.pytest_wheels import publish_pytest

pytestmark = pytest.mark.slow

SUITE = """
import os, pytest, tiny

def note(name):
    print(name, file=open(os.environ["RAN"], "a"))

def test_work(): tiny.work()
def test_fine(): note("fine")
def test_always_fails(): assert False
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_xpassed(): tiny.work()
def test_alternates():
    note("turn")
    assert open(os.environ["RAN"]).read().count("turn") % 2
"""
IMPORTS = "from other import NAME\ndef test_name(): pass\n"


@pytest.fixture
def suite(project, index, upgrade, tmp_path):
    publish_pytest(index)
    index.history("tiny", "ccB")
    for minor, code in enumerate(["NAME = 1", "", ""]):
        index.add("other", f"1.{minor}", code)
    upgrade.locks("tiny==1.0 other==1.0", "tiny==1.2 other==1.2")
    project.write("tests/test_a.py", SUITE)
    project.write("tests/test_b.py", IMPORTS)
    project.env["RAN"] = str(tmp_path / "ran")
    return lambda *command, **how: upgrade("--with", "pytest", "--json", command=command, **how).json


def test_each_test_is_its_own_question_whatever_x_says(suite, upgrade, tmp_path):
    found = suite("python", "-m", "pytest", "-x")
    assert upgrade.breaks(found) == [("other 1.0 1.1", "test_name"), ("tiny 1.1 1.2", "test_work")]
    assert [each["place"] for each in found["breaks"]] == ["tests/test_b.py:1", "tests/test_a.py:7"]
    assert found["breaks"][0]["failure"].startswith("ImportError: cannot import name 'NAME'")
    assert found["failing_before"] == ["tests/test_a.py::test_always_fails"]
    assert (found["flaky"], found["unexplained"]) == (["tests/test_a.py::test_alternates"], [])
    assert (found["pins"], found["verified"]) == (["other==1.0", "tiny==1.1"], True)
    assert (tmp_path / "ran").read_text().count("fine") < found["runs"] / 2


@pytest.mark.skipif(sys.platform == "win32", reason="the wrapper is a shell script")
def test_a_wrapper_with_two_sessions_and_a_test_that_crashes(suite, project, upgrade):
    crash = "import os, tiny\ndef test_crash():\n    if tiny.__version__ != '1.0': os.abort()\ndef test_after(): pass\n"
    project.write("tests/test_a.py", crash)
    project.write("check.sh", "set -e\npython -m pytest tests/test_b.py\npython -m pytest tests/test_a.py\n")
    found = suite("sh", "check.sh")
    assert upgrade.breaks(found) == [("other 1.0 1.1", "test_name"), ("tiny 1.0 1.1", "test_crash")]
    assert found["verified"]


def test_a_conftest_that_fails_breaks_every_test(suite, project, upgrade):
    project.write("tests/conftest.py", "from other import NAME\n")
    project.write("tests/test_a.py", "import tiny\ndef test_work(): tiny.work()\n")
    found = suite("python", "-m", "pytest", "tests")
    assert upgrade.breaks(found) == [("other 1.0 1.1", "test_work", "test_name"), ("tiny 1.1 1.2", "test_work")]
    assert found["breaks"][0]["place"] == "tests/conftest.py:1"


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("python", "tools", "options"),
    [("3.7", ["pytest==3.10.1"], []), ("3.11", ["pytest", "pytest-xdist"], ["-n", "2"])],
    ids=["old", "xdist"],
)
def test_real_releases_of_pytest(real_project, python, tools, options):
    real_project.write("good.txt", "click==8.0.4\n")
    real_project.write("bad.txt", "click==8.1.0\n")
    tests = "import click\ndef test_fine(): pass\ndef test_args(): click.get_os_args\ndef test_never(): assert 0\n"
    real_project.write("test_a.py", tests)
    real_project.write("test_b.py", "from click import get_terminal_size\ndef test_size(): pass\n")
    tools = [f"--with={each}" for each in (*tools, *["importlib-metadata"] * (python == "3.7"))]
    arguments = ("good.txt", "bad.txt", "--python", python, *tools, "--isolate", "--json")
    found = real_project.repro("upgrade", *arguments, "--", "pytest", "-x", *options).json
    (only,) = found["breaks"]
    assert only["tests"] == ["test_a.py::test_args", "test_b.py::test_size"]
    assert {only["failure"].partition(":")[0], only["other_failures"][0].partition(":")[0]} == {
        "AttributeError",
        "ImportError",
    }
    assert (found["failing_before"], found["verified"]) == (["test_a.py::test_never"], True)


def test_what_was_not_shown_to_pass_is_never_called_passing(suite, project, upgrade):
    project.write("tests/test_b.py", "")
    random_id = "@pytest.mark.parametrize('x', [str(uuid.uuid4())])"
    project.write("tests/test_a.py", f"import pytest, tiny, uuid\n{random_id}\ndef test_work(x): tiny.work()\n")
    found = suite("python", "-m", "pytest", status=3)
    assert found["unexplained"] and "passes" not in found["problem"]
    project.write("tests/test_a.py", "def test_fine(): pass\n")
    assert "fails with good.txt too" in suite("sh", "-c", "python -m pytest; exit 1", status=3)["problem"]
    project.write("tests/conftest.py", "import tiny\ndef pytest_collection_finish(): tiny.work()\n")
    assert upgrade.breaks(suite("python", "-m", "pytest")) == [("tiny 1.1 1.2", "test_fine")]
