"""The way in to this package: resolve a request, build a lock."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from harness.environments.budget import Budget
from harness.environments.cache import Cache, Checked
from harness.environments.copies import Copies
from harness.environments.index import Index
from harness.environments.lock import Lock, Pin
from harness.environments.resolver import Resolver
from harness.environments.settings import Settings, load_settings
from harness.environments.store import Build, Store
from harness.environments.target import HOST_OS, Interpreter
from harness.environments.venv import Environment, bytecode_tag, install
from harness.errors import HarnessError
from harness.files import digest
from harness.spec.matrix import Package

_WORTH_MOUNTING = 16  # files; fewer are linked and removed again in less time than a cell's trials take to mount them
_MAX_MOUNTS = 200  # each mount makes the next one slower


class VenvMaker(Protocol):
    """The part of a platform that building an environment needs."""

    @property
    def isolated(self) -> bool: ...

    def create_venv(self, python: Interpreter, root: Path) -> None: ...


class Environments:
    """Resolves requests into locks, and builds environments from locks."""

    def __init__(
        self, cache: Cache, packages: Mapping[str, Package], build: Build, settings: Settings | None = None
    ) -> None:
        self.cache, self.packages = cache, packages
        self.index = Index(settings or load_settings(), cache, packages)
        self.budget = Budget(cache)
        self.store = Store(cache, self.budget, self.index.http, build)
        self.resolver = Resolver(cache, self.index, self.store, packages)
        self.resolve, self.pinned = self.resolver.resolve, self.resolver.pinned
        self._copies = Copies(cache, self.budget)

    @contextmanager
    def build(self, lock: Lock, python: Interpreter, platform: VenvMaker, subject: str = "") -> Iterator[Environment]:
        """Yield an environment with exactly the lock's packages. Where two have the same file, `subject` keeps it.

        On leaving, this raises HarnessError if the cache lost any of their files meanwhile, since whatever the trials
        showed may then be for that reason.
        """
        pins = sorted(lock.pins, key=lambda pin: pin.name != subject)
        names = [self.store.name(pin.file, python) for pin in pins]
        wheels = tuple(self.cache.root / name for name in names)
        with self.cache.using(names), self.cache.scratch() as root:
            checked = self._unpacked(pins, names, python)
            self._create_venv(python, platform, root)
            if platform.isolated:
                mounts = _install_shared(root, python, wheels, checked)
                yield Environment(root, python, wheels, mounts=mounts)
                self._confirm_whole(root, names, checked)
            else:
                with self._copies.lending(bytecode_tag(python)) as place:
                    install(root, python, wheels, place, copy=True)
                    yield Environment(root, python, wheels)
                    self._confirm_whole(root, names, checked)
        with suppress(OSError):  # a result is worth more than a tidy cache
            self.budget.keep()

    def _unpacked(self, pins: Sequence[Pin], names: Sequence[str], python: Interpreter) -> list[Checked]:
        """Fetch the wheels that the store lacks or has damaged, and check that each is what its pin says."""
        checked = [self.cache.check(name) for name in names]
        if missing := [pin.file for pin, whole in zip(pins, checked, strict=True) if not whole]:
            with ThreadPoolExecutor(4) as pool:
                largest_first = sorted(missing, key=lambda file: -(file.size or 0))
                list(pool.map(lambda file: self.store.unpacked(file, python), largest_first))
        for pin in pins:
            self.store.require_as_pinned(pin, python)
        return [whole or self._whole(name) for name, whole in zip(names, checked, strict=True)]

    def _whole(self, name: str) -> Checked:
        if not (checked := self.cache.check(name)):
            raise _damaged_meanwhile(self.cache)
        return checked

    def _confirm_whole(self, root: Path, names: Sequence[str], before: Sequence[Checked]) -> None:
        """Raise HarnessError unless the wheels are still the whole ones that the environment was made from."""
        remade = any(self._whole(name).identity != each.identity for name, each in zip(names, before, strict=True))
        if remade or not root.is_dir():
            raise _damaged_meanwhile(self.cache)

    def _create_venv(self, python: Interpreter, platform: VenvMaker, root: Path) -> None:
        """Make an empty venv. For Windows that takes a process and up to seconds, so one is kept to be copied."""
        if python.target.os != "windows":
            platform.create_venv(python, root)
            return

        def make(folder: Path) -> None:
            (folder / "venv").mkdir()
            platform.create_venv(python, folder / "venv")

        name = f"environments/empty-{digest(python)}"
        with self.cache.using([name]):
            shutil.copytree(self.cache.entry(name, make) / "venv", root, dirs_exist_ok=True)


def _install_shared(
    root: Path, python: Interpreter, wheels: Sequence[Path], checked: Sequence[Checked]
) -> tuple[tuple[str, Path], ...]:
    """Link the wheels' small folders, and return the large ones as mounts. Windows cannot mount within a mount."""
    mounts: list[tuple[str, Path]] = []

    def place(source: Path, target: Path) -> bool:
        if HOST_OS == "windows" or len(mounts) >= _MAX_MOUNTS or source.suffix == ".dist-info":
            return False
        text = str(source)
        wheel, whole = next(each for each in by_prefix if text.startswith(each[0]))
        if whole.folders.file_counts.get(text.removeprefix(wheel), 0) < _WORTH_MOUNTING:
            return False
        target.mkdir()
        mounts.append((str(target).removeprefix(f"{root}/"), source))
        return True

    by_prefix = [(f"{wheel}/", whole) for wheel, whole in zip(wheels, checked, strict=True)]
    install(root, python, wheels, place, copy=False)
    return tuple(mounts)


def _damaged_meanwhile(cache: Cache) -> HarnessError:
    return HarnessError(f"files of the cache {cache.root} were changed while they were in use; run again to mend it")
