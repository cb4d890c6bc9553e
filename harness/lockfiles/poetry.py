"""poetry.lock. From format 2.1 each package carries its markers; before, only the edges do."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.lockfiles.pins import Contents, Locked, Wanted
from harness.lockfiles.project import pyproject

Table = dict[str, Any]


def read_poetry(document: Table, folder: Path, target: Wanted) -> Contents:
    packages = document.get("package", [])
    if all("groups" in package for package in packages):
        wanted = [package for package in packages if _in_target(package, target)]
    else:
        wanted = _reached(packages, folder, target)

    pins, projects, sources = set(), [], dict[str, str]()
    for package in wanted:
        source = package.get("source", {})
        if source.get("type") == "directory":
            projects.append((folder / source["url"]).resolve())
            continue
        pins.add(Locked(canonicalize_name(package["name"]), package["version"], _url(source, folder)))
        if source.get("type") == "legacy":
            sources[canonicalize_name(package["name"])] = source["url"]
    return Contents(frozenset(pins), tuple(projects), sources)


def _in_target(package: Table, target: Wanted) -> bool:
    markers = package.get("markers")
    return any(
        target.accepts(
            markers.get(group) if isinstance(markers, dict) else markers,
            None if target.everything else target.extras,
        )
        for group in package["groups"]
        if target.everything or group == "main" or group in target.groups
    )


def _reached(packages: list[Table], folder: Path, target: Wanted) -> list[Table]:
    """Walk from the project's own dependencies and from whatever nothing else requires."""
    newest: dict[str, Table] = {}
    for package in sorted(packages, key=lambda package: Version(package["version"])):
        if _runs_on(package.get("python-versions", "*"), target.markers["python_full_version"]):
            newest[canonicalize_name(package["name"])] = package
    required = {name for package in packages for name, _ in _edges(package.get("dependencies", {}))}
    direct = list(_direct(pyproject(folder)))
    frontier = newest.keys() - required - {name for name, _ in direct}
    frontier |= {name for name, marker in direct if target.accepts(marker)}
    reached: set[str] = set()
    while frontier := (frontier & newest.keys()) - reached:
        reached |= frontier
        edges = [edge for name in frontier for edge in _edges(newest[name].get("dependencies", {}))]
        frontier = {name for name, marker in edges if target.accepts(marker)}
    return [newest[name] for name in sorted(reached)]


def _direct(document: Table) -> Iterator[tuple[str, str | None]]:
    poetry = document.get("tool", {}).get("poetry", {})
    for table in (poetry, *poetry.get("group", {}).values()):
        yield from _edges({**table.get("dependencies", {}), **table.get("dev-dependencies", {})})


def _edges(dependencies: Table) -> Iterator[tuple[str, str | None]]:
    for name, choices in dependencies.items():
        for choice in choices if isinstance(choices, list) else [choices]:
            details = choice if isinstance(choice, dict) else {}
            platform = f"sys_platform == {details['platform']!r}" if "platform" in details else None
            yield canonicalize_name(name), details.get("markers", platform)


def _runs_on(pythons: str, python: str) -> bool:
    try:
        return any(python in SpecifierSet(choice) for choice in re.split(r"\|\|?", pythons))
    except InvalidSpecifier:
        # "*" and Poetry's own "^3.8", which only a package's author can have written loosely.
        return True


def _url(source: Table, folder: Path) -> str:
    match source.get("type"):
        case "git":
            address = f"git+{source['url']}@{source.get('resolved_reference') or source['reference']}"
            inside = source.get("subdirectory")
            return f"{address}#subdirectory={inside}" if inside else address
        case "file":
            return str((folder / source["url"]).resolve().as_uri())
        case "url":
            return str(source["url"])
    return ""
