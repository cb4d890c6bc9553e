"""Finds the packages that one Python and platform need in a poetry.lock before format 2.1.

Such a lock lists the packages of every platform, some at several versions. Only the requirements that lead to a
package say where it applies, and the project's own requirements are in pyproject.toml alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.lockfiles.pins import Wanted
from harness.lockfiles.poetry_ranges import allows, python_constraint
from harness.lockfiles.toml import Table

_MAX_WALKS = 8


class _Edge(Struct, frozen=True):
    """One requirement, of the project or of a package."""

    name: str
    versions: str = "*"
    source: str | None = None  # the name of an index, or the URL of a file, in lower case


def reached_packages(document: Table, project: Table, target: Wanted) -> list[Table]:
    """Walk the lock from the project's requirements, taking the newest version that those on a package allow."""
    packages = document.get("package", [])
    versions: dict[str, list[Table]] = defaultdict(list)
    for package in sorted(packages, key=lambda package: Version(package["version"]), reverse=True):
        if target.accepts(package.get("marker")):
            versions[canonicalize_name(package["name"])].append(package)
    roots = list(_roots(document, project.get("tool", {}).get("poetry", {}), target))
    asked: dict[str, set[_Edge]] = {}
    # A requirement that is met late can change a choice that was made early, so walk again with all of them.
    for _ in range(_MAX_WALKS):
        earlier, asked, edges = asked, defaultdict(set), list(roots)
        reached: dict[str, Table] = {}
        for edge in edges:
            asked[edge.name].add(edge)
            if edge.name in versions and edge.name not in reached:
                reached[edge.name] = _chosen(versions[edge.name], earlier.get(edge.name, {edge}), target)
                edges += _edges(reached[edge.name].get("dependencies", {}), target)
        if asked == earlier:
            break
    return [package for package in reached.values() if _applies(package.get("python-versions", "*"), target)]


def _roots(document: Table, poetry: Table, target: Wanted) -> Iterator[_Edge]:
    """Yield the project's wanted requirements, and the packages that nothing else in the lock leads to."""
    groups = {canonicalize_name(name): group.get("dependencies", {}) for name, group in poetry.get("group", {}).items()}
    tables = [("main", poetry.get("dependencies", {})), ("dev", poetry.get("dev-dependencies", {})), *groups.items()]
    in_extras = {
        canonicalize_name(requirement.split(" ")[0].partition("[")[0])
        for extra, requirements in document.get("extras", {}).items()
        if canonicalize_name(extra) in target.extras
        for requirement in requirements
    }

    def is_wanted(name: str, group: str, optional: bool) -> bool:
        return target.everything or (group in ("main", *target.groups) and (not optional or name in in_extras))

    for group, table in tables:
        for name, choice in _choices(table):
            if is_wanted(name, group, choice.get("optional", False)):
                yield from _edges({name: choice}, target)

    requires: dict[str, set[str]] = defaultdict(set)
    for package in document.get("package", []):
        requires[canonicalize_name(package["name"])] |= {name for name, _ in _choices(package.get("dependencies", {}))}
    required = set().union(*requires.values())
    explained: set[str] = set()

    def explain(names: list[str]) -> None:
        for name in names:
            if name not in explained:
                explained.add(name)
                names += requires.get(name, ())

    explain([name for _, table in tables for name, _ in _choices(table)])
    # What nothing requires comes first; what is left after that lies on a cycle.
    for package in sorted(document.get("package", []), key=lambda each: canonicalize_name(each["name"]) in required):
        if (name := canonicalize_name(package["name"])) not in explained:
            explain([name])
            if is_wanted(name, package.get("category", "main"), package.get("optional", False)):
                yield _Edge(name)


def _chosen(candidates: list[Table], edges: Iterable[_Edge], target: Wanted) -> Table:
    """Return the first candidate that runs on this Python and meets the most of these requirements."""

    def fit(package: Table) -> tuple[bool, int]:
        source = package.get("source", {})
        origins = (None, source.get("reference", "pypi").lower(), source.get("url", "").lower())
        met = sum(allows(edge.versions, package["version"]) + (edge.source in origins) for edge in edges)
        return _applies(package.get("python-versions", "*"), target), met

    return candidates[0] if len(candidates) == 1 else max(candidates[:32], key=fit)


def _choices(dependencies: Table) -> Iterator[tuple[str, Table]]:
    for name, choices in dependencies.items():
        for choice in choices if isinstance(choices, list) else [choices]:
            yield canonicalize_name(name), choice if isinstance(choice, dict) else {"version": choice}


def _edges(dependencies: Table, target: Wanted) -> Iterator[_Edge]:
    """Yield the requirements that apply to the target."""
    for name, choice in _choices(dependencies):
        on_platform = choice.get("platform", target.markers["sys_platform"]) == target.markers["sys_platform"]
        if on_platform and _applies(choice.get("python", "*"), target) and target.accepts(choice.get("markers")):
            yield _Edge(
                name, choice.get("version", "*"), str(choice.get("source", choice.get("url", ""))).lower() or None
            )


def _applies(pythons: str, target: Wanted) -> bool:
    return allows(python_constraint(pythons), target.markers["python_full_version"])
