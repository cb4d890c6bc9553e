"""A suite's `python: supported` and `cover: pairs`: each Python that a release supports, in few cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations

from msgspec.structs import replace

from harness.environments import era
from harness.environments.index import Index
from harness.environments.offer import best_file
from harness.environments.target import Interpreter, Target, host_target
from harness.files import digest
from harness.ledger.timeline import release_order
from harness.spec.cell import Cell
from harness.spec.matrix import Matrix, Package, Suite
from harness.spec.repro import Repro
from harness.spec.values import in_range

Choice = tuple[str, str]  # an axis and a value on it


def refine(part: Suite, cells: Mapping[Cell, Repro], matrix: Matrix, index: Index) -> dict[Cell, Repro]:
    """Return a part's cells with "supported" spelt out as Pythons, and thinned if the part asks for pairs."""

    @cache
    def supported(subject: str, release: str, system: str) -> list[str]:
        return _supported_pythons(subject, release, system, matrix, index)

    spelt: dict[Cell, Repro] = {}
    for cell, repro in cells.items():
        series = cell.series
        if series.python != "supported":
            spelt[cell] = repro
        elif not cell.is_published:
            spelt[replace(series, python=None).at(cell.release)] = repro
        else:
            for minor in supported(repro.subject, cell.release, matrix.platform(series.platform).os):
                if in_range(minor, repro.requires_python) or in_range(f"{minor}.99", repro.requires_python):
                    spelt[replace(series, python=minor).at(cell.release)] = repro
    if part.cover != "pairs":
        return spelt
    by_subject = defaultdict(list)
    for cell, repro in spelt.items():
        if matrix.labels(cell.series.platform).issuperset(repro.header.needs):
            by_subject[repro.subject].append(cell)
    return {cell: spelt[cell] for own in by_subject.values() for cell in cover_pairs(own)}


def cover_pairs(cells: Iterable[Cell]) -> Iterator[Cell]:
    """Yield few of these cells, in which every two choices that meet in any of them still meet.

    Releases are covered oldest first, so a new release adds cells and moves none that already has a result.
    """
    by_release = defaultdict(list)
    for cell in cells:
        by_release[cell.release].append(cell)
    covered: set[tuple[Choice, Choice]] = set()
    for release in sorted(by_release, key=release_order):
        gains = {cell: pairs_of(cell) - covered for cell in sorted(by_release[release], key=digest)}
        while gains := {cell: left for cell, own in gains.items() if (left := own - covered)}:
            best = max(gains, key=lambda cell: len(gains[cell]))
            covered |= gains[best]
            yield best


def pairs_of(cell: Cell) -> set[tuple[Choice, Choice]]:
    """Return every two choices that meet in a cell."""
    series = cell.series
    choices = {
        "repro": series.repro,
        "release": cell.release,
        "python": series.python or "auto",
        "platform": series.platform,
        "as-of": series.as_of,
        "with": " ".join(series.with_),
    }
    return set(combinations(choices.items(), 2))


def _supported_pythons(subject: str, version: str, system: str, matrix: Matrix, index: Index) -> list[str]:
    """Return the Pythons that a release has a wheel for on this OS.

    A file that fits every Python counts only up to the one of its time, since its dependencies lacked later ones.
    """
    release = index.release(subject, version)
    target = host_target() if system == host_target().os else Target(system, host_target().arch, "glibc 2.39")
    amendments = matrix.packages.get(subject, Package()).amend
    ranges = [each.python for each in amendments if in_range(version, each.releases)]
    has_wheels = any(file.is_wheel for file in release.files)
    of_its_time = era.pythons_for(release.date)[0]
    found = []
    for minor in era.pythons_for(None):
        file = best_file(release, Interpreter(f"{minor}.99", "", "", target))
        if file and (file.is_wheel or not has_wheels) and minor in (matrix.python or [minor]):
            built_for_it = f"-cp{minor.replace('.', '')}-" in file.filename
            was_in_use = era.released(minor) <= era.released(of_its_time)
            found += [minor] if (built_for_it or was_in_use) and all(in_range(minor, each) for each in ranges) else []
    return found
