"""Reads uv.lock, which is one graph for every platform, by walking it from the project."""

from collections import defaultdict
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from msgspec import Struct

from harness.lockfiles.pins import Contents, Locked, Wanted
from harness.lockfiles.project import pyproject_beside
from harness.lockfiles.source import Source
from harness.lockfiles.toml import Table

_SECTIONS = {"extra": "optional-dependencies", "group": "dev-dependencies"}


class _Part(Struct, frozen=True, order=True):
    """An extra or a group of one of the workspace's projects."""

    project: str
    kind: str
    name: str

    def __str__(self) -> str:
        return f"--{self.kind} {self.name}"

    @property
    def in_markers(self) -> str:
        """The extra by which uv's markers test for it."""
        return f"{self.kind}-{len(self.project)}-{self.project}-{self.name}"


def read_uv(document: Table, lock: Source, target: Wanted) -> Contents:
    if document["version"] != 1:
        raise ValueError(f"uv.lock version {document['version']} is newer than this harness reads")
    members = _members(document)
    parts, conflicting = _wanted_parts(document, members, lock, target)
    pins, folders, sources, hashes = set(), dict[str, Path](), dict[str, str](), dict[str, frozenset[str]]()
    find_links = set()
    for package in _reached(document, members, parts, target):
        name, source = package["name"], package["source"]
        if "virtual" in source:
            continue
        if local := source.get("editable") or source.get("directory"):
            folders[name] = (lock.folder / local).resolve()
            continue
        pins.add(Locked(name, package.get("version", ""), _url(source, lock.folder)))
        if "://" in (registry := source.get("registry", "")):
            sources[name] = registry
        elif registry:
            find_links.add(str((lock.folder / registry).resolve()))
        files = [*package.get("wheels", []), *([package["sdist"]] if "sdist" in package else [])]
        if files and all("hash" in file for file in files):  # a file without a hash allows any content
            hashes[name] = frozenset(file["hash"] for file in files)
    choices = ", ".join(map(str, conflicting))
    return Contents(
        frozenset(pins),
        tuple(folders.values()),
        sources,
        find_links=tuple(sorted(find_links)),
        folders=folders,
        hashes=hashes,
        left_out=(f"extras or groups that conflict were left out; name those that you use: {choices}",) * bool(choices),
    )


def _members(document: Table) -> dict[str, Table]:
    """Return the workspace's own projects by name."""
    named = set(document.get("manifest", {}).get("members", ()))
    return {
        package["name"]: package
        for package in document.get("package", [])
        if package["name"] in named or "." in (package["source"].get("editable"), package["source"].get("virtual"))
    }


def _wanted_parts(
    document: Table, members: dict[str, Table], lock: Source, target: Wanted
) -> tuple[set[_Part], list[_Part]]:
    """Return the extras and groups to install, and those that are left out because they conflict.

    With none named, that is all that conflict with nothing, and the project's default groups, as `uv sync` takes them.
    """
    parts = {
        _Part(project, kind, name)
        for project, member in members.items()
        for kind, section in _SECTIONS.items()
        for name in member.get(section, {})
    }
    conflicts = [
        parts
        & {_Part(item.get("package", ""), kind, item[kind]) for item in items for kind in _SECTIONS if kind in item}
        for items in document.get("conflicts", [])
    ]
    if not target.everything:
        named = {part for part in parts if part.name in (target.extras if part.kind == "extra" else target.groups)}
        if clash := next((sorted(each & named) for each in conflicts if len(each & named) > 1), None):
            raise ValueError(f"{' and '.join(map(str, clash))} conflict; choose one")
        return named, []
    conflicting = set().union(*conflicts)
    if not conflicting:
        return parts, []
    defaults = pyproject_beside(lock).get("tool", {}).get("uv", {}).get("default-groups", ["dev"])
    default_names = set(defaults) if isinstance(defaults, list) else set()
    by_default = {part for part in conflicting if part.kind == "group" and part.name in default_names}
    by_default -= set().union(*(each for each in conflicts if len(each & by_default) > 1))
    return (parts - conflicting) | by_default, sorted(conflicting - by_default)


def _reached(document: Table, members: dict[str, Table], parts: set[_Part], target: Wanted) -> list[Table]:
    """Return the packages that the projects and these parts of them need on the target."""
    entries: dict[tuple[str, str | None], list[Table]] = defaultdict(list)
    for package in document.get("package", []):
        for version in {None, package.get("version")}:
            entries[package["name"], version].append(package)
    manifest = document.get("manifest", {})
    active = {part.in_markers for part in parts}

    edges: list[Table] = [{"name": name} for name in members]
    edges += [edge for part in sorted(parts) for edge in members[part.project][_SECTIONS[part.kind]][part.name]]
    # A script's lock, or that of a workspace without a project, has its roots here.
    edges += manifest.get("requirements", [])
    edges += [edge for group in manifest.get("dependency-groups", {}).values() for edge in group]

    reached: dict[int, Table] = {}
    followed: set[tuple[int, str]] = set()
    while edges:
        edge = edges.pop()
        if not target.accepts(edge.get("marker"), active):
            continue
        package = _pointed_at(edge, entries[edge["name"], edge.get("version")], active, target)
        reached[id(package)] = package
        for extra in ["", *edge.get("extra", ()), *edge.get("extras", ())]:
            if (id(package), extra) not in followed:
                followed.add((id(package), extra))
                edges += (
                    package.get("optional-dependencies", {}).get(extra, [])
                    if extra
                    else package.get("dependencies", [])
                )
    return list(reached.values())


def _pointed_at(edge: Table, candidates: list[Table], active: set[str], target: Wanted) -> Table:
    for package in candidates:
        forks = package.get("resolution-markers") if "version" not in edge and len(candidates) > 1 else None
        same_source = edge.get("source", package["source"]) == package["source"]
        if same_source and (not forks or any(target.accepts(fork, active) for fork in forks)):
            return package
    raise ValueError(f"{edge['name']} is required but has no entry for this Python and platform")


def _url(source: Table, folder: Path) -> str:
    if "git" in source:
        url = urlsplit(source["git"])
        inside = parse_qs(url.query).get("subdirectory")
        address = f"git+{url._replace(query='', fragment='').geturl()}@{url.fragment}"
        return f"{address}#subdirectory={inside[0]}" if inside else address
    if "path" in source:
        return str((folder / source["path"]).resolve().as_uri())
    return str(source.get("url", ""))
