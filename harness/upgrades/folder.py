"""Track the files that runs leave in the user's folder, and make copies of it without them.

Nothing here writes to that folder.
"""

import os
import shutil
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

_BYTECODE = ("__pycache__", ".pytest_cache")
_NOT_WATCHED = (".git", ".hg", ".tox", ".nox", "node_modules")
_MOST_ENTRIES = 5000  # a folder with more is taken for data, which is not watched
_LARGEST_COPIED = 2**23


class FolderState(Struct):
    """Holds each file's size and time after the last run, and what the runs did to the files."""

    files: dict[str, tuple[int, int]]
    created: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    stale: bool = False  # a run found something that an earlier one had left, and left it as it was


class Folder:
    """Watches the user's working folder. `ignored` are paths within it that the harness itself writes."""

    def __init__(self, path: Path, ignored: Collection[Path]) -> None:
        self.path, self._ignored = path, {str(each) for each in ignored}
        self._guard = threading.Lock()
        self._own_output = set()
        for descriptor in (1, 2):  # the user may have redirected the answer to a file here
            with suppress(OSError):
                self._own_output.add((os.fstat(descriptor).st_dev, os.fstat(descriptor).st_ino))
        self.state = FolderState(self._files())

    @property
    def leftovers(self) -> list[str]:
        """The files that runs made, changed or removed."""
        names = self.state.created | self.state.changed
        return sorted(names, key=lambda name: (name.endswith("/"), name))

    def note_run(self) -> None:
        """Take note of what a run in the folder has just done to it."""
        with self._guard:
            state, files = self.state, self._files()
            touched = {name for name in files.keys() | state.files.keys() if files.get(name) != state.files.get(name)}
            state.stale |= any(not name.endswith("/") for name in (state.created | state.changed) - touched)
            state.changed |= (touched & state.files.keys()) - state.created
            state.created = (state.created | (touched - state.changed)) & files.keys()
            state.files = files

    def copy_as_it_was(self, into: Path) -> None:
        """Fill `into` with the folder less the files that runs created. What is large or not watched is linked."""
        created = set(self.state.created)
        for name, entry, watched in self._walk(str(self.path), ""):
            target = into / name
            if name in created or f"{name}/" in created:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            if watched and entry.is_dir(follow_symlinks=False):
                target.mkdir(exist_ok=True)
            elif watched and entry.is_file(follow_symlinks=False) and entry.stat().st_size <= _LARGEST_COPIED:
                shutil.copy2(entry.path, target)
            else:
                target.symlink_to(entry.path, entry.is_dir())

    def copy_for_sandbox(self, into: Path) -> None:
        """Fill `into` with all of the folder but its history, environments and bytecode."""

        def left_out(folder: str, names: list[str]) -> list[str]:
            paths = {name: Path(folder, name) for name in names}
            return [
                name
                for name, path in paths.items()
                if name in (".git", ".tox", "__pycache__")
                or str(path) in self._ignored
                or os.path.exists(path / "pyvenv.cfg")
                or not (path.is_symlink() or path.is_file() or path.is_dir())
            ]

        shutil.copytree(self.path, into, symlinks=True, ignore=left_out, dirs_exist_ok=True)

    def _files(self) -> dict[str, tuple[int, int]]:
        """Return the size and time of each file. A folder is listed by its name and a slash."""
        files = {}
        for name, entry, _ in self._walk(str(self.path), ""):
            with suppress(OSError):
                stat = entry.stat(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    files[f"{name}/"] = 0, 0
                elif not stat.st_ino or (stat.st_dev, stat.st_ino) not in self._own_output:
                    files[name] = stat.st_size, stat.st_mtime_ns
        return files

    def _walk(self, folder: str, prefix: str) -> Iterator[tuple[str, os.DirEntry[str], bool]]:
        """Yield each entry with its relative name, and whether it is watched."""
        for entry in _entries(folder):
            if entry.name in _BYTECODE or entry.path in self._ignored:
                continue
            name, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
            watched = not is_folder or _is_watched(entry)
            yield name, entry, watched
            if is_folder and watched:
                yield from self._walk(entry.path, f"{name}/")


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return list(entries)
    return []


def _is_watched(folder: os.DirEntry[str]) -> bool:
    if folder.name in _NOT_WATCHED:
        return False
    names = {each.name for each in _entries(folder.path)}
    return len(names) <= _MOST_ENTRIES and not names & {"pyvenv.cfg", "conda-meta"}
