"""Private copies of the store's folders, for platforms on which a trial can write to its environment."""

import os
import shutil
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from harness.environments import manifest
from harness.environments.cache import Cache, remove
from harness.environments.manifest import Listing, long_path, native

_SHARE_OF_BUDGET = 4  # idle copies may take this part of the cache's budget


class Copy(msgspec.Struct):
    source: Path
    tag: str  # of the Python whose bytecode it has
    path: Path
    listing: Listing
    size: int


class Copies:
    """Lends each copy to one environment at a time, and again to the next if the trials left it as it was.

    The steps of a search differ in few packages, so most of an environment is then moved into place and not copied.
    """

    def __init__(self, cache: Cache) -> None:
        self._cache, self._guard = cache, threading.Lock()
        self._idle: list[Copy] = []  # the least recently used first

    def lend(self, source: Path, tag: str, target: Path) -> Copy:
        """Put a copy of the folder `source` at `target`."""
        with self._guard:
            copy = next((each for each in self._idle if each.tag == tag and each.source == source), None)
            self._idle = [each for each in self._idle if each is not copy]
        if copy:
            with suppress(OSError):
                copy.path = copy.path.rename(target)
                return copy
        return _copy(source, tag, target)

    def take_back(self, copies: list[Copy]) -> None:
        """Keep those that are unchanged, less any bytecode that a trial wrote into them."""
        unchanged, dropped = [], []
        for copy in copies:
            with suppress(OSError):
                if not copy.path.is_symlink() and manifest.compare(copy.path, copy.listing) is not None:
                    copy.path = copy.path.rename(self._cache.own_folder() / os.urandom(6).hex())
                    unchanged.append(copy)
        with self._guard:
            size = sum(copy.size for copy in (*self._idle, *unchanged))
            while self._idle and size > self._cache.budget // _SHARE_OF_BUDGET:
                dropped.append(self._idle.pop(0))
                size -= dropped[-1].size
            self._idle += unchanged
        for copy in dropped:
            remove(copy.path)


def _copy(source: Path, tag: str, target: Path) -> Copy:
    listing, folders = manifest.scan(source)
    listing.bytecode = {path: stamp for path, stamp in listing.bytecode.items() if path.endswith(f".{tag}.pyc")}
    files = {path: stamp for path, stamp in (listing.files | listing.bytecode).items() if path not in folders.times}
    old, new = long_path(source) + os.sep, long_path(target) + os.sep
    for path in sorted({"", *folders.times, *(path.rpartition("/")[0] for path in listing.bytecode)}):
        os.mkdir(new + native(path))
    for path, (_, time, mode) in files.items():
        shutil.copyfile(old + native(path), copied := new + native(path))
        os.utime(copied, ns=(time, time))  # by which bytecode is matched to its source
        if mode & 0o100:
            os.chmod(copied, 0o755)
    return Copy(source, tag, target, listing, sum(size + manifest.BLOCK // 2 for size, _, _ in files.values()))
