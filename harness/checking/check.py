"""Finds which known bugs affect a lock or an upgrade. It runs nothing and needs no index."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from harness.checking.catalogue import Catalogue
from harness.checking.evidence import Standing
from harness.checking.fixes import Fix, Upgrade, best_upgrade, first_fix, outlook
from harness.checking.installation import read_installations
from harness.checking.usage import Usage, usage_of
from harness.environments.target import HOST_OS
from harness.spec.project import Project
from harness.spec.repro import Repro

Effect = Literal["brings", "fixes", "keeps", "unknown", "none"]


class Bug(Struct, frozen=True):
    """One known bug, and whether it affects the lock or each lock of an upgrade."""

    repro: Repro
    before: Standing
    after: Standing | None  # for an upgrade
    fix: Fix | None = None  # where it affects the last lock
    usage: Usage = Usage()

    @property
    def effect(self) -> Effect | None:
        """Return what the upgrade does. A bug that was not known to be there before counts as brought."""
        if not self.after:
            return None
        if self.after.affected is None:
            return "unknown"
        if self.after.affected:
            return "keeps" if self.before.affected else "brings"
        return "fixes" if self.before.affected else "none"

    @property
    def last(self) -> Standing:
        """Return its standing in the last lock."""
        return self.after or self.before


class Check(Struct, frozen=True):
    """What `repro check` found."""

    lock: str | None  # None is the current environment
    to: str | None
    python: str
    platform: str
    bugs: tuple[Bug, ...]  # of the packages that are in either; those that affect the user's own code come first
    upgrades: tuple[Upgrade, ...] = ()  # from the last lock, one for each package that has a fix

    @property
    def exit_status(self) -> int:
        return int(any(bug.effect == "brings" for bug in self.bugs))


def check(
    project: Project,
    lock: str | None = None,
    to: str | None = None,
    *,
    python: str | None = None,
    platform: str | None = None,
    extras: Sequence[str] = (),
    groups: Sequence[str] = (),
) -> Check:
    """Check a lock, or the upgrade from it to another. Each is a path or REV:path."""
    locks = [lock] if to is None else [lock, to]
    installations = read_installations(project.matrix, locks, python, platform, extras, groups)
    catalogue, last = Catalogue(project), installations[-1]
    repros = [repro for repro in catalogue.repros if any(repro.subject in each.versions for each in installations)]
    usage = usage_of(repros, project.root, [project.repros_dir])
    bugs, upgrades = [], []
    for subject in dict.fromkeys(repro.subject for repro in repros):
        outlooks = {}
        for evidence in catalogue.bugs_of(subject):
            standings = [evidence.standing(each) for each in installations]
            later = outlook(evidence, last, catalogue.releases_of(subject))
            outlooks[evidence.repro.id] = standings[-1].affected, later
            fix = first_fix(later) if standings[-1].affected else None
            after = None if to is None else standings[1]
            bugs.append(Bug(evidence.repro, standings[0], after, fix, usage[evidence.repro.id]))
        if upgrade := best_upgrade(subject, last.versions.get(subject, ""), outlooks):
            upgrades.append(upgrade)
    bugs.sort(key=_rank)
    order = [bug.repro.subject for bug in bugs if bug.last.affected and bug.usage.imported]
    upgrades.sort(key=lambda each: ([*order, each.package].index(each.package), -len(each.fixes)))
    pythons = " to ".join(dict.fromkeys(each.python for each in installations))
    return Check(lock, to, pythons, platform or HOST_OS, tuple(bugs), tuple(upgrades))


def _rank(bug: Bug) -> tuple[bool, bool, float, str]:
    """Sort by use where the user's code imports the subject, certain bugs first, and else by id."""
    is_possible = bug.usage.imported and (bug.before.affected or bug.last.affected is not False)
    is_certain = is_possible and (bug.before.affected or bug.last.affected)
    return not is_certain, not is_possible, -bug.usage.score if is_possible else 0, bug.repro.id
