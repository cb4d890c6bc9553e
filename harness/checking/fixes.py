"""Finds the release that fixes a bug, and the smallest upgrade of a package that fixes the most."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from packaging.specifiers import SpecifierSet

from harness.checking.evidence import BugEvidence
from harness.checking.installation import Installation
from harness.ledger.timeline import release_order

# Whether a bug affects each later release of its subject, in order, with all other packages as they are.
Outlook = Mapping[str, bool | None]


class Fix(Struct, frozen=True):
    release: str
    is_exact: bool  # false where the release before it is unknown, so that the fix may be older

    def __str__(self) -> str:
        return f"fixed {'in' if self.is_exact else 'by'} {self.release}"


class Upgrade(Struct, frozen=True):
    """A move of one package, and the ids of the repros whose bugs it is known to fix and to bring."""

    package: str
    release: str
    to: str
    fixes: tuple[str, ...]
    brings: tuple[str, ...]


def final_releases(published: Iterable[str], bug: BugEvidence) -> list[str]:
    """Return the final releases of a bug's subject: the listed ones, those run, and newer ones named as its fix."""
    known = [each.partition("+")[0] for each in published]
    known += [release for results in bug.measurements.by_setting.values() for release in results]
    entries = bug.repro.header.affected or ()
    declared = [each.version for entry in entries for each in SpecifierSet(entry.releases) if each.operator == "<"]
    newest = max(map(release_order, known), default=release_order("0"))
    known += [each for each in declared if release_order(each) > newest]
    return [each for each in known if not release_order(each)[0].is_prerelease]


def merged_releases(lists: Iterable[Iterable[str]]) -> list[str]:
    """Return the releases of several lists in order, each in one spelling."""
    spellings = {release_order(each): each for each in sorted({each for releases in lists for each in releases})}
    return [spellings[each] for each in sorted(spellings)]


def outlook(bug: BugEvidence, installation: Installation, releases: Sequence[str]) -> Outlook:
    """Return whether the bug affects each of the releases that is newer than the installed one."""
    subject = bug.repro.subject
    installed = installation.release_of(subject) if subject in installation.versions else None
    later = [each for each in releases if installed and release_order(each)[0] > installed]
    return {each: bug.standing(installation.with_release(subject, each)).affected for each in later}


def first_fix(later: Outlook) -> Fix | None:
    """Return the first release that is known to be free of a bug that the installed one has."""
    before: bool | None = True
    for release, affected in later.items():
        if affected is False:
            return Fix(release, bool(before))
        before = affected
    return None


def best_upgrade(package: str, release: str, bugs: Mapping[str, tuple[bool | None, Outlook]]) -> Upgrade | None:
    """Return the upgrade that fixes the most; of equal ones, the smallest of those that bring the fewest.

    `bugs` holds for each repro's id whether it affects the installed release, and its outlook.
    """
    upgrades = [
        Upgrade(
            package,
            release,
            to,
            tuple(name for name, (now, later) in bugs.items() if now and later[to] is False),
            tuple(name for name, (now, later) in bugs.items() if now is False and later[to]),
        )
        for to in next((later for _, later in bugs.values()), ())
    ]
    best = max(upgrades, key=lambda each: (len(each.fixes), -len(each.brings)), default=None)
    return best if best and best.fixes else None
