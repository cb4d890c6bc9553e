"""Private copies of the store's folders, for platforms on which a trial can write to its environment."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from harness.environments import manifest
from harness.environments.budget import Budget
from harness.environments.cache import Cache, remove
from harness.environments.manifest import Folders, Listing, long_path, native
from harness.environments.venv import PlaceFolder

_SHARE_OF_BUDGET = 4  # idle copies may take this part of the cache's budget


class _Copy(msgspec.Struct, eq=False):
    """A copy of one of the store's folders, and what it must hold in order to be used again."""

    source: Path
    tag: str  # of the Python whose bytecode it has
    path: Path
    listing: Listing
    folders: Folders  # as they were when it was last taken back
    size: int


class Copies:
    """Lends each copy to one environment at a time, and again to the next if the trials left it as it was.

    The steps of a search differ in few packages, so most of an environment is then moved into place and not copied.
    """

    def __init__(self, cache: Cache, budget: Budget) -> None:
        self._cache, self._budget, self._guard = cache, budget, threading.Lock()
        self._idle: list[_Copy] = []  # the least recently used first

    @contextmanager
    def lending(self, tag: str) -> Iterator[PlaceFolder]:
        """Yield a function that puts copies into an environment. If the block raises, none of them is used again."""
        lent: list[_Copy] = []

        def place(source: Path, target: Path) -> bool:
            lent.append(self._moved(source, tag, target) or self._new(source, tag, target))
            return True

        unchanged = []
        try:
            yield place
            unchanged = [copy for copy in lent if self._take_back(copy)]
        finally:
            self._budget.count_private(_size(unchanged) - _size(lent))
        self._keep(unchanged)

    def _moved(self, source: Path, tag: str, target: Path) -> _Copy | None:
        """Move an idle copy to `target`, if there is one and no file of it has been removed meanwhile."""
        with self._guard:
            if not (copy := next((each for each in self._idle if each.tag == tag and each.source == source), None)):
                return None
            self._idle.remove(copy)
        if copy.folders.are_unchanged(copy.path):
            with suppress(OSError):
                copy.path = copy.path.rename(target)
                return copy
        self._drop(copy)
        return None

    def _new(self, source: Path, tag: str, target: Path) -> _Copy:
        listing, folders = manifest.scan(source)
        listing.bytecode = {path: stamp for path, stamp in listing.bytecode.items() if path.endswith(f".{tag}.pyc")}
        files = {path: stamp for path, stamp in (listing.files | listing.bytecode).items() if path not in folders.times}
        size = sum(size + manifest.BLOCK // 2 for size, _, _ in files.values())
        old, new = long_path(source) + os.sep, long_path(target) + os.sep
        with self._budget.room(size):
            for path in sorted({"", *folders.times, *(path.rpartition("/")[0] for path in listing.bytecode)}):
                os.mkdir(new + native(path))
            for path, (_, time, mode) in files.items():
                self._cache.cancel.check()
                shutil.copyfile(old + native(path), copied := new + native(path))
                os.utime(copied, ns=(time, time))  # by which bytecode is matched to its source
                if mode & 0o100:
                    os.chmod(copied, 0o755)
        self._budget.count_private(size)
        return _Copy(source, tag, target, listing, folders, size)

    def _take_back(self, copy: _Copy) -> bool:
        """Move a copy out of its environment if it is unchanged, less any bytecode that a trial wrote into it."""
        with suppress(OSError):
            if not copy.path.is_symlink() and (folders := manifest.compare(copy.path, copy.listing)) is not None:
                copy.path = copy.path.rename(self._cache.own_folder() / os.urandom(6).hex())
                copy.folders = folders
                folders.times[""] = copy.path.stat().st_mtime_ns
                return True
        return False

    def _keep(self, copies: list[_Copy]) -> None:
        """Make these idle, and drop the oldest others if all would take too much room."""
        dropped = []
        with self._guard:
            while self._idle and _size(self._idle) + _size(copies) > self._cache.budget // _SHARE_OF_BUDGET:
                dropped.append(self._idle.pop(0))
            self._idle += copies
        for copy in dropped:
            self._drop(copy)

    def _drop(self, copy: _Copy) -> None:
        remove(copy.path)
        self._budget.count_private(-copy.size)


def _size(copies: list[_Copy]) -> int:
    return sum(copy.size for copy in copies)
