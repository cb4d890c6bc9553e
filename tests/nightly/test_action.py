"""Plays the composite action's step in a shallow clone, as a pull request has."""

import sys

import pytest
import yaml

from tests.support.github import run_step
from tests.support.project import PYTHON, ROOT
from tests.support.results import store

STEPS = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))["runs"]["steps"]
WORKS = """python -c "import tiny, tool; tiny.work()" && echo 'it worked'"""
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the steps run under bash")


def base(project, folder, **given):
    given = {"BASE": "", "PULL_BASE": "", "PULL_HEAD": ""} | given
    done = run_step(STEPS, "base", project, folder / "clone", folder / "temp", **given)
    assert done.returncode == 0, done.stderr
    return (folder / "temp/output").read_text().split("commit=")[-1].strip()


@pytest.mark.parametrize(
    ("checkout", "given", "old"), [("merge", "", "moved"), ("topic", "", "fork"), ("merge", "main", "moved")]
)
def test_the_old_lock_is_that_of_the_commit_which_the_checkout_adds_to(project, tmp_path, checkout, given, old):
    def commit(name):
        project.git("commit", "--allow-empty", "-m", f"{name}\n\nparent of nothing")
        return project.git("rev-parse", "HEAD")

    project.git("init")
    commits = {name: commit(name) for name in ("fork", "event", "moved")}
    project.git("switch", "-c", "topic", commits["fork"])
    head = commit("topic")
    project.git("switch", "-c", "merge", "main")
    project.git("merge", "--no-edit", "topic")
    project.git("clone", "--depth=1", "--branch", checkout, project.root.as_uri(), tmp_path / "clone")
    assert base(project, tmp_path, BASE=given, PULL_BASE=commits["event"], PULL_HEAD=head) == commits[old]
    project.git("cat-file", "-e", commits[old], cwd=tmp_path / "clone")


def test_each_word_of_an_input_becomes_an_option(project, tmp_path):
    program = tmp_path / "temp/repro-harness/bin/repro"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH" "$@"\n')
    program.chmod(0o755)
    given = {"LOCK": "uv.lock", "BASE": "abc", "COMMAND": "", "PYTHON_VERSION": "", "LIBRARIES": "/tools/lib"}
    given |= {"TOOLS": "a>1,<2 *", "LOCK_GROUPS": "test,\ndocs", "EXTRAS": "gpu"}
    assert run_step(STEPS, "review", project, project.root, tmp_path / "temp", **given).stdout == (
        "/tools/lib nightly review abc:uv.lock uv.lock --with=a>1,<2 --with=* --group=test --group=docs --extra=gpu\n"
    )


@pytest.mark.slow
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
    given = {"LOCK": "our lock.txt", "BASE": base(project, tmp_path, BASE=project.git("rev-parse", "HEAD^"))}
    given |= {"PYTHON_VERSION": PYTHON, "LOCK_GROUPS": "", "EXTRAS": "", "LIBRARIES": ""}
    given |= {"COMMAND": command, "TOOLS": "tool<2" if command else ""}
    done = run_step(STEPS, "review", project, tmp_path / "clone", tmp_path / "temp", **given)
    summary = (tmp_path / "temp/summary").read_text("utf-8")
    assert done.returncode == status, summary + done.stderr
    assert summary.startswith("## Known bugs\n") and words in summary
    assert ("## The command" in summary) == bool(command)
