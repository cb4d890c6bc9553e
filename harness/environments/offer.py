"""Which releases of a package the resolver may choose from. Pure, and the whole of the dating policy."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import lru_cache

import msgspec
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from harness.environments.index import Release
from harness.environments.lock import Distribution
from harness.environments.metadata import lenient_range
from harness.environments.target import Interpreter, Target, tag_ranks


class Candidate(msgspec.Struct, frozen=True):
    file: Distribution
    date: datetime | None
    relaxed: str = ""  # what choosing it gives up


class Offer(msgspec.Struct, frozen=True):
    offered: list[Candidate]
    reserve: list[Candidate]  # for when nothing offered satisfies a requirement; the best first

    def widened(self, wanted: SpecifierSet) -> "Offer | None":
        """With the first of the reserve that satisfies `wanted`, if one is needed and there is one."""

        def satisfies(candidate: Candidate) -> bool:
            pinned = any(clause.operator in ("==", "===") for clause in wanted)
            return (pinned or not candidate.file.yanked) and wanted.contains(candidate.file.version, prereleases=True)

        if any(map(satisfies, self.offered)):
            return None
        fitting = list(filter(satisfies, self.reserve))
        finals = [each for each in fitting if not Version(each.file.version).is_prerelease]
        return Offer([*self.offered, (finals or fitting)[0]], self.reserve) if fitting else None


def offer(
    name: str,
    releases: Sequence[Release],
    python: Interpreter,
    cutoff: datetime | None,
    held: Collection[str] = (),
    unbuildable: Collection[str] = (),
) -> Offer:
    current: list[Candidate] = []
    later: list[Candidate] = []
    source: list[Candidate] = []
    compiled = False
    for release in reversed(releases):
        in_time = cutoff is None or (release.date <= cutoff if release.date else release.linked)
        # Once a package publishes binaries for this system, no wheel means no support for this Python.
        # Compiling that release, or an ancient one before it, takes minutes and seldom works.
        compiled = compiled or (in_time and _has_binaries(release, python.target))
        file = best_file(release, python)
        if not file or file.id in unbuildable or (not in_time and not release.date):
            continue
        label = f"{name} {release.version}"
        if not in_time:
            later.append(Candidate(file, release.date, f"{label} is newer than the cut-off: nothing older fits"))
        elif compiled and not file.is_wheel:
            source.append(Candidate(file, release.date))
        elif cutoff and file.uploaded and file.uploaded > cutoff:
            current.append(Candidate(file, release.date, f"{label}: its wheel came after the cut-off"))
        else:
            current.append(Candidate(file, release.date))
    later.sort(key=lambda each: (not each.file.is_wheel, each.date or datetime.min.replace(tzinfo=UTC)))
    if not held:
        return Offer(current, [*later, *source])
    versions = set(map(Version, held))

    def kept(candidates: list[Candidate]) -> list[Candidate]:
        return [
            Candidate(each.file, each.date, f"{name} is held to {each.file.version}")
            for each in candidates
            if Version(each.file.version.partition("+")[0]) in versions
        ]

    return Offer(kept(current), [*kept(later), *current, *later, *source])


def best_file(release: Release, python: Interpreter) -> Distribution | None:
    """The wheel that fits best, whenever it was uploaded; else the sdist."""
    ranks = tag_ranks(python.minor, python.target)
    best, best_rank = None, (True, len(ranks) + 1)
    for file in reversed(release.files):  # a later build of the same wheel replaces an earlier one
        rank = _rank(file.filename, ranks) if file.is_wheel else len(ranks)
        if rank is not None and (file.yanked, rank) < best_rank and supports(file.requires_python, python.version):
            best, best_rank = file, (file.yanked, rank)
    return best


@lru_cache(maxsize=4096)
def supports(requires_python: str, python: str) -> bool:
    return lenient_range(requires_python).contains(python, prereleases=True)


def _rank(filename: str, ranks: dict[str, int]) -> int | None:
    interpreters, abis, platforms = (part.split(".") for part in filename[:-4].split("-")[-3:])
    tags = (f"{interpreter}-{abi}-{platform}" for interpreter in interpreters for abi in abis for platform in platforms)
    return min((ranks[tag] for tag in tags if tag in ranks), default=None)


def _has_binaries(release: Release, target: Target) -> bool:
    system = {"linux": "linux", "windows": "win_", "macos": "macosx"}[target.os]
    return any(file.is_wheel and system in file.filename.rpartition("-")[2] for file in release.files)
