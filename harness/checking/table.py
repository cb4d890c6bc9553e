"""Computes `repro check`'s answer on one bug for every installation, as a table in which a web page can look it up.

An answer changes only at a few versions of a few packages. Those versions cut each package's line into stretches, and
the answer for one version in a stretch is the answer for all of it.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from harness.checking.evidence import BugEvidence, constraint_words, violates
from harness.checking.installation import Installation
from harness.checking.measurements import SYSTEMS
from harness.ledger.timeline import release_order
from harness.spec.header import Affected

MAX_ANSWERS = 50_000  # of one bug
_ABSENT, _UNPUBLISHED = "absent", ""
T = TypeVar("T")

Answer = tuple[bool | None, str, str]  # a standing without its release
# The number of an answer; or pairs of other packages' versions and such a number, of which the first that fits holds.
Entry = int | list[tuple[dict[str, str], int]]


class Axis(Struct, frozen=True):
    """A package beside the subject on which an answer depends."""

    package: str
    cuts: list[str]
    classes: list[int]  # for each stretch, then for an unpublished build, then for the package's absence


class Constraint(Struct, frozen=True):
    """A version range without which the bug was never shown. Outside it, "affected" becomes "unknown"."""

    package: str
    cuts: list[str]
    violated: list[bool]  # for each stretch
    words: str


class AnswerTable(Struct, frozen=True):
    """The answers on one bug. Stretch 2n lies below cut n, and stretch 2n + 1 is that cut alone."""

    cuts: list[str]
    pythons: list[int]  # the class of each choice of Python
    platforms: list[int]
    companions: list[Axis]
    constraints: list[Constraint]
    answers: list[Answer]
    # A row for each combination of classes, in the order above, with an entry for each stretch of the subject and a
    # last one for an unpublished build. There are none if they would be too many.
    rows: list[list[Entry]]


def answer_table(bug: BugEvidence, pythons: Sequence[Installation], platforms: Sequence[Installation]) -> AnswerTable:
    """Return a bug's table for the Pythons of some installations and the platforms of others."""
    header, companions = bug.repro.header, bug.measurements.companions
    entries = (*(header.affected or ()), *header.unknown)
    measured = [release for by_release in bug.measurements.by_setting.values() for release in by_release]
    cuts = _cuts([*(entry.releases for entry in entries), f"=={header.reported}" if header.reported else ""], measured)
    python_classes, some_pythons = _python_classes(bug, entries, pythons)
    platform_classes, some_platforms = _platform_classes(bug, entries, platforms)
    axes = [_axis(bug, entries, position) for position in range(len(companions))]

    releases = [*_stretches(cuts), _UNPUBLISHED]
    combinations = len(some_pythons) * len(some_platforms) * prod(len(versions) for _, versions in axes)
    answers: dict[Answer, int] = {}
    rows = []
    if combinations * len(releases) <= MAX_ANSWERS:
        for python, platform, versions in product(some_pythons, some_platforms, product(*(each for _, each in axes))):
            lock = {name: version for name, version in zip(companions, versions, strict=True) if version != _ABSENT}
            setting = python.python, platform.labels, platform.platform_is_stated, python.other_pythons
            installations = (Installation(lock | {bug.repro.subject: each}, *setting) for each in releases)
            rows.append([_entry(bug, each, answers) for each in installations])
    constraints = list(map(_constraint, bug.constraints))
    return AnswerTable(
        _texts(cuts), python_classes, platform_classes, [axis for axis, _ in axes], constraints, list(answers), rows
    )


def _entry(bug: BugEvidence, installation: Installation, answers: dict[Answer, int]) -> Entry:
    """Return the entry for an installation, and add the answers that it names to `answers`."""

    def number(others: dict[str, str]) -> int:
        asked = replace(installation, versions={**others, **installation.versions}) if others else installation
        standing = bug.standing(asked, constrained=False)
        return answers.setdefault((standing.affected, standing.basis, standing.why), len(answers))

    release = installation.release_of(bug.repro.subject)
    results = bug.measurements.closest(installation).get(release, []) if release else []
    deciding = bug.measurements.deciding_packages(results)
    if not deciding:
        return number({})
    cases = [{name: result.versions.get(name, "") for name in deciding} for result in results]
    return [*((case, number(case)) for case in cases), ({}, number(dict.fromkeys(deciding, "unlike any")))]


def _python_classes(
    bug: BugEvidence, entries: Sequence[Affected], choices: Sequence[Installation]
) -> tuple[list[int], list[Installation]]:
    """Class the choices of Python. One matters where the header names any, or a release was also run on another."""
    if any(entry.python for entry in entries):
        return _classes(choices, lambda each: (each.python, each.other_pythons))
    rivals = bug.measurements.rival_pythons()
    return _classes(choices, lambda each: each.python in rivals and each.python)


def _platform_classes(
    bug: BugEvidence, entries: Sequence[Affected], choices: Sequence[Installation]
) -> tuple[list[int], list[Installation]]:
    """Class the choices of platform by the labels that the header names, and the systems on which it was run."""
    named = {*bug.repro.header.needs, *(entry.platform for entry in entries if entry.platform)}
    relevant = named | {label for _, labels, _ in bug.measurements.by_setting for label in labels & SYSTEMS}
    return _classes(choices, lambda each: (each.labels & relevant, each.platform_is_stated or named <= SYSTEMS))


def _axis(bug: BugEvidence, entries: Sequence[Affected], position: int) -> tuple[Axis, list[str]]:
    """Return the axis of the companion at this position, and one version from each of its classes."""
    name = bug.measurements.companions[position]
    needed = [each for entry in entries for each in map(Requirement, entry.with_) if each.name == name]
    measured = {versions[position] for _, _, versions in bug.measurements.by_setting} - {""}
    cuts = _cuts([str(each.specifier) for each in needed], measured)

    def likeness(version: str) -> Hashable:
        if version in (_ABSENT, _UNPUBLISHED) or version in measured:
            return version
        return tuple(each.specifier.contains(version, prereleases=True) for each in needed)

    classes, versions = _classes([*_stretches(cuts), _UNPUBLISHED, _ABSENT], likeness)
    return Axis(name, _texts(cuts), classes), versions


def _constraint(requirement: Requirement) -> Constraint:
    cuts = _cuts([str(requirement.specifier)], ())
    violated = [violates(each, requirement) for each in _stretches(cuts)]
    return Constraint(requirement.name, _texts(cuts), violated, constraint_words(requirement))


def _classes(values: Iterable[T], likeness: Callable[[T], Hashable]) -> tuple[list[int], list[T]]:
    """Return the number of each value's class of like values, and the first value of each class."""
    first: dict[Hashable, tuple[int, T]] = {}
    numbers = [first.setdefault(likeness(each), (len(first), each))[0] for each in values]
    return numbers, [each for _, each in first.values()]


def _cuts(ranges: Iterable[str], measured: Iterable[str]) -> list[Version]:
    """Return in order the measured versions and the bounds of the ranges, a bound's first pre-release included."""
    bounds = {bound for each in ranges for bound in _bounds(each)}
    starts = {Version(f"{each.base_version}.dev0") for each in bounds}
    finals = {Version(each.base_version) for each in bounds}
    return sorted({*(release_order(each)[0] for each in measured), *bounds, *starts, *finals})


def _bounds(versions: str) -> Iterator[Version]:
    for clause in SpecifierSet(versions):
        try:
            bound = Version(Version(clause.version.removesuffix(".*")).public)
        except InvalidVersion:  # === takes any text
            continue
        yield bound
        if clause.operator == "~=" or clause.version.endswith(".*"):
            *head, last = bound.release[:-1] if clause.operator == "~=" else bound.release
            yield Version(f"{bound.epoch}!" + ".".join(map(str, [*head, last + 1])))


def _stretches(cuts: Sequence[Version]) -> Iterator[str]:
    """Yield a version from each stretch: one below all cuts, then each cut and a version just above it."""
    yield "0"
    for cut in cuts:
        yield str(cut)
        if cut.dev is not None:
            yield f"{str(cut).rpartition('dev')[0]}dev{cut.dev + 1}"
        else:
            yield f"{cut}.post0" if cut.pre and cut.post is None else f"{cut.base_version}.0.0.0.1"


def _texts(cuts: Sequence[Version]) -> list[str]:
    return list(map(str, cuts))
