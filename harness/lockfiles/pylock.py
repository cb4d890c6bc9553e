"""Reads pylock.toml (PEP 751), which `packaging` validates."""

from pathlib import Path
from typing import Any

from packaging.pylock import Package, Pylock, PylockValidationError

from harness.lockfiles.pins import Contents, Locked, Wanted
from harness.lockfiles.source import Source
from harness.lockfiles.toml import Table


def read_pylock(document: Table, source: Source, target: Wanted) -> Contents:
    try:
        lock = Pylock.from_dict(document)
    except PylockValidationError as error:
        raise ValueError(str(error)) from None
    groups = {*(lock.default_groups or ()), *target.groups}
    if target.everything:
        groups.update(lock.dependency_groups or ())
    environment: dict[str, Any] = {
        **target.markers,
        "extras": frozenset(lock.extras or ()) if target.everything else target.extras,
        "dependency_groups": frozenset(groups),
    }

    pins, folders, sources, hashes = set(), dict[str, Path](), dict[str, str](), dict[str, frozenset[str]]()
    for package in lock.packages:
        if package.marker and not package.marker.evaluate(environment, context="lock_file"):
            continue
        if package.directory:
            inside = package.directory.subdirectory or ""
            folders[package.name] = (source.folder / package.directory.path / inside).resolve()
            continue
        pins.add(Locked(package.name, _version(package), _url(package, source.folder)))
        if package.index:
            sources[package.name] = package.index
        if files := [file for file in (package.archive, package.sdist, *(package.wheels or ())) if file]:
            hashes[package.name] = frozenset(f"{kind}:{value}" for file in files for kind, value in file.hashes.items())
    return Contents(frozenset(pins), tuple(folders.values()), sources, folders=folders, hashes=hashes)


def _version(package: Package) -> str:
    if package.version is None and not (package.vcs or package.archive):
        raise ValueError(f"{package.name} has no version")
    return str(package.version or "")


def _url(package: Package, folder: Path) -> str:
    source = package.vcs or package.archive
    if source is None:
        return ""
    url = source.url or (folder / (source.path or "")).resolve().as_uri()
    if package.vcs:
        url = f"{package.vcs.type}+{url}@{package.vcs.commit_id}"
    return f"{url}#subdirectory={source.subdirectory}" if source.subdirectory else url
