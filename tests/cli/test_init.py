import json
from importlib import metadata

import pytest
import yaml

from harness.errors import InputError
from harness.nightly import adopt, source
from harness.spec.project import Project
from tests.support.project import ROOT


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_sets_up_an_empty_folder_and_a_second_run_changes_nothing(project, tmp_path):
    root = tmp_path / "their project"
    (root / ".git").mkdir(parents=True)
    assert "wrote tox.ini" in project.repro("init", "--harness", "https://example.invalid/h.git@v1", cwd=root).out
    written = contents(root)
    assert written.keys() == {
        *("repros/README.md", "matrix.yaml", "tox.ini"),
        *(".github/workflows/repros.yml", ".github/workflows/repro-night.yml"),
    }
    assert b"requires = repro-harness @ git+https://example.invalid/h.git@v1" in written["tox.ini"]
    call = yaml.safe_load(written[".github/workflows/repros.yml"])["jobs"]["night"]
    assert (root / call["uses"]).read_text() == (ROOT / call["uses"]).read_text()
    assert call["with"]["harness"] == "repro-harness @ git+https://example.invalid/h.git@v1"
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


GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    def record(origin):
        if origin:
            (tmp_path / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.setattr(metadata, "distribution", lambda name: metadata.PathDistribution(tmp_path))
        return source.installed_source()

    return record


@pytest.mark.parametrize(
    ("origin", "url"),
    [
        ({"url": "https://me:secret@example.invalid/h.git", **GIT}, "git+https://example.invalid/h.git@abc"),
        (
            {"url": "ssh://git@example.invalid/h", "subdirectory": "a", **GIT},
            "git+ssh://git@example.invalid/h@abc#subdirectory=a",
        ),
        (
            {"url": "https://example.invalid/h.whl", "archive_info": {"hashes": {"sha256": "12"}}},
            "https://example.invalid/h.whl#sha256=12",
        ),
        ({"url": "https://example.invalid/h.whl?signature=secret", "archive_info": {}}, None),
        (None, None),
    ],
)
def test_the_source_is_the_installers_record_without_its_secrets(installed_from, origin, url):
    assert installed_from(origin) == url


def test_a_clone_stands_for_its_remote_only_if_that_has_the_commit(project, installed_from):
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    project.git("remote", "add", "origin", "git@example.invalid:us/harness.git")
    origin = {"url": project.root.as_uri(), "dir_info": {}}
    assert installed_from(origin) == project.root.as_uri()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert installed_from(origin) == f"git+ssh://git@example.invalid/us/harness.git@{project.git('rev-parse', 'HEAD')}"


@pytest.mark.parametrize(
    ("url", "harness", "requires"),
    [
        (None, "${{ vars.REPRO_HARNESS }}", "# requires = repro-harness @ ADDRESS"),
        ("file:///elsewhere/h.whl", "${{ vars.REPRO_HARNESS }}", "requires = repro-harness @ file:///elsewhere/h.whl"),
        (
            "https://example.invalid/h.whl#sha256=12",
            "repro-harness @ https://example.invalid/h.whl#sha256=12",
            "requires = repro-harness @ https://example.invalid/h.whl\\#sha256=12",
        ),
    ],
)
def test_no_file_asks_an_index_for_the_name(tmp_path, url, harness, requires):
    list(adopt.adopt(Project(tmp_path), url))
    workflow = yaml.safe_load((tmp_path / ".github/workflows/repros.yml").read_text())
    assert workflow["jobs"]["night"]["with"]["harness"] == harness
    assert (tmp_path / "tox.ini").read_text().splitlines()[-1] == requires


def test_a_wheel_in_the_project_is_installed_from_the_checkout(tmp_path):
    (tmp_path / "h.whl").touch()
    assert source.for_runner(source.given_source(str(tmp_path / "h.whl")), tmp_path.resolve()) == "./h.whl"


@pytest.mark.parametrize(
    "text", ["repro-harness==0.1.0", "", "https://me:secret@example.invalid/h.whl", "https://a/${{b}}"]
)
def test_a_bare_name_or_a_secret_is_refused_as_the_source(text):
    with pytest.raises(InputError) as refusal:
        source.given_source(text)
    assert "secret" not in str(refusal.value)
