"""The two ends of an upgrade, from lock files or days to packages that can be installed."""

import logging
from collections.abc import Sequence
from email.message import Message
from email.parser import BytesHeaderParser
from pathlib import Path
from urllib.parse import urldefrag

from msgspec import Struct
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.version import Version

from harness.environments.environments import Environments
from harness.environments.hashes import check_hash, pin_with_hash
from harness.environments.lock import Distribution, Pin, Request
from harness.environments.offer import offer
from harness.environments.target import HOST_OS, Interpreter, host_target
from harness.errors import HarnessError, InputError, Uninstallable
from harness.lockfiles.pins import Contents, Locked, Pins, by_name
from harness.lockfiles.project import is_package
from harness.lockfiles.read import LockFile, likely_pythons
from harness.search.catalog import IndexCatalog
from harness.trials.resources import Resources
from harness.upgrades import dated
from harness.upgrades.indexes import environments_for

log = logging.getLogger(__name__)
_UNFROZEN = ("pip", "setuptools", "wheel")  # pip freeze and pip-compile leave them out


class LockPair(Struct, frozen=True):
    """Holds GOOD and BAD, and all that it takes to install a lock between them."""

    good: Pins
    bad: Pins
    environments: Environments
    catalog: IndexCatalog
    projects: tuple[Pin, ...]  # the user's own code, the same in every environment
    unbuilt: tuple[Path, ...]  # where to import the projects that could not be built
    own_modules: dict[str, str]  # the source in the user's folder of each module that `projects` install


def read_lock_pair(
    resources: Resources,
    sources: Sequence[str],
    python: str | None,
    extras: Sequence[str],
    groups: Sequence[str],
    with_: Sequence[str],
) -> LockPair:
    """Read the `sources` of GOOD and BAD, each a path, REV:path or day. Raises Uninstallable."""
    here, ends = Path.cwd().resolve(), [dated.Day.parse(each) or LockFile(each) for each in sources]
    files = [end for end in ends if isinstance(end, LockFile)]

    def read(version: str, arch: str | None = None) -> list[Contents]:
        return [
            end.on(version, HOST_OS, extras, groups, arch) if isinstance(end, LockFile) else Contents(Pins())
            for end in ends
        ]

    days = [end for end in ends if isinstance(end, dated.Day)]
    pythons = [python] if python else likely_pythons(files) if files else [dated.python_for(days, here)]
    environments = environments_for(resources, read(pythons[0]))
    if len(pythons) > 1:
        pythons = [next((each for each in pythons if _installs(environments, read(each), each)), pythons[0])]
    catalog = IndexCatalog(environments, resources.platforms.pythons.get(pythons[0]))
    contents = read(catalog.python.version, catalog.python.target.arch)
    built, unbuilt = _projects(resources, contents, here)
    # A folder that takes the place of a release, or of another folder, belongs to its own end alone.
    pinned = {pin.name for each in contents for pin in each.pins}
    names = [pin.name for pin in built.values()]
    shared = {
        f: pin for f, pin in built.items() if f == here or (pin.name not in pinned and names.count(pin.name) == 1)
    }
    projects, sides = tuple(shared.values()), list[Pins]()
    for end, own in zip(ends, contents, strict=True):
        if isinstance(end, dated.Day):
            provided = (
                metadata(environments, built[here], catalog.python).get_all("Provides-Extra", [])
                if here in built
                else []
            )
            wanted = [*dated.declared(here, built.get(here), provided, extras, groups), *with_]
            sides.append(catalog.learn(dated.resolve(end, wanted, projects, environments, catalog.python)))
            continue
        if own.conda:
            raise InputError(f"{end.source}: {min(own.conda)} comes from conda, and only Python indexes are searched")
        try:
            pins = _files(resources, own, {each.name for each in projects}, catalog, sides[0] if sides else Pins())
        except Uninstallable as error:
            raise Uninstallable(f"{end.source} cannot be installed: {error}") from None
        for folder in own.projects:
            if folder in built and folder not in shared:
                label = folder.relative_to(here).as_posix() if folder.is_relative_to(here) else str(folder)
                catalog.assign(pin := Locked(built[folder].name, built[folder].version, f"./{label}"), built[folder])
                pins |= {pin}
        sides.append(pins)
    good, bad = sides
    tools = _tools(environments, catalog, good, with_, frozenset())
    bad_tools = _tools(environments, catalog, bad, with_, tools)
    own_modules = {
        module: source
        for folder, pin in shared.items()
        for module, source in _sources(environments.store.unpacked(pin.file, catalog.python) / "site", folder, here)
    }
    return LockPair(good | tools, bad | bad_tools, environments, catalog, projects, unbuilt, own_modules)


def metadata(environments: Environments, pin: Pin, python: Interpreter) -> Message:
    """Return all that a release declares."""
    site = environments.store.unpacked(pin.file, python) / "site"
    return BytesHeaderParser().parsebytes(next(site.glob("*.dist-info/METADATA")).read_bytes())


def _files(resources: Resources, lock: Contents, own: set[str], catalog: IndexCatalog, other: Pins) -> Pins:
    """Give the catalog a lock's files, from that lock's own indexes and with its hashes, and return its pins.

    A release of which the `other` lock has a different file is told apart by that file's address.
    """
    environments, python = environments_for(resources, [lock]), catalog.python

    def file(pin: Locked) -> Pin:
        hashes = lock.hashes.get(pin.name)
        if pin.url:
            located = _located(resources, pin)
            if hashes:
                check_hash(environments.index, located, hashes)
            return located
        if hashes:
            return pin_with_hash(environments.index, pin.name, pin.version, hashes, python)
        return environments.pinned({pin.name: pin.version}, python).pins[0]

    pins, found = sorted((pin for pin in lock.pins if pin.name not in own), key=str), set()
    for pin, each in zip(pins, resources.map(file, pins), strict=True):
        if pin in other and catalog.file(pin).file.id != each.file.id:
            pin, each = replace(pin, url=each.file.url), replace(each, local=True)
        catalog.assign(pin, each)
        found.add(pin)
    return frozenset(found)


def _installs(environments: Environments, contents: Sequence[Contents], minor: str) -> bool:
    python = Interpreter(f"{minor}.99", "", "", host_target())

    def ready(pin: Locked) -> bool:
        wanted = Requirement(str(pin)).specifier
        releases = [each for each in environments.index.releases(pin.name) if wanted.contains(each.version, True)]
        return bool(offer(pin.name, releases, python, None).offered)

    return all(ready(pin) for each in contents for pin in each.pins if not pin.url)


def _projects(
    resources: Resources, contents: Sequence[Contents], here: Path
) -> tuple[dict[Path, Pin], tuple[Path, ...]]:
    """Build the folders that the locks name, and the working folder. Return them, and those that failed to build."""
    good, bad = contents
    folders = [*bad.projects, *(each for each in good.projects if each.is_dir()), *([here] if is_package(here) else [])]
    pinned = by_name(good.pins | bad.pins)
    replacing = {folder for each in contents for name, folder in each.folders.items() if name in pinned}
    built, unbuilt = {}, []
    for folder in dict.fromkeys(folders):
        try:
            built[folder] = resources.unpublished.dependency(folder)
        except Uninstallable as error:
            if folder != here and folder in replacing:
                raise
            unbuilt.append(folder / "src" if (folder / "src").is_dir() else folder)
            log.warning("%s; it is imported from %s instead", str(error).partition("\n")[0], unbuilt[-1])
    return built, tuple(unbuilt)


def _sources(site: Path, folder: Path, here: Path) -> list[tuple[str, str]]:
    """Return each module of a built project, with the file in the working folder that it came from."""
    modules = [path.relative_to(site).as_posix() for path in site.rglob("*.py")] if folder.is_relative_to(here) else []
    places = [[folder / layout / module for layout in ("src", "", "lib", "python")] for module in modules]
    sources = (next(filter(Path.is_file, each), None) for each in places)
    return [(module, path.relative_to(here).as_posix()) for module, path in zip(modules, sources, strict=True) if path]


def _located(resources: Resources, pin: Locked) -> Pin:
    url, fragment = urldefrag(pin.address)
    if "subdirectory=" in fragment or not (url.startswith("git+") or pin.version or url.endswith(".whl")):
        raise InputError(f"{pin}: of direct addresses, only wheels, sdists and whole git repositories are installed")
    if url.startswith("git+") or url.endswith(".whl"):
        return resources.unpublished.pin(resources.unpublished.release(pin.name, url))
    return Pin(
        pin.name, Distribution(url.rpartition("/")[2], pin.version, resources.index.http.public(url)), local=True
    )


def _tools(environments: Environments, catalog: IndexCatalog, pins: Pins, with_: Sequence[str], like: Pins) -> Pins:
    """Return what a lock must gain: `with_`, and what its writer left out. Releases in `like` are preferred."""
    locked = by_name(pins)
    needs = {f"{n.name}{n.versions}" for pin in pins for n in catalog.needs(pin) if n.name in _UNFROZEN and not n.extra}
    wanted = tuple(sorted(each for each in {*with_, *needs} if Requirement(each).name not in locked))
    if not wanted:
        return frozenset()
    files = catalog.lock(pins).pins
    day = max((each.file.uploaded for each in files if each.file.uploaded), default=None)
    held = tuple(f"{each.name}=={Version(each.version)}" for each in files)
    failure = HarnessError("")
    for preferred in (tuple(sorted(str(pin) for pin in like if pin.name not in locked)), ()):
        request = Request(wanted, catalog.python, day, held + preferred, local=tuple(f for f in files if f.local))
        try:
            return catalog.learn(pin for pin in environments.resolve(request).pins if pin.name not in locked)
        except Uninstallable as error:
            failure = Uninstallable(f"{', '.join(wanted)} cannot be added to the lock: {error}")
    raise failure
