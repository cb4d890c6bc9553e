"""Chooses the files of a project's working tree that go into its build, and archives them."""

import os
import re
import shutil
import tarfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.errors import InputError
from harness.git import git
from harness.lockfiles.project import project_name, pyproject

_GENERATED = re.compile(r"\.git.*|\.venv|\.\w+_cache|\.DS_Store|__pycache__|.*\.egg-info|node_modules")
_ASKS_GIT = re.compile(rb"scm|vcs|version(eer|ingit|ing)|dunamai|\bpbr\b|[\"']git[\"' ]")
_BUILD_FILES = (".toml", ".cfg", ".py")
_COMMITTER = ("-c", "user.name=repro", "-c", "user.email=repro@example.invalid")


class History(Struct, frozen=True):
    """What a build that takes its version from git needs to know of the history."""

    tag: str  # the nearest, or none
    changed: bool  # since that tag
    nested: bool  # the project is in a subfolder of its repository


class SourceTree:
    """The files of a project as they are now, uncommitted edits and submodules included."""

    def __init__(self, root: Path, ignored: Collection[Path]) -> None:
        """`ignored` are the harness's own folders. One that holds the whole project does not count."""
        self._root = root = root.resolve()
        self._ignored = {path for path in ignored if not root.is_relative_to(path)}
        self._repository = _ask_git(root, "rev-parse", "--show-toplevel")
        self._members = sorted(path.relative_to(root) for path in self._files(root, {root}))
        self._history = self._read_history()

    def content(self) -> str:
        """Return a digest of all that goes into the archive."""
        hashes = {member.as_posix(): files.sha256(self._root / member) for member in self._members}
        return files.digest(hashes, *filter(None, [self._history]))

    def write_archive(self, archive: Path, scratch: Path) -> None:
        for member in self._members:
            (scratch / member).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self._root / member, scratch / member)
        if self._history:
            self._imitate(self._history, scratch)
        with tarfile.open(archive, "w") as tar:
            tar.add(scratch, "source")

    def _files(self, folder: Path, around: set[Path]) -> Iterator[Path]:
        """Yield what git lists, else all. Links are followed, but neither out of the repository nor in a circle."""
        listed = _ask_git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for path in {folder / name for name in listed.split("\0") if name} or folder.iterdir():
            parts, real = path.relative_to(self._root).parts, path.resolve()
            if parts[0].startswith(".") or any(map(_GENERATED.fullmatch, parts)):
                continue
            if self._ignored.intersection((path, *path.parents)):
                continue
            if not real.is_relative_to(self._repository or self._root):
                continue
            if path.is_file():
                yield path
            elif path.is_dir() and real not in around and not (path / "pyvenv.cfg").exists():
                yield from self._files(path, {*around, real})

    def _read_history(self) -> History | None:
        """Return None unless the project's version is computed, and its build files speak of git."""
        root = self._root
        if not self._repository or "version" in pyproject(root).get("project", {}) or (root / "PKG-INFO").exists():
            return None
        configuration = (each for each in self._members if len(each.parts) == 1 and each.suffix in _BUILD_FILES)
        if not any(_ASKS_GIT.search((root / each).read_bytes()) for each in configuration):
            return None
        tag = _ask_git(root, "describe", "--tags", "--abbrev=0", "--match=*[0-9]*")
        changed = not tag or bool(_ask_git(root, "diff", "--name-only", f"refs/tags/{tag}", "--", "."))
        return History(tag, changed, Path(self._repository) != root)

    def _imitate(self, history: History, copy: Path) -> None:
        """Give the copy a repository of its own: the real one is large, and may hold credentials."""
        name, version = project_name(self._root), re.search(r"\d+(\.\d+)+", history.tag)
        if history.nested and name:  # told to look above the project, the tools fall back on this file
            stated = (version[0] if version else "0") + (".post0.dev1" if history.changed else "")
            (copy / "PKG-INFO").write_text(f"Metadata-Version: 1.0\nName: {name}\nVersion: {stated}\n", "utf-8")
        git(copy, "init", "--quiet", "--template=")
        git(copy, "add", "--all", "--force")
        tree = git(copy, "write-tree").decode().strip()
        commit = git(copy, *_COMMITTER, "commit-tree", "--no-gpg-sign", "-m", "tagged", tree).decode().strip()
        if history.tag:
            git(copy, *_COMMITTER, "tag", "--no-sign", "--annotate", "-m", "tagged", "--", history.tag, commit)
        if history.changed:
            after = ("commit-tree", "--no-gpg-sign", "-m", "changed", "-p", commit, tree)
            commit = git(copy, *_COMMITTER, *after).decode().strip()
        git(copy, "update-ref", "HEAD", commit)


def _ask_git(folder: Path, *args: str) -> str:
    """Return git's answer, or nothing where there is no git, no repository or no answer."""
    with suppress(InputError):
        return os.fsdecode(git(folder, *args)).strip("\n")
    return ""
