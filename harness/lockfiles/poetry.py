"""Reads poetry.lock. From format 2.1 each package carries its groups and markers; see `poetry_graph` for older ones."""

from pathlib import Path

from packaging.utils import canonicalize_name

from harness.environments.settings import with_credentials
from harness.lockfiles.pins import Contents, Locked, Wanted
from harness.lockfiles.poetry_graph import reached_packages
from harness.lockfiles.project import pyproject_beside
from harness.lockfiles.source import Source
from harness.lockfiles.toml import Table


def read_poetry(document: Table, lock: Source, target: Wanted) -> Contents:
    packages = document.get("package", [])
    if all("groups" in package for package in packages):
        wanted = [package for package in packages if _is_wanted(package, target)]
    else:
        wanted = reached_packages(document, pyproject_beside(lock), target)
    # Before format 2.0, the files of all packages are listed at the end.
    listed = {canonicalize_name(name): files for name, files in document["metadata"].get("files", {}).items()}

    pins, folders, sources, hashes = set(), dict[str, Path](), dict[str, str](), dict[str, frozenset[str]]()
    for package in wanted:
        name, source = canonicalize_name(package["name"]), package.get("source", {})
        if source.get("type") == "directory":
            folders[name] = (lock.folder / source["url"]).resolve()
            continue
        pins.add(Locked(name, package["version"], _url(source, lock.folder)))
        if source.get("type", "legacy") == "legacy" and "url" in source:
            sources[name] = with_credentials(source["url"], f"POETRY_HTTP_BASIC_{source.get('reference')}")
        if files := package.get("files") or listed.get(name):
            hashes[name] = frozenset(file["hash"] for file in files)
    return Contents(frozenset(pins), tuple(folders.values()), sources, folders=folders, hashes=hashes)


def _is_wanted(package: Table, target: Wanted) -> bool:
    markers = package.get("markers")
    return any(
        target.accepts(
            markers.get(group) if isinstance(markers, dict) else markers,
            None if target.everything else target.extras,
        )
        for group in package["groups"]
        if target.everything or group == "main" or canonicalize_name(group) in target.groups
    )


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
