"""`repro check`: which known bugs affect a lock or an upgrade. It runs nothing and needs no index."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from harness.checking.standing import Knowledge, Place, Standing
from harness.environments.target import HOST_OS
from harness.ledger.store import Ledger
from harness.ledger.timeline import current
from harness.lockfiles.active import active_packages, active_python
from harness.lockfiles.read import LockFile, likely_pythons
from harness.spec.project import Project
from harness.spec.repro import Repro

Effect = Literal["brings", "fixes", "keeps", "unknown", "none"]


class Bug(Struct, frozen=True):
    repro: Repro
    before: Standing
    after: Standing | None  # for an upgrade

    @property
    def effect(self) -> Effect | None:
        """What the upgrade does. A bug that was not known to be there before counts as brought."""
        if not self.after:
            return None
        if self.after.affected is None:
            return "unknown"
        if self.after.affected:
            return "keeps" if self.before.affected else "brings"
        return "fixes" if self.before.affected else "none"


class Check(Struct, frozen=True):
    lock: str | None  # None is the current environment
    to: str | None
    python: str
    platform: str
    bugs: tuple[Bug, ...]  # of the packages that are in either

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
    """Each lock is a path or REV:path. See `docs/bisect.md` for how results and headers are weighed."""
    matrix, name = project.matrix, platform or HOST_OS
    matrix.platform(name)
    files = [LockFile(each) for each in (lock, to) if each is not None]
    used, *others = [python or active_python()] if python or lock is None else likely_pythons(files)

    def place(file: LockFile | None) -> Place:
        own = python or (file and file.compiled_for) or used  # an upgrade may move to another Python
        pins = file.on(own, matrix.platforms[name].os, extras, groups).pins if file else ()
        versions = {pin.name: pin.version for pin in pins} if file else active_packages()
        return Place(versions, own, matrix.labels(name), platform is not None, tuple(others))

    places = [place(each) for each in ([None, *files] if lock is None else files)]
    ledger, bugs = Ledger(project.results_dir, project.bundled_results), []
    for repro in project.repros(bundled=True):
        if any(repro.subject in each.versions for each in places):
            knowledge = Knowledge(repro, current(repro, ledger.read(repro.id, tails=False)), matrix.labels)
            before, *after = map(knowledge.standing, places)
            bugs.append(Bug(repro, before, after[0] if after else None))
    return Check(lock, to, " to ".join(dict.fromkeys(each.python for each in places)), name, tuple(bugs))
