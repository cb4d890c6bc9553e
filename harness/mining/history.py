"""Finds the commits that change both source and tests, and reads what each of them changes."""

import ast
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from msgspec import Struct

from harness.git import GitFailed, git
from harness.mining import syntax
from harness.mining.syntax import ChangedTest

_TEST_FOLDERS = {"test", "tests", "testing"}
_CHANGELOG = re.compile(r"(?i)(change(s|log)|news|history|release[-_]?notes)\b[^/]*(/[^/]+)?$")
_CODE = (".py", ".pyx", ".pxd", ".c", ".cc", ".cpp", ".h", ".hpp", ".rs")


class Candidate(Struct, frozen=True):
    """A commit that changes both source and tests. A merge stands for all that its branch brought."""

    commit: str
    parent: str
    subject: str
    source_files: tuple[str, ...]
    test_files: tuple[str, ...]  # with the helpers and data of the tests
    changelogs: tuple[str, ...]


class SourceChange(Struct, frozen=True):
    """What a candidate does to the source."""

    files: tuple[str, ...]  # those whose behaviour may differ
    added_names: frozenset[str]  # public, as in `Box.sample.mask`
    added_text: str
    changelog_headings: tuple[str, ...]  # under which it adds an entry


class History:
    """Reads the repository in `folder`. `packages` are the top-level names that the subject installs."""

    def __init__(self, folder: Path, packages: Collection[str]) -> None:
        self.folder, self.packages = folder, packages

    def candidates(self, revisions: list[str]) -> list[Candidate]:
        """Return the candidates among these revisions, as `git log` takes them, the oldest first."""
        layout = ("--format=%x01%H %P%x02%s%x02", "--name-only", "-z", "--no-renames", "--no-show-signature")
        log = self._text("log", "--reverse", "--topo-order", "--diff-merges=first-parent", *layout, *revisions, "--")
        found: dict[str, Candidate] = {}
        for entry in log.split("\x01")[1:]:
            ids, subject, names = entry.split("\x02", 2)
            commit, *parents = ids.split()
            paths = [path for name in names.split("\0") if (path := name.lstrip("\n"))]
            tests = tuple(path for path in paths if self.belongs_to_tests(path))
            source = tuple(path for path in paths if self.installed_path(path) and path not in tests)
            if not (parents and tests and source):
                continue
            if len(parents) > 1 and found.keys() & self._text("rev-list", f"{parents[0]}..{commit}").split():
                continue
            changelogs = tuple(path for path in paths if _CHANGELOG.search(path))
            found[commit] = Candidate(commit, parents[0], subject, source, tests, changelogs)
        return list(found.values())

    def installed_path(self, path: str) -> str | None:
        """Return where a file of the repository lies in site-packages, or None if it is not the subject's."""
        parts = PurePosixPath(path).parts
        at = next((at for at, part in enumerate(parts[:3]) if part.removesuffix(".py") in self.packages), None)
        if at is None or not {*_TEST_FOLDERS, "doc", "docs", "examples"}.isdisjoint(parts[:at]):
            return None
        return "/".join(parts[at:])

    def belongs_to_tests(self, path: str) -> bool:
        """Return whether a file is a test file, or a helper or data file of the tests."""
        file = PurePosixPath(path)
        if self.installed_path(path):  # there, a folder named `test` or `testing` often holds tools for users
            return file.name.startswith("test_") or file.name == "conftest.py" or "tests" in file.parts
        return is_test_file(path) or file.name == "conftest.py" or not _TEST_FOLDERS.isdisjoint(file.parts)

    def changed_tests(self, candidate: Candidate) -> list[ChangedTest]:
        """Return the tests that the commit adds or changes, else those whose helpers or data it changes."""
        own = [path for path in candidate.test_files if is_test_file(path)]
        earlier = [self.tree(candidate.parent, path) for path in own]
        found = [
            test for path in own for test in syntax.changed_tests(path, self.tree(candidate.commit, path), earlier)
        ]
        if found:
            return found
        names: set[str] = set()
        for path in set(candidate.test_files).difference(own):
            trees = (self.tree(commit, path) for commit in (candidate.parent, candidate.commit))
            names |= syntax.changed_definitions(*trees) if path.endswith(".py") else {PurePosixPath(path).name}
        for path in self.files_mentioning(names, candidate.commit):
            if is_test_file(path) and self.belongs_to_tests(path):
                tree = self.tree(candidate.commit, path)
                found += syntax.changed_tests(path, tree, [tree], names)
        return found

    def source_change(self, candidate: Candidate) -> SourceChange:
        files, before, after = [], set[str](), set[str]()
        for path in candidate.source_files:
            if path.endswith(".py"):
                old, new = self.tree(candidate.parent, path), self.tree(candidate.commit, path)
                before |= syntax.public_names(old)
                after |= syntax.public_names(new)
                if ast.dump(old) != ast.dump(new):
                    files.append(path)
            elif path.endswith(_CODE) or len(candidate.source_files) == 1:
                files.append(path)
        added = "\n".join(line[1:] for line in self._diff(candidate, files, 0) if line.startswith("+"))
        headings = tuple(_headings_of_additions(self._diff(candidate, candidate.changelogs, 60)))
        return SourceChange(tuple(files), frozenset(after - before), added, headings)

    def files_mentioning(self, words: Collection[str], commit: str) -> list[str]:
        """Return the commit's Python files that hold any of these words."""
        with suppress(GitFailed):  # it exits 1 where it finds nothing
            if words:
                patterns = (f"-e{word}" for word in sorted(words))
                found = self._text("grep", "-lzwF", *patterns, commit, "--", "*.py")
                return [each.partition(":")[2] for each in found.split("\0")[:-1]]
        return []

    def files(self, commit: str) -> list[str]:
        return self._text("ls-tree", "-rz", "--name-only", commit).split("\0")[:-1]

    def read(self, commit: str, path: str) -> bytes:
        """Return a file's content at a commit; a file that is absent there is empty."""
        try:
            return git(self.folder, "cat-file", "blob", f"{commit}:{path}")
        except GitFailed:
            return b""

    def check_out_source(self, commit: str, folder: Path) -> None:
        """Write the subject's Python files at a commit into a new folder. Several threads may do so at once."""
        git(self.folder, "clone", "--quiet", "--shared", "--no-checkout", "--template=", ".", str(folder))
        inner = {path: self.installed_path(path) for path in self.files(commit)}
        tops = {path.removesuffix(name) + name.partition("/")[0] for path, name in inner.items() if name}
        code = (f"{top}/*.py" if top not in inner else top for top in sorted(tops))
        git(folder, "checkout", "--quiet", commit, "--", *code)

    def tree(self, commit: str, path: str) -> ast.Module:
        return syntax.parse(self.read(commit, path))

    def _diff(self, candidate: Candidate, paths: Collection[str], context: int) -> list[str]:
        if not paths:
            return []
        ends = candidate.parent, candidate.commit
        lines = self._text("diff-tree", "-p", f"-U{context}", *ends, "--", *paths).split("\n")
        return [line for line in lines if not line.startswith(("+++ ", "--- "))]

    def _text(self, *arguments: str) -> str:
        return git(self.folder, *arguments).decode(errors="replace")


def is_test_file(path: str) -> bool:
    return bool(re.fullmatch(r"test_.*\.py|.*_test\.py|tests?\.py", PurePosixPath(path).name))


def _headings_of_additions(diff: list[str]) -> Iterator[str]:
    """Yield the heading, in Markdown or reStructuredText, above each list item that the diff of a changelog adds."""
    heading = ""
    lines = [line for line in diff if not line.startswith("-")]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if line[1:].startswith("#") or re.fullmatch(r".([=^~-])\1{2,}", following):
            heading = line[1:]
        elif heading and re.match(r"\+[-*] ", line):
            yield heading
