"""Plays the workflow's own steps, each job in a clone of its own."""

import json
import shutil
import sys

import pytest
import yaml

from harness.reports.markdown import END, START
from tests.support.github import Issues, run_step
from tests.support.project import ROOT

JOBS = yaml.safe_load((ROOT / ".github/workflows/repro-night.yml").read_text("utf-8"))["jobs"]
FIXED = "def work():\n    return 42\n"


class Night:
    def __init__(self, project, origin, folder, issues):
        self.project, self.origin, self.folder, self.issues = project, origin, folder, issues
        self._step("plan", "plan", "plan", SUITE="nightly", CHANGED="", GPU_RUNNER="", REPRO_INDEX_ENV="")
        self.jobs = json.loads((folder / "plan-temp/output").read_text().removeprefix("jobs="))

    def _step(self, job, name, id, status=0, **given):
        clone, temp = self.folder / name, self.folder / f"{name}-temp"
        if not clone.exists():
            self.project.git("clone", "--depth=1", self.origin.as_uri(), clone)
            if job != "plan":
                shutil.copytree(self.folder / "plan-temp/night", temp / "night")
        done = run_step(JOBS[job]["steps"], id, self.project, clone, temp, **given)
        assert done.returncode == status, done.stdout + done.stderr

    def run(self, *shards):
        for shard in shards:
            self._step("run", f"shard{shard}", "run", SHARD=str(shard), ISOLATE="", REPRO_INDEX_ENV="")
            assert self.project.git("status", "--porcelain", cwd=self.folder / f"shard{shard}") == ""
            shutil.copy(self.folder / f"shard{shard}-temp/night/shard-{shard}.jsonl", self.folder / "plan-temp/night")

    def finish(self, status, meanwhile=lambda: None):
        self._step("finish", "finish", "finish", status)
        self._step("finish", "finish", "site")
        meanwhile()
        self._step("finish", "finish", "record", README="README.md", REFRESH="", **self.issues.env)
        self._step("finish", "finish", "issues", **self.issues.env)
        self.project.git("pull", "--ff-only")
        return (self.folder / "finish-temp/summary").read_text()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the steps run under bash, and the plan is for Linux runners")
def test_four_nights(project, index, tmp_path):
    index.history("tiny", "cB")
    project.add(header='affected = [">=1.1"]')
    project.matrix("""
        platforms:
          second: {runner: [self-hosted, big]}
        suites:
          nightly: {platforms: [linux, second, cuda]}
    """)
    project.write("README.md", f"# Ours\n\n{START}\n{END}\n")
    origin = tmp_path / "origin.git"
    project.git("init", "--bare", origin)
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    project.git("push", "--set-upstream", origin, "main")

    def push_a_change():
        readme = project.root / "README.md"
        readme.write_text(readme.read_text() + "\nWritten during the night.\n")
        project.repro("run", "bug", "--release", "1.0", "--as-of", "2024-06-01")
        project.git("commit", "-am", "Meanwhile")
        project.git("push")

    with Issues() as issues:
        first = Night(project, origin, tmp_path / "1", issues)
        assert first.jobs == [{"shard": 1, "runner": ["ubuntu-24.04"]}, {"shard": 2, "runner": ["self-hosted", "big"]}]
        first.run(1, 2)
        summary = first.finish(0)
        assert "## No surprises\n\nRan 6 cells: 4 reproduced, 2 clean." in summary and "GPU runner: 2 cells" in summary
        assert "Regressed in tiny 1.1" in (project.root / "README.md").read_text()
        recorded = project.git("rev-parse", "HEAD")

        # A quiet night. What is published after the plan is for the next one.
        second = Night(project, origin, tmp_path / "2", issues)
        second.run(1)
        index.add("tiny", "1.2", FIXED)
        second.run(2)
        assert "Ran 6 cells: 4 reproduced, 2 clean. The ledger gained 0 results." in second.finish(0)
        assert project.git("rev-parse", "HEAD") == recorded and issues.all == []

        # The fix is found although a shard is lost, and although someone pushes meanwhile.
        third = Night(project, origin, tmp_path / "3", issues)
        third.run(1)
        summary = third.finish(1, push_a_change)
        assert "Surprise: tiny 1.2 is clean; expected reproduced" in summary
        assert "- fixed in tiny 1.2 (linux)" in summary and "Shard 2 lost 4 of its 4 cells" in summary
        assert "fixed in tiny 1.2" in (tmp_path / "3/finish-temp/site/index.html").read_text("utf-8")
        assert [each["title"] for each in issues.all] == ["bug no longer shows on tiny 1.2"]
        cells = [each["cell"] for each in project.ledger()]
        assert {each["series"]["platform"] for each in cells if each["release"] == "1.2"} == {"linux"}
        assert any(each["series"].get("as_of") == "2024-06-01" for each in cells)
        readme = (project.root / "README.md").read_text()
        assert "fixed in 1.2" in readme and "Written during the night." in readme

        # The lost cell is made up for, and goes into the same issue.
        fourth = Night(project, origin, tmp_path / "4", issues)
        fourth.run(1, 2)
        assert "- fixed in tiny 1.2 (second)" in fourth.finish(1)
        (issue,) = issues.all
        (comment,) = issue["said"]
        assert "--platform second" in comment and "--platform linux" not in comment
