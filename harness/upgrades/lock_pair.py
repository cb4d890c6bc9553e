"""The two ends of an upgrade, from lock files to packages that can be installed."""

import logging
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urldefrag

from msgspec import Struct
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.version import Version
from pypi_simple import PYPI_SIMPLE_ENDPOINT

from harness.environments.environments import Environments
from harness.environments.lock import Distribution, Pin, Request
from harness.environments.offer import offer
from harness.environments.settings import load_settings
from harness.environments.target import HOST_OS, Interpreter, host_target
from harness.errors import HarnessError, InputError, Uninstallable
from harness.lockfiles.pins import Contents, Locked, Pins, by_name
from harness.lockfiles.project import is_package
from harness.lockfiles.read import LockFile, likely_pythons
from harness.search.catalog import IndexCatalog
from harness.spec.matrix import Package
from harness.trials.resources import Resources

log = logging.getLogger(__name__)
_UNFROZEN = ("pip", "setuptools", "wheel")  # pip freeze and pip-compile leave them out


class LockPair(Struct, frozen=True):
    good: Pins
    bad: Pins
    environments: Environments
    catalog: IndexCatalog
    projects: tuple[Pin, ...]  # the user's own code, the same in every environment
    unbuilt: tuple[Path, ...]  # where to import the projects that could not be built


def read_lock_pair(
    resources: Resources,
    locks: Sequence[LockFile],
    python: str | None,
    extras: Sequence[str],
    groups: Sequence[str],
    with_: Sequence[str],
) -> LockPair:
    """`locks` are the good and the bad. Raises Uninstallable."""

    def read(minor: str) -> list[Contents]:
        return [lock.on(minor, HOST_OS, extras, groups) for lock in locks]

    pythons = [python] if python else likely_pythons(locks)
    environments = _environments(resources, read(pythons[0]))
    if len(pythons) > 1:
        pythons = [next((each for each in pythons if _installs(environments, read(each), each)), pythons[0])]
    catalog = IndexCatalog(environments, resources.platforms.pythons.get(pythons[0]))
    contents = read(catalog.python.version)
    projects, unbuilt = _projects(resources, contents)
    ends = []
    for lock, own in zip(locks, contents, strict=True):
        pins = frozenset(pin for pin in own.pins if pin.name not in {each.name for each in projects})
        try:
            for pin in (pin for pin in pins if pin.url):
                catalog.assign(pin, _located(resources, pin))
            resources.map(catalog.file, pins)
        except Uninstallable as error:
            raise Uninstallable(f"{lock.source} cannot be installed: {error}") from None
        ends.append(pins)
    good, bad = ends
    tools = _tools(environments, catalog, good, with_, frozenset())
    bad_tools = _tools(environments, catalog, bad, with_, tools)
    return LockPair(good | tools, bad | bad_tools, environments, catalog, projects, unbuilt)


def _environments(resources: Resources, contents: Sequence[Contents]) -> Environments:
    """With the locks' own indexes, and none of the holds and amendments that are meant for repros."""

    def special(url: str | None) -> str | None:
        """A lock that names PyPI leaves the user's mirror in force."""
        return None if not url or url.rstrip("/") == PYPI_SIMPLE_ENDPOINT.rstrip("/") else url

    sources = {name: package.index for name, package in resources.project.matrix.packages.items()}
    settings = load_settings()
    for each in contents:
        sources |= {name: url for name, url in each.sources.items() if special(url)}
        links = (url if "://" in url else Path(url).as_uri() for url in each.find_links)
        settings = replace(
            settings,
            default=special(each.index) or settings.default,
            extra=tuple(dict.fromkeys((*settings.extra, *filter(special, each.extra_indexes)))),
            find_links=tuple(dict.fromkeys((*settings.find_links, *links))),
        )
    packages = {name: Package(index=url) for name, url in sources.items() if url}
    return resources.environments_with(packages, settings)


def _installs(environments: Environments, contents: Sequence[Contents], minor: str) -> bool:
    python = Interpreter(f"{minor}.99", "", "", host_target())

    def ready(pin: Locked) -> bool:
        wanted = Requirement(str(pin)).specifier
        releases = [each for each in environments.index.releases(pin.name) if wanted.contains(each.version, True)]
        return bool(offer(pin.name, releases, python, None).offered)

    return all(ready(pin) for each in contents for pin in each.pins if not pin.url)


def _projects(resources: Resources, contents: Sequence[Contents]) -> tuple[tuple[Pin, ...], tuple[Path, ...]]:
    good, bad = contents
    here = Path.cwd().resolve()
    folders = [*bad.projects, *(each for each in good.projects if each.is_dir()), *([here] if is_package(here) else [])]
    built, unbuilt = [], []
    for folder in dict.fromkeys(folders):
        try:
            built.append(resources.unpublished.dependency(folder))
        except Uninstallable as error:
            unbuilt.append(folder / "src" if (folder / "src").is_dir() else folder)
            log.warning("%s; it is imported from %s instead", str(error).partition("\n")[0], unbuilt[-1])
    return tuple(built), tuple(unbuilt)


def _located(resources: Resources, pin: Locked) -> Pin:
    url, fragment = urldefrag(pin.url)
    if "subdirectory=" in fragment or not (url.startswith("git+") or pin.version or url.endswith(".whl")):
        raise InputError(f"{pin}: of direct addresses, only wheels, sdists and whole git repositories are installed")
    if url.startswith("git+") or url.endswith(".whl"):
        return resources.unpublished.pin(resources.unpublished.release(pin.name, url))
    return Pin(
        pin.name, Distribution(url.rpartition("/")[2], pin.version, resources.index.http.public(url)), local=True
    )


def _tools(environments: Environments, catalog: IndexCatalog, pins: Pins, with_: Sequence[str], like: Pins) -> Pins:
    """What has to be added to a lock: `with_`, and what its writer left out. If they fit, the releases in `like`."""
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
