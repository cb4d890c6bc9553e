"""Bytecode for the modules that a trial imported, made once and shared by all environments with those wheels.

A trial cannot write its own, and what it wrote could not be trusted. So a second trial compiles them, in which
nothing of the script or its packages runs. What a repro imported on one release is compiled ahead on the next,
since a script that starts several processes would otherwise compile each module in every one of them.
"""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from harness.environments.cache import Cache
from harness.environments.venv import Environment, link_file
from harness.files import digest
from harness.platforms.base import Limits, Platform, Trial
from harness.platforms.stage import INSIDE

_HALF_A_BLOCK = 2048


def note_imports(repro: str, modules: Iterable[str], cache: Cache) -> None:
    """Only a hint, so two cells that note at once may lose some of each other's."""
    cache.save(_imports(repro), sorted({*modules, *(cache.load(_imports(repro), list[str]) or ())}))


def compile_ahead(repro: str, environment: Environment, platform: Platform, cache: Cache) -> None:
    site, tag = environment.site_packages, _tag(environment)
    modules = []
    for module in cache.load(_imports(repro), list[str]) or ():
        folder, _, name = module.rpartition("/")  # thousands of them, so without pathlib
        if not os.path.exists(f"{site}/{folder}/__pycache__/{name[:-3]}.{tag}.pyc"):
            modules.append(module)
    if modules:
        share_bytecode(modules, environment, platform, cache)


def _imports(repro: str) -> str:
    return f"imports/{digest(repro)}.json"


def _tag(environment: Environment) -> str:
    return f"cpython-{environment.python.minor.replace('.', '')}"


def share_bytecode(modules: Iterable[str], environment: Environment, platform: Platform, cache: Cache) -> None:
    tag = _tag(environment)
    owners: dict[str, list[Path]] = {}
    for wheel in environment.wheels:
        for top in os.listdir(wheel / "site"):
            owners.setdefault(top, []).append(wheel / "site")
    wanted: list[tuple[str, Path, Path]] = []  # the module, its bytecode in the store, and in the environment
    for module in modules:
        path = PurePosixPath(module)
        site = next((each for each in owners.get(path.parts[0], ()) if (each / module).is_file()), None)
        if site and ".." not in path.parts:
            bytecode = path.parent / "__pycache__" / f"{path.stem}.{tag}.pyc"
            if not (site / bytecode).with_suffix(".never").exists():
                wanted.append((module, site / bytecode, environment.site_packages / bytecode))
    if missing := [(module, stored) for module, stored, _ in wanted if not stored.exists()]:
        _compile(missing, environment, platform, cache)
    for _, stored, own in wanted:
        if stored.exists():
            own.parent.mkdir(exist_ok=True)
            link_file(str(stored), str(own), copy=not platform.isolated)


def _compile(missing: list[tuple[str, Path]], environment: Environment, platform: Platform, cache: Cache) -> None:
    with cache.scratch() as folder:
        (folder / "modules.txt").write_text("\n".join(module for module, _ in missing), "utf-8")
        argv = ("compile_modules.py", environment.site_packages.relative_to(environment.root).as_posix())
        script = (INSIDE / "compile_modules.py").read_text("utf-8")
        if (
            platform.run(
                Trial(
                    environment,
                    argv,
                    script,
                    limits=Limits(timeout=600),
                    folder=folder,
                    site=False,
                    cancel=cache.cancel,
                )
            ).exit
            != 0
        ):
            return
        added: Counter[Path] = Counter()
        for number, (_, stored) in enumerate(missing):
            stored.parent.mkdir(exist_ok=True)
            if (folder / f"{number}.pyc").exists():
                wheel = next(each for each in stored.parents if each in environment.wheels)
                added[wheel] += (folder / f"{number}.pyc").stat().st_size + _HALF_A_BLOCK
                (folder / f"{number}.pyc").replace(stored)
            else:
                stored.with_suffix(".never").touch()
        for wheel, size in added.items():
            cache.count(wheel, size)
