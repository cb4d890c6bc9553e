import sys

import pytest

from harness.errors import HarnessError
from harness.nightly.record import record
from harness.spec.project import Project
from tests.support.github import Issues
from tests.support.results import store


@pytest.fixture
def origin(project, tmp_path, monkeypatch):
    for name in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"):
        monkeypatch.setenv(name, "night")
    monkeypatch.setenv("REPRO_CACHE_DIR", str(project.cache))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    project.add()
    project.write(".gitignore", "results/\n")
    origin = tmp_path / "origin.git"
    for command in (["init", "--bare", origin], ["init"], ["add", "."], ["commit", "-m", "Start"]):
        project.git(*command)
    project.git("remote", "add", "origin", origin)
    project.git("push", "--set-upstream", "origin", "main")
    return origin


def test_an_ignored_ledger_is_pushed_without_the_other_files_of_its_folder(project, origin):
    store(project, "cB")
    project.write("results/experiment.jsonl", "{}")
    assert record(Project(project.root), [], {}) == "pushed the results"
    pushed = project.git("ls-tree", "-r", "--name-only", "main", cwd=origin).split()
    assert "results/bug.jsonl" in pushed and "results/experiment.jsonl" not in pushed
    assert record(Project(project.root), [], {}) == "nothing to record"


@pytest.mark.skipif(sys.platform == "win32", reason="the hook is a shell script")
def test_a_protected_branch_gets_one_pull_request_and_nobodys_commit_is_overwritten(project, origin):
    (origin / "hooks/update").write_text('#!/bin/sh\n[ "$1" != refs/heads/main ]\n')
    (origin / "hooks/update").chmod(0o755)
    with Issues() as github:

        def night(states):
            project.git("reset", "--hard", "origin/main")
            store(project, states)
            return record(Project(project.root), [], github.env)

        assert night("c") == "main refuses the results; opened pull request 1"
        assert night("cB") == "main refuses the results; updated pull request 1"
        assert [(each["head"], each["base"]) for each in github.pulls] == [("repro-results/main", "main")]
        assert "reproduced" in project.git("show", "repro-results/main:results/bug.jsonl", cwd=origin)
        project.git("commit", "--allow-empty", "-m", "Accept the fix")
        project.git("push", "origin", "HEAD:repro-results/main")
        with pytest.raises(HarnessError, match="someone has added"):
            night("cBB")
