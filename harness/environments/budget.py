"""Keeps the cache within its budget, by evicting what was least recently used."""

import logging
import os
import re
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

import msgspec

from harness.environments.cache import SIZE, Cache, disk_use, entry_size
from harness.environments.manifest import MANIFEST
from harness.files import digest

log = logging.getLogger(__name__)

EVICTABLE = ("environments", "wheels", "files", "prepared", "logs")
# These count too, but go only when asked: they are small or slow to make again, and offline runs need them.
KEPT = ("tools", "pythons", "pages", "metadata", "locks", "imports", "upgrades", "crossings", "mining", "hashes")
_LOG = re.compile(r".+-[0-9a-f]{20}\.log")
_SPARE_DISK = 10**9
_SURVEYS = 100  # other processes add to the cache too, so look again whenever we have added this part of the budget


class Entry(msgspec.Struct, frozen=True, order=True):
    """Something that can be evicted. Entries sort by when they were last used."""

    used: float
    size: int
    name: str  # kind/id


def choose(entries: Sequence[Entry], excess: int, held: Collection[str]) -> list[Entry]:
    """Return the least recently used entries that free `excess` bytes, as far as those that are not held can."""
    chosen = []
    for entry in sorted(entries):
        if excess <= 0:
            break
        if entry.name not in held:
            chosen.append(entry)
            excess -= entry.size
    return chosen


def readable(size: float) -> str:
    """Return a number of bytes in kB, MB or GB."""
    unit, scale = next((each for each in (("GB", 1e9), ("MB", 1e6)) if size >= each[1]), ("kB", 1e3))
    return f"{size / scale:.1f} {unit}"


class Budget:
    """Measures the cache, and evicts from it."""

    def __init__(self, cache: Cache) -> None:
        self._cache, self._guard = cache, threading.Lock()
        self._reserved = 0
        self._private = 0  # bytes of this process's copies, which are in no entry
        self._look_at = 0  # the growth and reservations of this process at which the cache is next surveyed
        self._warned = False

    def entries(self) -> list[Entry]:
        """List what can be evicted. It is only what the harness made, since the folder may hold other things too."""
        found = []
        for kind in EVICTABLE:
            for path in (self._cache.root / kind).glob("*"):
                with suppress(OSError):
                    stat, name = path.stat(), f"{kind}/{path.name}"
                    if _LOG.fullmatch(path.name):
                        found.append(Entry(stat.st_mtime, stat.st_size, name))
                    elif (path / SIZE).exists() or (path / MANIFEST).exists():
                        found.append(Entry(stat.st_mtime, entry_size(path), name))
        return found

    def kept(self) -> dict[str, int]:
        """Return the bytes of each kind that is evicted only on request."""
        return {kind: disk_use(self._cache.root / kind) for kind in KEPT}

    @contextmanager
    def room(self, size: int) -> Iterator[None]:
        """Evict for what is about to be written."""
        with self._guard:
            self._reserved += size
        try:
            self.keep()
            yield
        finally:
            with self._guard:
                self._reserved -= size

    def count_private(self, size: int) -> None:
        """Note bytes that this process has added to its own folder, or with a negative size, removed from it."""
        with self._guard:
            self._private += size

    def keep(self) -> None:
        """Evict if the cache has outgrown the budget or the disk. It is quick unless that may be so."""
        cache = self._cache
        with self._guard:  # held while deleting, so that no other thread counts on space that is not yet free
            grown = cache.grown + self._private
            if grown + self._reserved <= self._look_at:
                return
            with self._evicting() as (entries, evicted):
                total = sum(entry.size for entry in entries) + self._kept_lately() + self._private
                limit = min(cache.budget, total + shutil.disk_usage(cache.root).free - _SPARE_DISK)
                evicted += choose(entries, total + self._reserved - limit, cache.leased())
            total -= sum(entry.size for entry in evicted)
            self._look_at = grown + min(limit - total, cache.budget // _SURVEYS)
            if total > cache.budget and not self._warned:
                self._warned = True
                log.warning(
                    "what is in use takes %s, more than the cache's budget of %s; raise REPRO_CACHE_BUDGET",
                    *map(readable, (total, cache.budget)),
                )

    def shrink(self, size: int, *, kept_too: bool = False, dry_run: bool = False) -> dict[str, int]:
        """Evict until the cache takes no more than `size`, if that can be. Returns the bytes freed, by kind."""
        cache, kept = self._cache, self.kept()
        freed: dict[str, int] = defaultdict(int)
        with self._evicting() as (entries, evicted):
            chosen = choose(entries, sum(entry.size for entry in entries) + sum(kept.values()) - size, cache.leased())
            if kept_too and not cache.in_use_elsewhere():
                chosen += [Entry(0, used, kind) for kind, used in kept.items() if used]
            evicted += () if dry_run else chosen
        for entry in chosen:
            freed[entry.name.partition("/")[0]] += entry.size
        return dict(freed)

    @contextmanager
    def _evicting(self) -> Iterator[tuple[list[Entry], list[Entry]]]:
        """Yield all entries, and a list for those to evict. They vanish at once, and are deleted outside the lock."""
        evicted: list[Entry] = []
        with self._cache.scratch() as trash, self._cache.locked("eviction"):
            yield self.entries(), evicted
            for number, entry in enumerate(evicted):
                with suppress(FileNotFoundError, PermissionError):  # Windows cannot move what is open
                    (self._cache.root / entry.name).rename(trash / str(number))

    def _kept_lately(self) -> int:
        """Return the bytes of what is kept, measured hourly or on a change, since that takes longer than a cell."""
        tools = self._cache.root / "tools"
        state = digest(int(time.time() / 3600), {str(path): os.lstat(path).st_mtime for path in tools.glob("*")})
        measured, size = self._cache.load("kept.json", tuple[str, int]) or ("", 0)
        if measured != state:
            size = sum(self.kept().values())
            self._cache.save("kept.json", (state, size))
        return size
