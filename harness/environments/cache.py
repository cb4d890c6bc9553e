"""The cache folder: its entries, and the locks and leases by which processes share it."""

import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec
import platformdirs

from harness import files
from harness.cancel import CancelToken
from harness.errors import InputError
from harness.spec import values

if TYPE_CHECKING:
    from filelock import BaseFileLock

T = TypeVar("T")
SIZE, NEEDS = ".size", ".needs"  # in each entry: its bytes, as a line for each addition; and the entries that it links
FOLDER_SIZE = 4096


def stated_size(entry: Path) -> int:
    return sum(map(int, (entry / SIZE).read_bytes().split()))


def disk_use(folder: Path) -> int:
    """Bytes under a folder that may be changing."""
    total = 0
    for parent, _, names in os.walk(folder):
        total += FOLDER_SIZE
        for name in names:
            with suppress(OSError):
                stat = os.lstat(os.path.join(parent, name))
                total += stat.st_size if os.name == "nt" else getattr(stat, "st_blocks", 0) * 512
    return total


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # a script or an archive left folders that cannot be entered
        for parent, folders, _ in os.walk(folder):
            for name in folders:
                if not os.path.islink(inner := os.path.join(parent, name)):
                    with suppress(OSError):
                        os.chmod(inner, 0o700)
        shutil.rmtree(folder, ignore_errors=True)


class Cache:
    """Safe to share between threads and processes, any of which may be killed at any moment."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = (
            root or Path(os.environ.get("REPRO_CACHE_DIR") or platformdirs.user_cache_dir("repro-harness"))
        ).resolve()
        try:
            self.budget = values.size(os.environ.get("REPRO_CACHE_BUDGET") or "20GB")
        except ValueError as error:
            raise InputError(f"REPRO_CACHE_BUDGET: {error}") from None
        self._own: tuple[Path, BaseFileLock] | None = None
        self._starting = threading.Lock()
        self.cancel = CancelToken()  # of the command that opened it; waits and downloads end when it is cancelled
        self.grown = 0  # bytes that this process has added

    def load(self, name: str, kind: type[T]) -> T | None:
        """A small value stored by `save`; None if it is absent or damaged."""
        try:
            return msgspec.json.decode((self.root / name).read_bytes(), type=kind)
        except (OSError, msgspec.DecodeError):
            return None

    def save(self, name: str, value: object) -> None:
        files.write_atomically(self.root / name, msgspec.json.encode(value))

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        lock = self._lock(self.root / "mutexes" / files.digest(name))
        while not _acquire(lock, wait=0.5):
            self.cancel.check()
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A new folder on the cache's disk. If this process is killed, a later one removes it."""
        folder = self.own_folder() / os.urandom(4).hex()
        folder.mkdir()
        try:
            yield folder
        finally:
            remove(folder)

    def entry(self, name: str, make: Callable[[Path], object], *, needs: Sequence[str] = ()) -> Path:
        """The folder `kind/id`, which appears whole or not at all. Hold it with `using` first.

        `needs` are the entries that it has hardlinks to: their files are counted there, and it is evicted with them.
        With those, `make` calls `count` for what is the entry's own, which spares a second walk over all the links.
        """
        path = self.root / name
        if not path.is_dir():
            with self.locked(name):
                if not path.is_dir():
                    with self.scratch() as scratch:
                        (new := scratch / "new").mkdir()
                        make(new)
                        if needs:
                            (new / NEEDS).write_text("\n".join(needs))
                        else:
                            self.count(new, disk_use(new))
                        path.parent.mkdir(exist_ok=True)
                        new.rename(path)
        return path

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
        """What any process is using. It cannot grow while the lock "eviction" is held."""
        names: set[str] = set()
        for lease in (self.root / "running").glob("*/*.lease"):
            with suppress(OSError):
                names.update(lease.read_text().split("\n"))
        return names

    def in_use_elsewhere(self) -> bool:
        return any(folder != self.own_folder() for folder in (self.root / "running").glob("*/"))

    def own_folder(self) -> Path:
        """This process's scratch folders and leases. Its lock tells others that we are alive."""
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

    def _dead(self) -> list[Path]:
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


def _acquire(lock: "BaseFileLock", wait: float) -> bool:
    try:
        lock.acquire(timeout=wait, poll_interval=0.005)
    except TimeoutError:
        return False
    return True
