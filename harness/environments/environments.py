"""The way in to this package: resolve a request, build a lock."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Protocol

from harness.environments.budget import Budget
from harness.environments.cache import Cache, disk_use, stated_size
from harness.environments.index import Index
from harness.environments.lock import Lock
from harness.environments.resolver import Resolver
from harness.environments.settings import Settings, load_settings
from harness.environments.store import Build, Store
from harness.environments.target import Interpreter
from harness.environments.venv import OWN_MODULES, Environment, fill
from harness.files import digest, sha256
from harness.spec.matrix import Package


class VenvMaker(Protocol):
    @property
    def isolated(self) -> bool: ...

    def create_venv(self, python: Interpreter, root: Path) -> None: ...


@cache
def _own_modules() -> list[str]:
    return [sha256(path) for path in OWN_MODULES.values()]


class Environments:
    def __init__(
        self, cache: Cache, packages: Mapping[str, Package], build: Build, settings: Settings | None = None
    ) -> None:
        self.cache, self.packages = cache, packages
        self.index = Index(settings or load_settings(), cache, packages)
        self.budget = Budget(cache)
        self.store = Store(cache, self.budget, self.index.http, build)
        self.resolver = Resolver(cache, self.index, self.store, packages)
        self.resolve, self.pinned = self.resolver.resolve, self.resolver.pinned

    @contextmanager
    def build(self, lock: Lock, python: Interpreter, platform: VenvMaker) -> Iterator[Environment]:
        """An isolated platform cannot write to an environment, so all share one. Any other gets its own copy."""
        names = [self.store.name(pin.file, python) for pin in lock.pins]
        wheels = tuple(self.cache.root / name for name in names)

        def make(root: Path) -> None:
            platform.create_venv(python, root)
            bare = disk_use(root)  # before it has links, whose files the store counts
            self.cache.count(root, bare + fill(root, python, wheels, copy=False))

        name = f"environments/{digest(names, python, _own_modules())}"
        with self.cache.using([name, *names]):
            missing = [pin.file for pin, path in zip(lock.pins, wheels, strict=True) if not path.is_dir()]
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(lambda file: self.store.unpacked(file, python), missing))
            if platform.isolated:
                yield Environment(self.cache.entry(name, make, needs=names), python, wheels)
            else:
                with self.budget.room(sum(map(stated_size, wheels))), self.cache.scratch() as root:
                    platform.create_venv(python, root)
                    fill(root, python, wheels, copy=True)
                    yield Environment(root, python, wheels)
        with suppress(OSError):  # a result is worth more than a tidy cache
            self.budget.keep()
