"""Find the files on the user's machine that a script names, and work out how its cell can have them."""

import ast
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from harness.authoring.syntax import statements
from harness.platforms.base import Observation
from harness.platforms.layout import POSIX
from harness.spec.project import Project

_LARGEST_COPY = 10 * 2**20
_SYSTEM = ("bin", "dev", "etc", "lib", "lib64", "proc", "sbin", "sys", "usr")
READ_ONLY = re.compile(r"Read-only file system|readonly database")
_WORD = re.compile(r"['\"]([^'\"\n]{1,300})['\"]|([^\s'\"(),:]*[./][^\s'\"(),:]*\w)")


class ScriptData:
    """Collects the files that a script reads: to mount, to copy beside the repro, or out of its cell's reach."""

    def __init__(self, project: Project, script: Path) -> None:
        self._root, self._script = project.root, script.resolve()
        self._harness_own = (project.repros_dir, project.results_dir, project.root / ".git")
        self.mounted: set[Path] = set()
        self.copied: dict[str, Path] = {}
        self.unreachable: dict[str, Path] = {}
        self._written: set[Path] = set()

    def argument(self, text: str) -> str:
        """Take in any file that an argument names, and return the argument as the cell must be given it."""
        option, equals, value = text.rpartition("=")
        path = Path(os.path.abspath(value))
        if not value or not _exists(path) or not self._can_mount(path):
            self.add_named([value])
            return text
        self.mounted.add(path)
        return f"{option}{equals}{path.relative_to(self._root).as_posix()}"

    def add_named(self, texts: Iterable[str]) -> bool:
        """Take in the files that these paths and patterns name. Returns whether any is new to the cell."""
        before = len(self.mounted), len(self.copied)
        for text in texts:
            name = re.sub(r"(?:^|(?<=/))[^/]*[*?{%].*", "", text, flags=re.DOTALL).rstrip("/")
            for folder in (Path.cwd(), self._script.parent) if name.strip("./~") else ():
                path = Path(os.path.abspath(folder / os.path.expanduser(name)))
                if _exists(path) and not self._is_no_data(path):
                    self._add(PurePosixPath(name), path)
                    break
        return before != (len(self.mounted), len(self.copied))

    def add_missed(self, seen: Observation) -> bool:
        """Take in the files that a failure speaks of and that are on this machine. Returns whether any is new."""
        said = "\n".join(each.message[:2000] for each in seen.raised) or "\n".join(seen.output.splitlines()[-3:])
        words = ["".join(groups) for groups in _WORD.findall(said)]
        words = [each for each in words if not each.endswith((".py", ".so"))]  # the cell's Python may be this machine's
        # The cell's working folder and home stand where the user's own would.
        names = [re.sub(f"^{POSIX.home}/", "~/", each.removeprefix(f"{POSIX.work}/")) for each in words]
        names += [posixpath.relpath(each, POSIX.work) for each in names if each.startswith(f"{POSIX.root}/")]
        if not READ_ONLY.search(said):
            return self.add_named(each for each in names if re.search(r"[./]", each) or "No such file" in said)
        written = {path for path in self.mounted for name in names if (self._root / name).is_relative_to(path)}
        self._written |= written
        self.mounted -= written
        return bool(written)

    def entries(self, folder: Path) -> list[str]:
        """Return the mounts as the `data` of a repro in this folder."""
        outermost = (path for path in self.mounted if not self.mounted.intersection(path.parents))
        return sorted(Path(os.path.relpath(path, folder.resolve())).as_posix() for path in outermost)

    def _add(self, name: PurePosixPath, path: Path) -> None:
        if path in self._written:
            return
        if self._can_mount(path) and not name.is_absolute() and path == self._root / name:
            self.mounted.add(path)
        elif not name.is_absolute() and not {"..", "~"} & set(name.parts) and _is_small(path):
            self.copied[str(name)] = path
        else:
            self.unreachable[str(name)] = path

    def _can_mount(self, path: Path) -> bool:
        return all(self._root in each.parents for each in (path, path.resolve())) and not self._is_no_data(path)

    def _is_no_data(self, path: Path) -> bool:
        is_system = len(path.parts) < 3 or path.parts[1] in _SYSTEM
        if is_system and self._root not in path.parents:
            return True
        is_code = path == self._script or (path / "__init__.py").is_file() or (path / "pyvenv.cfg").is_file()
        return is_code or any(path.is_relative_to(each) for each in self._harness_own)


def string_constants(code: str) -> Iterator[str]:
    """Yield the code's strings, any of which may be a path. Of an f-string, only the start can be."""
    tree = ast.Module(statements(code), [])
    formatted = [node for node in ast.walk(tree) if isinstance(node, ast.JoinedStr)]
    inner = {part for node in formatted for part in node.values}
    for node in ast.walk(tree):
        match node:
            case ast.JoinedStr([ast.Constant(str(start)), *_]):
                yield f"{start}*"
            case ast.Constant(str(text)) if node not in inner:
                yield text


def _exists(path: Path) -> bool:
    with suppress(OSError, ValueError):  # most strings are no path at all
        return path.exists()
    return False


def _is_small(path: Path) -> bool:
    size = 0
    for each in path.rglob("*") if path.is_dir() else [path]:
        size += each.lstat().st_size
        if size > _LARGEST_COPY:
            return False
    return True
