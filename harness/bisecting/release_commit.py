"""Finds the commit from which a release was made: by its tag, else by its files, its version or its date."""

import hashlib
import re
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct

from harness.bisecting.clone import Clone
from harness.environments.environments import Environments
from harness.environments.index import Release
from harness.errors import InputError

_COMPARED = 300  # commits on one side of the release's date, or of a change of the version
_VERSION_FILES = (
    "*pyproject.toml",
    "*setup.cfg",
    "*setup.py",
    "*__init__.py",
    "*__about__.py",
    "*version*",
    "*VERSION",
)
_Files = set[tuple[str, str]]  # each Python file's base name and git object id


class ReleaseCommit(Struct, frozen=True):
    release: str
    commit: str
    found_by: Literal["tag", "files", "version", "date"]
    how: str  # the same in words, to follow "it is"


def release_commit(clone: Clone, environments: Environments, package: str, version: str) -> ReleaseCommit:
    """Return the release's commit and how it was found, or raise InputError.

    A version may be declared months before it is released, so the release's own files count for more than it does.
    """
    if tag := clone.tag(package, version):
        return ReleaseCommit(version, clone.commit(f"refs/tags/{tag}").id, "tag", f"the tag {tag}")
    release = environments.index.release(package, version)
    released, history = _released_files(environments, release), clone.history()
    earlier = [commit for commit, time in reversed(history.items()) if release.date and time <= release.date]
    shared = {commit: len(released & clone.python_files(commit)) for commit in earlier[:_COMPARED]}
    quoted = rf"(^|[\"' =]){re.escape(version)}([\"' ]|$)"
    if not released or len(released) not in shared.values():
        order = list(history)
        for start in map(order.index, clone.commits_changing(quoted, _VERSION_FILES)):
            for commit in order[start : start + _COMPARED]:
                if commit not in shared:
                    shared[commit] = len(released & clone.python_files(commit))
    main = clone.main_line()
    ranked = sorted(shared, key=lambda commit: (-shared[commit], commit not in main))
    declaring = next((commit for commit in ranked if clone.declares(commit, quoted, _VERSION_FILES)), None)
    if released and ranked and shared[ranked[0]] == len(released):
        commit = declaring if declaring and shared[declaring] == len(released) else ranked[0]
        return ReleaseCommit(version, commit, "files", "a commit that has all of its Python files")
    if declaring:
        how = f"a commit that declares its version, with {shared[declaring]} of its {len(released)} Python files"
        return ReleaseCommit(version, declaring, "version", how)
    if dated := next((commit for commit in ranked if commit in earlier and commit in main), None):
        how = f"a commit from before its upload, with {shared[dated]} of its {len(released)} Python files"
        return ReleaseCommit(version, dated, "date", how)
    raise InputError(
        f"{clone.repository} has no tag for {package} {version}, and no commit that declares that version or is "
        "older than the release; if it is a shallow clone, run `git fetch --unshallow --tags` there"
    )


def _released_files(environments: Environments, release: Release) -> _Files:
    """Read the Python files of the release's smallest wheel, or of its sdist. Nothing is built."""
    file = min(release.files, key=lambda each: (not each.is_wheel, "-win" in each.filename, each.size or 0))
    with environments.cache.scratch() as folder:
        environments.index.http.download(file.url, folder / "release")
        return {
            (PurePosixPath(name).name, hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest())
            for name, content in _python_members(folder / "release")
        }


def _python_members(path: Path) -> Iterator[tuple[str, bytes]]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from ((name, archive.read(name)) for name in archive.namelist() if name.endswith(".py"))
        return
    with tarfile.open(path) as tar:
        for member in tar:
            if member.isfile() and member.name.endswith(".py") and (content := tar.extractfile(member)):
                yield member.name, content.read()
