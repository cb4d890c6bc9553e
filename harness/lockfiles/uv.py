"""uv.lock: one graph for every platform, walked from the project to find this platform's part."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from harness.lockfiles.pins import Contents, Locked, Wanted

Table = dict[str, Any]

_SECTIONS = {"extra": "optional-dependencies", "group": "dev-dependencies"}


def read_uv(document: Table, folder: Path, target: Wanted) -> Contents:
    if document["version"] != 1:
        raise ValueError(f"uv.lock version {document['version']} is newer than this harness reads")
    pins, projects, sources = set(), [], dict[str, str]()
    find_links = set()
    for package in _reached(document, target):
        source = package["source"]
        if "virtual" in source:
            continue
        if local := source.get("editable") or source.get("directory"):
            projects.append((folder / local).resolve())
            continue
        pins.add(Locked(package["name"], package.get("version", ""), _url(source, folder)))
        if "://" in (registry := source.get("registry", "")):
            sources[package["name"]] = registry
        elif registry:
            find_links.add(str((folder / registry).resolve()))
    return Contents(frozenset(pins), tuple(projects), sources, find_links=tuple(sorted(find_links)))


def _reached(document: Table, target: Wanted) -> list[Table]:
    versions: dict[str, list[Table]] = defaultdict(list)
    for package in document.get("package", []):
        versions[package["name"]].append(package)
    manifest = document.get("manifest", {})
    members = [
        package
        for package in document.get("package", [])
        if package["name"] in manifest.get("members", ())
        or "." in (package["source"].get("editable"), package["source"].get("virtual"))
    ]
    chosen = [(member, *part) for member in members for part in _parts(member, document, target)]
    # Markers name a conflicting extra or group in this form.
    active = [f"{kind}-{len(m['name'])}-{m['name']}-{name}" for m, kind, name in chosen]
    conflicting = [name for name in active if name in str(document["package"])] if chosen else []

    edges = [{"name": member["name"]} for member in members]
    edges += [edge for member, kind, name in chosen for edge in member[_SECTIONS[kind]][name]]
    # A script's lock, or that of a workspace without a project, has its roots here.
    edges += manifest.get("requirements", [])
    edges += [edge for group in manifest.get("dependency-groups", {}).values() for edge in group]

    reached: dict[int, Table] = {}
    followed: set[tuple[int, str]] = set()
    while edges:
        edge = edges.pop()
        if not target.accepts(edge.get("marker"), conflicting):
            continue
        package = _pointed_at(edge, versions[edge["name"]], target)
        reached[id(package)] = package
        parts = {"": package.get("dependencies", []), **package.get("optional-dependencies", {})}
        for part in ["", *edge.get("extra", edge.get("extras", []))]:
            if (id(package), part) not in followed:
                followed.add((id(package), part))
                edges += parts.get(part, [])
    return list(reached.values())


def _parts(member: Table, document: Table, target: Wanted) -> Iterator[tuple[str, str]]:
    """The extras and groups to install: those named, or else all that conflict with no other."""
    conflicts = [item for conflict in document.get("conflicts", []) for item in conflict]
    for kind, named in (("extra", target.extras), ("group", target.groups)):
        for name in member.get(_SECTIONS[kind], {}):
            free = {"package": member["name"], kind: name} not in conflicts
            if name in named or (target.everything and free):
                yield kind, name


def _pointed_at(edge: Table, candidates: list[Table], target: Wanted) -> Table:
    for package in candidates:
        same = all(edge.get(key, package.get(key)) == package.get(key) for key in ("version", "source"))
        forks = package.get("resolution-markers") if "version" not in edge else None
        if same and (len(candidates) == 1 or not forks or any(map(target.accepts, forks))):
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
