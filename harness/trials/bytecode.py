"""Bytecode for the modules that a trial imported, made once and shared by all environments with those wheels.

A trial cannot write its own into the store, and what it wrote could not be trusted. So a second trial compiles the
store's sources, with none of the caller's variables, and nothing of the script or its packages runs in it. What a repro
imported is compiled just before its next trial, on that release or another: no sooner, since there may be none, and no
later, since a script that starts several processes would compile each module in every one of them.
"""

import filecmp
import os
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from harness.environments.cache import Cache
from harness.environments.manifest import BLOCK, is_trusted, long_path, mark_as_trusted, native
from harness.environments.store import similar_wheels
from harness.environments.venv import Environment, bytecode_tag, link_file
from harness.files import digest
from harness.platforms.base import Limits, Platform, Trial
from harness.platforms.stage import INSIDE

_BATCH = 200  # modules to a trial, so that two cells which need the same ones share the work
_SIMILAR = 6  # releases to look in for equal sources; the newest have only been fetched, and have no bytecode yet
_compiling: dict[tuple[str, int], threading.Event] = {}  # by `_Module.identity`; set when that work has ended


class _Module(msgspec.Struct, frozen=True):
    """A module of an unpacked wheel. There are thousands, so its paths are plain strings."""

    wheel: Path
    site: str  # the wheel's folder for site-packages, with a separator at its end
    source: str  # relative to site-packages
    bytecode: str

    @property
    def stored(self) -> str:
        return self.site + self.bytecode

    @property
    def refusal(self) -> str:
        """Return the path of the empty file which says that the module must not have bytecode."""
        return self.stored.removesuffix("pyc") + "never"

    def identity(self) -> tuple[str, int]:
        """Return what the module shares with an equal one in another release. Its time stands for its content."""
        return self.bytecode, os.stat(self.site + self.source).st_mtime_ns

    def is_decided(self) -> bool:
        """Return whether the store has the module's bytecode or its refusal."""
        return os.path.exists(self.stored) or os.path.exists(self.refusal)


class SharedBytecode:
    """Gives each trial bytecode for what earlier trials of its kind, such as a repro's, imported."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._provided: set[tuple[Path, str]] = set()

    def provide(self, kind: str, environment: Environment, platform: Platform) -> None:
        """Give the environment the bytecode that its next trial of this kind is expected to need."""
        if kind and environment.wheels and (environment.root, kind) not in self._provided:
            self._provided.add((environment.root, kind))
            _share(sorted(self._imports(kind)), environment, platform, self._cache)

    def note(self, kind: str, environment: Environment, compiled: Sequence[str]) -> None:
        """Remember the modules that a trial of this kind had to compile for itself."""
        if kind and environment.wheels and compiled:
            self._provided.discard((environment.root, kind))
            if not (known := self._imports(kind)).issuperset(compiled):  # only a hint, so a race may lose some
                self._cache.save(_imports_name(kind), sorted(known.union(compiled)))

    def _imports(self, kind: str) -> set[str]:
        return self._cache.load(_imports_name(kind), set[str]) or set()


def _share(modules: Iterable[str], environment: Environment, platform: Platform, cache: Cache) -> None:
    """Give the store and the environment bytecode for these modules, which are paths within site-packages."""
    site = long_path(environment.site_packages) + os.sep
    mounted = tuple(f"{environment.root / path}{os.sep}".removeprefix(site) for path, _ in environment.mounts)
    lacking = _without_bytecode(modules, environment, mounted)
    if missing := [module for module in lacking if not module.is_decided()]:
        _compile_once(missing, environment, platform, cache)
    for module in lacking:
        if not module.source.startswith(mounted) and os.path.exists(module.stored):
            with suppress(OSError):  # a trial that can write there may have left anything
                os.makedirs(os.path.dirname(site + module.bytecode), exist_ok=True)
                link_file(module.stored, site + module.bytecode, copy=not platform.isolated)


def _imports_name(kind: str) -> str:
    return f"imports/{digest(kind)}.json"


def _without_bytecode(modules: Iterable[str], environment: Environment, mounted: tuple[str, ...]) -> list[_Module]:
    """Return those of the modules that the environment has no trusted bytecode for, each in the wheel that gave it."""
    own, ending = long_path(environment.site_packages) + os.sep, f".{bytecode_tag(environment.python)}.pyc"
    owners: dict[str, list[tuple[Path, str]]] = {}
    for wheel in environment.wheels if modules else ():
        site = long_path(wheel / "site") + os.sep
        for top in os.listdir(site):
            owners.setdefault(top, []).append((wheel, site))
    listings: dict[str, set[str]] = {}

    def has(folder: str, name: str) -> bool:
        if folder not in listings:
            listings[folder] = set()
            with suppress(OSError):
                listings[folder] = set(os.listdir(folder))
        return name in listings[folder]

    lacking = []
    for module in modules:
        source = native(module)
        folder, separator, name = source.rpartition(os.sep)
        pycache, compiled = f"{folder}{separator}__pycache__", name.removesuffix(".py") + ending
        for wheel, site in owners.get(module.partition("/")[0], ()) if ".." not in module else ():
            # Bytecode that only the environment has is a trial's own, and will be thrown away.
            if has(site + pycache, compiled) and (source.startswith(mounted) or has(own + pycache, compiled)):
                break
            if has(site + folder, name):
                lacking.append(_Module(wheel, site, source, f"{pycache}{os.sep}{compiled}"))
                break
    return lacking


def _link_from_similar(modules: Sequence[_Module]) -> list[_Module]:
    """Link the bytecode of equal sources in other releases of each package. Returns the modules that are left."""
    wheels = {module.wheel for module in modules}
    similar = {
        wheel: [long_path(each / "site") + os.sep for each in similar_wheels(wheel, _SIMILAR)] for wheel in wheels
    }
    return [module for module in modules if not any(_link_from(site, module) for site in similar[module.wheel])]


def _link_from(site: str, module: _Module) -> bool:
    """Link the module's bytecode from another wheel's folder, if that has the same source and trusted bytecode."""
    with suppress(OSError):
        compiled = os.stat(site + module.bytecode)
        ours, theirs = module.site + module.source, site + module.source
        if (
            is_trusted(compiled.st_size, compiled.st_mtime_ns)
            and os.stat(ours).st_mtime_ns == os.stat(theirs).st_mtime_ns
            and (os.path.samefile(ours, theirs) or filecmp.cmp(ours, theirs, shallow=False))
        ):
            os.makedirs(os.path.dirname(module.stored), exist_ok=True)
            os.link(site + module.bytecode, module.stored)
            return True
    return False


def _compile_once(modules: Sequence[_Module], environment: Environment, platform: Platform, cache: Cache) -> None:
    """Give each module bytecode or a refusal. If another thread is compiling an equal one, wait and link that."""
    while modules:
        left, others = [], set()
        for start in range(0, len(modules), _BATCH):
            done = threading.Event()
            claimed = {}
            try:
                for module in modules[start : start + _BATCH]:
                    if (claim := _compiling.setdefault(identity := module.identity(), done)) is done:
                        claimed[identity] = module
                    else:
                        left.append(module)
                        others.add(claim)
                if batch := _link_from_similar([module for module in claimed.values() if not module.is_decided()]):
                    _compile(batch, environment, platform, cache)
            finally:
                for identity in claimed:
                    del _compiling[identity]
                done.set()
        for other in others:
            other.wait()
        modules = left


def _compile(modules: Sequence[_Module], environment: Environment, platform: Platform, cache: Cache) -> None:
    """Compile the modules in one trial, and put each one's bytecode or refusal into the store."""
    with cache.scratch() as folder:
        (folder / "modules.txt").write_bytes(os.fsencode("\n".join(module.source for module in modules)))
        for number, module in enumerate(modules):
            link_file(module.site + module.source, f"{folder}{os.sep}{number}.py", copy=False)
        script, bare = (
            (INSIDE / "compile_modules.py").read_text("utf-8"),
            msgspec.structs.replace(environment, mounts=()),
        )
        limits = Limits(timeout=600)
        trial = Trial(
            bare, ("compile_modules.py",), script, limits=limits, folder=folder, site=False, cancel=cache.cancel
        )
        if platform.run(trial).exit != 0:
            return
        added: Counter[Path] = Counter()
        for number, module in enumerate(modules):
            made = folder / f"{number}.pyc"
            target = module.stored if made.exists() else module.refusal
            made.touch()
            mark_as_trusted(made)
            added[module.wheel] += made.stat().st_size + BLOCK // 2
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.replace(made, target)
        for wheel, size in added.items():
            cache.count(wheel, size)
