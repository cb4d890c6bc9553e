"""The cache folder: its entries, and the locks and leases by which processes share it."""

import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from harness import files
from harness.cancel import CancelToken
from harness.environments import manifest
from harness.errors import InputError
from harness.spec import values

if TYPE_CHECKING:
    from filelock import BaseFileLock

T = TypeVar("T")
SIZE = ".size"  # in each entry: its bytes, as a line for each addition
_FULL_CHECK_SECONDS = 120  # for how long after a check of all its files an entry is checked by its folders alone
_SHORT_SCRATCH = re.compile(r"repro-[0-9a-f]{8}")


class Checked(msgspec.Struct, frozen=True):
    """An entry that was found to be whole."""

    identity: tuple[int, int]  # of its manifest; an entry that was made again has another
    folders: manifest.Folders
    when: float


def entry_size(entry: Path) -> int:
    """Return an entry's bytes as they were counted, or measure them if that note is lost."""
    with suppress(OSError, ValueError):
        if size := sum(map(int, (entry / SIZE).read_bytes().split())):
            return size
    return disk_use(entry)


def disk_use(folder: Path) -> int:
    """Return the bytes under a folder, which may be changing."""
    total = 0
    for parent, _, names in os.walk(manifest.long_path(folder)):
        total += manifest.BLOCK
        for name in names:
            with suppress(OSError):
                stat = os.lstat(os.path.join(parent, name))
                total += stat.st_size if os.name == "nt" else getattr(stat, "st_blocks", 0) * 512
    return total


def remove(folder: Path) -> None:
    """Delete a folder as far as that can be done."""
    shutil.rmtree(manifest.long_path(folder), ignore_errors=True)
    if folder.exists():  # a script or an archive left folders that cannot be entered
        for parent, folders, _ in os.walk(folder):
            for name in folders:
                if not os.path.islink(inner := os.path.join(parent, name)):
                    with suppress(OSError):
                        os.chmod(inner, 0o700)
        shutil.rmtree(manifest.long_path(folder), ignore_errors=True)


class Cache:
    """The cache folder. Threads and processes may share it, and any of them may be killed at any moment."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root.resolve() if root else files.cache_root()
        try:
            self.budget = values.size(os.environ.get("REPRO_CACHE_BUDGET") or "20GB")
        except ValueError as error:
            raise InputError(f"REPRO_CACHE_BUDGET: {error}") from None
        self._own: tuple[Path, BaseFileLock] | None = None
        self._starting = threading.Lock()
        self._idle_locks: dict[str, list[BaseFileLock]] = {}  # making one takes longer than taking it
        self._checked: dict[str, Checked] = {}
        self.cancel = CancelToken()  # of the command that opened it; waits and downloads end when it is cancelled
        self.grown = 0  # bytes that this process has added

    def load(self, name: str, kind: type[T]) -> T | None:
        """Return a small value that `save` stored, or None if it is absent or damaged."""
        try:
            return msgspec.json.decode((self.root / name).read_bytes(), type=kind)
        except (OSError, msgspec.DecodeError):
            return None

    def save(self, name: str, value: object) -> None:
        """Store a small value as JSON, whole or not at all."""
        files.write_atomically(self.root / name, msgspec.json.encode(value))

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Hold the lock of this name against all other threads and processes."""
        idle = self._idle_locks.setdefault(name, [])
        try:
            lock = idle.pop()
        except IndexError:
            lock = self._lock(self.root / "mutexes" / files.digest(name))
        while not _acquire(lock, wait=0.5):
            self.cancel.check()
        try:
            yield
        finally:
            lock.release()
            idle.append(lock)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Yield a new folder on the cache's disk. If this process is killed, a later one removes it."""
        folder = self.own_folder() / os.urandom(4).hex()
        folder.mkdir()
        try:
            yield folder
        finally:
            remove(folder)

    @contextmanager
    def short_scratch(self) -> Iterator[Path]:
        """Yield a new private folder with a short path, outside the cache. A socket's path may have only 104 bytes."""
        import tempfile

        parent = "/tmp" if os.name != "nt" and os.access("/tmp", os.W_OK) else tempfile.gettempdir()
        folder = Path(parent, f"repro-{os.urandom(4).hex()}").resolve()
        note = self.own_folder() / f"{folder.name}.outside"
        folder.mkdir(0o700)
        try:
            note.write_bytes(os.fsencode(folder))
            yield folder
        finally:
            remove(folder)
            note.unlink(missing_ok=True)

    def entry(self, name: str, make: Callable[[Path], object]) -> Path:
        """Return the folder `kind/id`, which `make` fills if it is absent or damaged. Hold it with `using` first.

        It appears whole or not at all, and nothing may write to it afterwards.
        """
        path = self.root / name
        if not self.check(name):
            with self.locked(name):
                if not self.check(name):
                    with self.scratch() as scratch:
                        (new := scratch / "new").mkdir()
                        make(new)
                        folders, size = manifest.write(new)
                        self.count(new, size)
                        path.parent.mkdir(exist_ok=True)
                        with suppress(FileNotFoundError):
                            path.rename(scratch / "damaged")
                        new.rename(path)
                        self._note_checked(name, _identity(path), folders)
        return path

    def check(self, name: str) -> Checked | None:
        """Compare an entry with its manifest, and return None if it is absent or damaged.

        Wheels and tools have many files and are used by many cells, so for a while after this process has compared
        them all, it is enough that no folder has changed.
        """
        path, known = self.root / name, self._checked.get(name)
        try:
            identity = _identity(path)
        except OSError:
            return None
        recent = known and known.identity == identity and time.monotonic() - known.when < _FULL_CHECK_SECONDS
        is_software = name.startswith(("wheels/", "tools/"))
        if known and recent and is_software and known.folders.are_unchanged(path):
            return known
        folders = manifest.verify(path, bytecode_is_data=not is_software)
        return None if folders is None else self._note_checked(name, identity, folders)

    def count(self, entry: Path, size: int) -> None:
        """Note bytes that were added to an entry."""
        with (entry / SIZE).open("ab") as file:
            file.write(b"\n%d" % size)
        self.grown += size

    def hold(self, name: str) -> None:
        """Keep an entry from eviction for as long as this process lives."""
        self._lease([name])

    @contextmanager
    def using(self, names: Iterable[str]) -> Iterator[None]:
        """Keep these entries from eviction, and afterwards count them as just used, the first as the oldest."""
        names = list(names)
        lease = self._lease(names)
        try:
            yield
        finally:
            for name in names:
                with suppress(OSError):
                    os.utime(self.root / name)
            lease.unlink(missing_ok=True)

    def leased(self) -> set[str]:
        """Return the entries that any process is using. The set cannot grow while the lock "eviction" is held."""
        names: set[str] = set()
        for lease in (self.root / "running").glob("*/*.lease"):
            with suppress(OSError):
                names.update(lease.read_text().split("\n"))
        return names

    def in_use_elsewhere(self) -> bool:
        return any(folder != self.own_folder() for folder in (self.root / "running").glob("*/"))

    def own_folder(self) -> Path:
        """Return the folder of this process's scratch folders and leases. Its lock tells others that we are alive."""
        with self._starting:
            if not self._own:
                folder = self.root / "running" / os.urandom(6).hex()
                with self.locked("eviction"):
                    dead = self._dead()
                    lock = self._lock(folder.with_suffix(".lock"))
                    lock.acquire()
                    folder.mkdir()
                self._own = folder, lock
                for other in dead:
                    _remove_short_scratch(other)
                    remove(other)
                    other.with_suffix(".lock").unlink(missing_ok=True)
            return self._own[0]

    def close(self) -> None:
        if self._own:
            (folder, lock), self._own = self._own, None
            remove(folder)
            lock.release()
            with suppress(OSError):
                folder.with_suffix(".lock").unlink()

    def _note_checked(self, name: str, identity: tuple[int, int], folders: manifest.Folders) -> Checked:
        checked = self._checked[name] = Checked(identity, folders, time.monotonic())
        for other, known in self._checked.copy().items():
            if checked.when - known.when > _FULL_CHECK_SECONDS:
                self._checked.pop(other, None)
        return checked

    def _dead(self) -> list[Path]:
        """Return the own folders of processes that have ended without removing them."""
        dead = []
        for folder in (self.root / "running").glob("*/"):
            lock = self._lock(folder.with_suffix(".lock"))
            if _acquire(lock, wait=0):
                lock.release()
                dead.append(folder)
        return dead

    def _lease(self, names: Iterable[str]) -> Path:
        lease = self.own_folder() / f"{os.urandom(4).hex()}.lease"
        with self.locked("eviction"):
            lease.write_text("\n".join(names))
        return lease

    @staticmethod
    def _lock(path: Path) -> "BaseFileLock":
        from filelock import FileLock  # slow to import, and a run from stored results takes no lock

        return FileLock(path, thread_local=False)


def _identity(entry: Path) -> tuple[int, int]:
    stat = os.stat(entry / manifest.MANIFEST)
    return stat.st_ino, stat.st_mtime_ns


def _remove_short_scratch(owner: Path) -> None:
    """Remove the folders that a killed process had outside the cache."""
    for note in owner.glob("*.outside"):
        with suppress(OSError):
            if _SHORT_SCRATCH.fullmatch((folder := Path(os.fsdecode(note.read_bytes()))).name):
                remove(folder)


def _acquire(lock: "BaseFileLock", wait: float) -> bool:
    try:
        lock.acquire(timeout=wait, poll_interval=0.005)
    except TimeoutError:
        return False
    return True
