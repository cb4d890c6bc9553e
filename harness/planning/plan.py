"""Works out which cells a command means."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import product

import msgspec

from harness.environments.index import Index
from harness.environments.target import HOST_OS
from harness.errors import InputError, nearest
from harness.ledger.timeline import release_order
from harness.planning.pairs import refine
from harness.spec import selection
from harness.spec.cell import Cell, Series
from harness.spec.matrix import Matrix, Suite
from harness.spec.project import Project
from harness.spec.repro import Repro

MAX_CELLS = 100_000


class Planned(msgspec.Struct, frozen=True):
    repro: Repro
    cell: Cell


class Tree(msgspec.Struct, frozen=True):
    """A working tree that is run in place of its package's releases, or beside those that are asked for."""

    subject: str
    release: str


def plan_project(
    project: Project,
    index: Index,
    names: Sequence[str],
    suite: str | None,
    overrides: Suite,
    with_: Sequence[str] = (),
    installed: Sequence[str] = (),
    tree: Tree | None = None,
) -> list[Planned]:
    """Return the cells that `repro matrix` means. An empty plan is bad input."""
    repros = _repros_of(tree.subject, project, names) if tree else project.repros(names)
    parts = suite_parts(
        project.matrix, suite, overrides, [*(repro.id for repro in repros), *(project.ids() if suite else ())]
    )
    if tree:
        parts = [msgspec.structs.replace(part, releases=overrides.releases) for part in parts]
    planned = plan(repros, parts, project.matrix, index, with_, installed, tree)
    if not planned:
        raise InputError("the plan is empty: no release of these repros' subjects fits what was asked for")
    return planned


def plan(
    repros: Sequence[Repro],
    parts: Iterable[Suite],
    matrix: Matrix,
    index: Index,
    with_: Sequence[str] = (),
    installed: Sequence[str] = (),
    tree: Tree | None = None,
) -> list[Planned]:
    """Return the cells of each part of a suite. `with_` and `installed` apply to them all."""
    cells: dict[Cell, Repro] = {}
    for part in parts:
        own: dict[Cell, Repro] = {}
        companions = [
            [f"{name}=={version}" for version in choose(name, terms, index)] for name, terms in part.with_.items()
        ]
        for repro in filter(lambda each: _belongs(each, part), repros):
            header, releases = repro.header, [tree.release] if tree else []
            if part.releases or not tree:
                releases = choose(repro.subject, part.releases, index, header.releases, header.reported) + releases
            for platform, python, as_of, *pins in product(
                part.platforms or [default_platform(repro, matrix)],
                part.python or ["auto"],
                part.as_of or [header.as_of],
                *companions,
            ):
                series = Series(
                    repro.id,
                    platform,
                    None if python == "auto" or (tree and python == "supported") else python,
                    tuple(sorted({*pins, *with_})),
                    as_of,
                    tuple(sorted(set(installed))),
                )
                for release in releases:
                    own[series.at(release)] = repro
                if len(cells) + len(own) > MAX_CELLS:
                    raise InputError(f"the plan has more than the limit of {MAX_CELLS} cells; narrow it")
        cells |= own if tree else refine(part, own, matrix, index)
    return [Planned(repro, cell) for cell, repro in cells.items()]


def choose(
    package: str, terms: Sequence[str], index: Index, within: str = "", reported: str | None = None
) -> list[str]:
    """Return the releases that a selection means, spelt as on the index. See `spec.selection`."""
    joined = ",".join(terms)
    chosen = selection.select(joined, index.published(package), within, reported)
    named = [index.release(package, each).version for each in selection.named(joined, reported)]
    return sorted({*chosen, *named}, key=release_order)


def suite_parts(matrix: Matrix, name: str | None, overrides: Suite, ids: Iterable[str]) -> list[Suite]:
    """Return the parts of a suite, or one for everything, with the command line's choices in place of their own."""
    if name is None:
        parts = [overrides]
    elif name not in matrix.suites:
        raise InputError(f'matrix.yaml has no suite "{name}"{nearest(name, matrix.suites)}')
    else:
        given = {key: value for key, value in msgspec.structs.asdict(overrides).items() if value}
        parts = [msgspec.structs.replace(part, **given) for part in matrix.suites[name]]
    ids = list(ids)
    for part in parts:
        for platform in part.platforms:
            matrix.platform(platform)
        for pattern in part.repros:
            if not any(fnmatchcase(each, pattern) for each in ids):
                raise InputError(
                    f'matrix.yaml: the suite "{name}" names no repro with "{pattern}"{nearest(pattern, ids)}'
                )
    return parts


def default_platform(repro: Repro, matrix: Matrix) -> str:
    """Return the host, unless it lacks what the repro needs or the bug is expected only on another platform."""
    affected = repro.header.affected or ()
    elsewhere = {entry.platform for entry in affected} if all(entry.platform for entry in affected) else set()
    able = [name for name in (HOST_OS, *matrix.platforms) if matrix.labels(name).issuperset(repro.header.needs)]
    return next((name for name in able if matrix.labels(name) & elsewhere), able[0] if able else HOST_OS)


def _repros_of(subject: str, project: Project, names: Sequence[str]) -> list[Repro]:
    """Return those named, else all of the subject's, the packaged ones included."""
    repros = project.repros(names, bundled=True)
    if other := next((each for each in repros if names and each.subject != subject), None):
        raise InputError(f"the folder holds {subject}, but the subject of {other.id} is {other.subject}")
    if own := [each for each in repros if each.subject == subject]:
        return own
    raise InputError(f"the folder holds {subject}, which is the subject of no repro; `repro new` drafts one")


def _belongs(repro: Repro, part: Suite) -> bool:
    return (
        (not part.repros or any(fnmatchcase(repro.id, pattern) for pattern in part.repros))
        and (not part.subjects or repro.subject in part.subjects)
        and (not part.folders or any(repro.path.resolve().parent.match(each) for each in part.folders))
    )
