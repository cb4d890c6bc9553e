"""Clones a library's repository, reads its history, and runs `git bisect` in it."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from harness.errors import InputError, nearest
from harness.git import GitFailed, check_out, commit_of, git, variables
from harness.lockfiles.project import project_name

# What `git bisect run` runs: it hands each step to this process, which has the caches and the tallies.
_RELAY = "import sys; print('repro-step', flush=True); sys.exit(int(sys.stdin.readline() or 255))"
_STATUS = {False: 0, True: 1, None: 125}
_TAG = re.compile(r"(?P<prefix>.*?)[vV]?(?P<version>\d+(?:[._]\d+)*(?:[-_.]?(?:a|b|rc|post|dev)\d*)*)")


class Commit(Struct, frozen=True):
    id: str
    date: str
    subject: str


class Clone:
    """A repository cloned into an empty folder, so that the user's own is never touched."""

    def __init__(self, repository: str, folder: Path, *, lean: bool = True) -> None:
        """Clone a path or URL. With `lean`, a remote repository's files are fetched only when they are read."""
        self.folder, self.repository = folder, repository
        remote = not os.path.exists(repository)
        origin = repository if remote else os.path.abspath(repository)
        options = ["--filter=blob:none"] if remote and lean else []
        try:
            self._git("clone", "--quiet", "--no-checkout", *options, "--", origin, ".")
        except GitFailed as error:
            raise InputError(f"--repo {repository} cannot be cloned: {error}") from None
        self._head = self._git("rev-list", "--max-count=1", "--ignore-missing", "HEAD") or "--all"

    def tag(self, package: str, release: str) -> str | None:
        """Return the release's tag, however it is spelt: 1.2, v1.2.0, name-1.2, releases/1.2, rel_1_2."""
        tags = self._git("tag", "--list").split()
        prefixes = {tag: prefix for tag in tags if (prefix := _prefix(tag, Version(release))) is not None}
        # A repository of several packages has tags of the same version for the others.
        for wanted in (canonicalize_name(package), "", "release", "releases", "rel", "version"):
            for tag, prefix in prefixes.items():
                if prefix == wanted or (wanted and prefix.endswith(f"/{wanted}")):
                    return tag
        return next(iter(prefixes)) if len(prefixes) == 1 else None

    def resolve(self, ref: str) -> str:
        """Return the commit that a branch, tag, hash or expression such as `main~3` names in the repository."""
        if os.path.exists(self.repository):  # its remotes' branches, FETCH_HEAD and stash are not among a clone's refs
            with suppress(GitFailed):
                return commit_of(commit_of(ref, Path(self.repository)), self.folder)
        for spelling in (ref, f"origin/{ref}"):
            with suppress(GitFailed):
                return commit_of(spelling, self.folder)
        with suppress(GitFailed):  # such as refs/pull/1/head
            self._git("fetch", "--quiet", "--", "origin", ref)
            return commit_of("FETCH_HEAD", self.folder)
        known = self._git("for-each-ref", "--format=%(refname:short)").replace("origin/", "").split()
        raise InputError(f'{self.repository} has no branch, tag or commit "{ref}"{nearest(ref, known)}')

    def range(self, text: str) -> tuple[str, str]:
        """Return the two commits of `A..B`. As in git, a side that is left out is HEAD."""
        old, dots, new = text.strip().partition("..")
        if not dots or new.startswith("."):
            raise InputError(f'--commits: "{text}" is not a range with two dots, such as v1.0..main')
        return self.resolve(old or "HEAD"), self.resolve(new or "HEAD")

    def history(self) -> dict[str, datetime]:
        """Return the time of each commit of every branch, oldest first."""
        lines = self._git("log", "--all", "--date-order", "--reverse", "--format=%H %ct").splitlines()
        return {commit: datetime.fromtimestamp(int(time), UTC) for commit, time in map(str.split, lines)}

    def main_line(self) -> set[str]:
        """Return the commits at which the default branch has stood."""
        return set(self._git("rev-list", "--first-parent", self._head, "--").split())

    def python_files(self, commit: str) -> set[tuple[str, str]]:
        """Return the base name and object id of each Python file of a commit."""
        entries = (each.partition("\t") for each in self._git("ls-tree", "-r", "-z", commit).split("\0"))
        return {(path.rpartition("/")[2], about.split()[2]) for about, _, path in entries if path.endswith(".py")}

    def commits_changing(self, pattern: str, paths: Sequence[str]) -> list[str]:
        """Return the commits that add or remove a line with this pattern in these files."""
        return self._git("log", "--all", "--format=%H", f"-G{pattern}", "--", *paths).split()

    def declares(self, commit: str, pattern: str, paths: Sequence[str]) -> bool:
        """Return whether one of these files states a version that matches the pattern."""
        try:
            lines = self._git("grep", "-h", "-I", "-E", "-e", pattern, commit, "--", *paths).splitlines()
        except GitFailed:  # nothing was found
            return False
        return any(re.match(r"\s*_*version_*\s*[=:]", line, re.I) or re.fullmatch(pattern, line) for line in lines)

    def commit(self, revision: str) -> Commit:
        return Commit(*self._git("log", "-1", "--format=%H%n%cs%n%s.", revision, "--")[:-1].split("\n", 2))

    def check_out(self, commit: str) -> None:
        check_out(self.folder, commit, self.repository)

    def project_folder(self, package: str) -> Path:
        """Return the checked-out folder of a package, since a repository of several has each in its own."""
        for pattern in ("pyproject.toml", "*/pyproject.toml", "*/*/pyproject.toml"):
            for path in self.folder.glob(pattern):
                with suppress(InputError):
                    if path.resolve().is_relative_to(self.folder.resolve()) and project_name(path.parent) == package:
                        return path.parent
        return self.folder

    def oldest_first(self, commits: Collection[str]) -> list[str]:
        return [
            each for each in self._git("rev-list", "--topo-order", "--reverse", *commits).split() if each in commits
        ]

    def merge_bases(self, old: str, new: str) -> list[str]:
        try:
            return self._git("merge-base", "--all", old, new).split()
        except GitFailed:
            raise InputError(
                f"the two commits in {self.repository} have no history in common; is it shallow?"
            ) from None

    def bisect(self, old: str, new: str, changed: Callable[[str], bool | None]) -> list[str]:
        """Return the commits among which is the first for which `changed` holds, newest first.

        `changed` is false for `old` and true for `new`. There are several only where it gave None.
        """
        if self.distance(old, new) == 1:
            return [new]
        self._git("bisect", "start", "--no-checkout", new, old, "--")
        command = ["git", "bisect", "run", sys.executable, "-I", "-c", _RELAY]
        pipe, both = subprocess.PIPE, subprocess.STDOUT
        with subprocess.Popen(
            command, cwd=self.folder, env=variables(), stdin=pipe, stdout=pipe, stderr=both
        ) as bisect:
            assert bisect.stdin and bisect.stdout
            for line in bisect.stdout:
                if line.strip() == b"repro-step":
                    bisect.stdin.write(b"%d\n" % _STATUS[changed(self._git("rev-parse", "BISECT_HEAD"))])
                    bisect.stdin.flush()
        left = self._git("rev-list", "--topo-order", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*").split()
        self._git("bisect", "reset")
        return left

    def distance(self, one: str, other: str) -> int:
        return int(self._git("rev-list", "--count", f"{one}...{other}", "--"))

    def parents(self, commit: str) -> list[str]:
        return self._git("rev-parse", f"{commit}^@").split()

    def _git(self, *arguments: str) -> str:
        return git(self.folder, *arguments).decode(errors="replace").strip()


def _prefix(tag: str, release: Version) -> str | None:
    """Return what comes before the version, if the tag is of that release."""
    found = _TAG.fullmatch(tag)
    try:
        if not found or Version(found["version"].replace("_", ".")) != release:
            return None
    except InvalidVersion:
        return None
    return canonicalize_name(found["prefix"].rstrip("-_./@"))
