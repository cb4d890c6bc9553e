import json
from importlib import metadata

import pytest
import yaml

from harness.nightly import adopt
from harness.spec.project import Project
from tests.support.project import ROOT


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_sets_up_an_empty_folder_and_a_second_run_changes_nothing(project, tmp_path):
    root = tmp_path / "their project"
    (root / ".git").mkdir(parents=True)
    assert "wrote tox.ini" in project.repro("init", cwd=root).out
    written = contents(root)
    assert written.keys() == {
        *("repros/README.md", "matrix.yaml", "tox.ini"),
        *(".github/workflows/repros.yml", ".github/workflows/repro-night.yml"),
    }
    assert b"requires = repro-harness" in written["tox.ini"]
    call = yaml.safe_load(written[".github/workflows/repros.yml"])["jobs"]["night"]
    assert (root / call["uses"]).read_text() == (ROOT / call["uses"]).read_text()
    assert call["with"]["harness"].startswith("repro-harness")
    assert project.repro("nightly", "plan", tmp_path / "night", cwd=root).out == "jobs=[]\n"
    assert all(advice == "" for _, advice in adopt.adopt(Project(root)))
    assert contents(root) == written


@pytest.mark.parametrize(
    ("name", "text"),
    [("tox.ini", "[tox]\n"), ("tox.toml", ""), ("setup.cfg", "[tox:tox]\n"), ("pyproject.toml", "[tool.tox.env.a]\n")],
)
def test_their_files_are_kept_and_their_tox_configuration_is_not_hidden(project, name, text):
    project.write(name, text)
    before = contents(project.root)
    advice = {path.name: words for path, words in adopt.adopt(Project(project.root))}
    assert "requires" in advice[name] and "nightly" in advice["matrix.yaml"]
    after = contents(project.root)
    assert before.items() <= after.items() and ("tox.ini" in after) == (name == "tox.ini")


def test_follows_the_folders_of_pyproject(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.repro]\nrepros = "qa/bugs"\nmatrix = "qa/grid.yaml"\n')
    list(adopt.adopt(Project(tmp_path)))
    assert {"qa/bugs/README.md", "qa/grid.yaml"} <= contents(tmp_path).keys()


def test_a_runner_installs_from_the_same_git_address_without_its_credentials(tmp_path, monkeypatch):
    origin = {"url": "https://me:secret@example.invalid/harness.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda name: metadata.PathDistribution(tmp_path))
    assert adopt.requirement() == "repro-harness @ git+https://example.invalid/harness.git@abc"
