"""What of a working tree goes into its build."""

import subprocess
import tarfile

import pytest

from harness.trials.source_tree import SourceTree


@pytest.fixture
def root(project):
    project.write("pyproject.toml", '[project]\nname = "ours"\ndynamic = ["version"]\n[tool.setuptools_scm]\n')
    project.write(".gitignore", "ignored.txt\n")
    for command in ("init", "add .", "commit -m first", "tag v1.2"):
        project.git(*command.split())
    return project.root


def archived(root, tmp_path):
    copy = tmp_path / f"copy{len(list(tmp_path.iterdir()))}"
    copy.mkdir()
    SourceTree(root, [root / "results"]).write_archive(tmp_path / "source.tar", copy)
    with tarfile.open(tmp_path / "source.tar") as tar:
        return copy, {each.name.removeprefix("source/") for each in tar if each.isfile() and "/.git/" not in each.name}


def test_a_build_can_ask_git_for_its_version(project, root, tmp_path):
    def described():
        return subprocess.check_output(["git", "describe", "--dirty"], cwd=archived(root, tmp_path)[0], text=True)

    assert described() == "v1.2\n"
    before = SourceTree(root, []).content()
    project.git("tag", "-d", "v1.2"), project.git("tag", "v1.3")
    assert SourceTree(root, []).content() != before
    project.write("matrix.yaml", "# edited")
    assert described().startswith("v1.3-1-g")


def test_submodules_and_new_files_are_taken_and_nothing_ignored_or_outside(project, root, tmp_path):
    project.write("../library/code.py", ""), project.write("../secret.txt", "")
    for command in ("init", "add .", "commit -m first"):
        project.git(*command.split(), cwd=tmp_path / "library")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "vendor")
    for name in ("ours/new.py", "ours/.defaults", "ignored.txt", "results/bug.jsonl", ".env"):
        project.write(name, "")
    (root / "leak.txt").symlink_to(tmp_path / "secret.txt")
    (root / "ours/circle").symlink_to(root)
    expected = {"matrix.yaml", "pyproject.toml", "ours/new.py", "ours/.defaults", "vendor/code.py"}
    assert archived(root, tmp_path)[1] == expected
