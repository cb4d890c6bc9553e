"""Plays the composite action's step in a shallow clone, as a pull request has."""

import sys

import pytest
import yaml

from tests.support.github import run_step
from tests.support.project import PYTHON, ROOT
from tests.support.results import store

STEPS = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))["runs"]["steps"]
WORKS = """python -c "import tiny, tool; tiny.work()" && echo 'it worked'"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the step runs under bash")
@pytest.mark.parametrize(
    ("new", "command", "status", "words"),
    [
        ("1.3", WORKS, 1, "the upgrade is broken by tiny 1.2"),
        ("1.1", WORKS, 0, "It passes with both"),
        ("1.1", "false | true", 3, "too, so no upgrade broke it"),
        ("1.3", "", 1, "It breaks"),
    ],
)
def test_the_summary_and_the_status(project, index, tmp_path, new, command, status, words):
    index.history("tiny", "ccBB")
    index.add("tool", "1")
    if not command:
        project.add(header='title = "It breaks"')
        store(project, "ccBB")
    project.git("init")
    for version in ("1.0", new):
        project.write("our lock.txt", f"tiny=={version}\n")
        project.git("add", ".")
        project.git("commit", "-m", version)
    project.git("clone", "--depth=1", project.root.as_uri(), tmp_path / "clone")
    (tmp_path / "temp/repro-harness").mkdir(parents=True)
    (tmp_path / "temp/repro-harness/bin").symlink_to(tmp_path / "temp")
    given = {"LOCK": "our lock.txt", "BASE": project.git("rev-parse", "HEAD^"), "PYTHON_VERSION": PYTHON}
    given |= {"COMMAND": command, "TOOLS": "tool<2" if command else ""}
    done = run_step(STEPS, "review", project, tmp_path / "clone", tmp_path / "temp", **given)
    summary = (tmp_path / "temp/summary").read_text("utf-8")
    assert done.returncode == status, summary + done.stderr
    assert summary.startswith("## Known bugs\n") and words in summary
    assert ("## The command" in summary) == bool(command)
