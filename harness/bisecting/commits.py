"""Traces a change between two releases to the commit that made it."""

import tarfile
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache
from io import BytesIO
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from harness import files
from harness.bisecting.cause import Cause
from harness.bisecting.clone import Clone, Commit
from harness.bisecting.overlay import overlay, python_files
from harness.bisecting.probes import Crossed, Crossings
from harness.bisecting.release_commit import ReleaseCommit, release_commit
from harness.environments.environments import Environments
from harness.environments.lock import Distribution, Pin
from harness.errors import InputError, Uninstallable
from harness.ledger.timeline import Change
from harness.lockfiles.pins import Locked, by_name
from harness.search.moves import fits, swap


class Trace(Struct, frozen=True):
    commits: tuple[Commit, ...] = ()  # the change is in one of these, newest first
    over: str | None = None  # the release over whose wheel the commits' Python files were laid
    reverse: bool = False  # the commit is on the older release's own branch, and made the opposite change there
    problem: str = ""
    bad_input: bool = False
    releases: tuple[ReleaseCommit, ...] = ()  # the commits between which it searched, and how each was found


def trace(
    environments: Environments, clone: Clone, crossings: Crossings, name: str, change: Change, cause: Cause | None
) -> Trace:
    """Find the commit of the package `name`, whose repository was cloned, that made a change."""
    if cause and name not in cause.names:
        return Trace(problem=f"no commit of {name} was looked for, since the cause lies elsewhere")
    try:
        releases = tuple(release_commit(clone, environments, name, each) for each in (change.before, change.after))
        old, new = (each.commit for each in releases)
        fork = clone.merge_bases(old, new)[0]
    except InputError as error:
        return Trace(problem=str(error), bad_input=True)
    if old == new:
        return Trace(problem=f"both releases lead to the commit {old[:10]}", releases=releases)
    own = [pair for pair in (cause.pairs if cause else ()) if len({by_name(each.pins).get(name) for each in pair}) > 1]
    with_bug, clean = own[0] if own else crossings.ends
    fixed = change.kind == "fixed"
    with environments.cache.scratch() as folder:
        sides = {old: with_bug if fixed else clean, new: clean if fixed else with_bug}
        return replace(_Tracer(environments, clone, crossings, name, sides, fixed, folder).run(fork), releases=releases)


class _Tracer:
    """Searches the commits between two releases.

    A `way` is how a commit is installed: None builds it, and a release's commit lays it over that release's wheel.
    """

    def __init__(
        self,
        environments: Environments,
        clone: Clone,
        crossings: Crossings,
        name: str,
        sides: dict[str, Crossed],
        fixed: bool,
        folder: Path,
    ) -> None:
        """`sides` has the locks on either side of the change, by their tags' commits, the older first."""
        self._environments, self._clone, self._crossings = environments, clone, crossings
        self._name, self._sides, self._fixed, self._folder = name, sides, fixed, folder
        self._old, self._new = sides
        self._tagged: dict[str, set[str]] = {}
        self._lock = cache(self._lock_at)

    def run(self, fork: str) -> Trace:
        pure = all(self._released(tag).file.filename.endswith(("-any.whl", ".tar.gz", ".zip")) for tag in self._sides)
        if pure and self._differ(self._old, self._new, None):
            return self._search(fork, lambda commit: [None])
        if any(self._changed(tag, tag) is not (tag == self._new) for tag in self._sides):
            return Trace(problem="the releases' commits do not behave as the releases do, so none can be judged")
        return self._search(fork, lambda commit: sorted(self._sides, key=lambda tag: self._clone.distance(tag, commit)))

    def _search(self, fork: str, ways: Callable[[str], list[str] | list[None]]) -> Trace:
        def changed(commit: str) -> bool | None:
            return next((found for way in ways(commit) if (found := self._changed(commit, way)) is not None), None)

        at_fork = changed(fork)
        if at_fork:
            left = self._clone.bisect(fork, self._old, lambda commit: _opposite(changed(commit)))
        else:
            left = self._clone.bisect(self._old if at_fork is None else fork, self._new, changed)
        # With two wheels in play, what looks like a commit may be the place where the nearest wheel changes.
        below = [parent for commit in left for parent in self._clone.parents(commit) if parent not in left]
        for way in ways(left[0]):
            for parent in below:
                if self._differ(*((left[0], parent) if at_fork else (parent, left[0])), way):
                    over = self._released(way).version if way else None
                    return Trace(tuple(map(self._clone.commit, left)), over, reverse=bool(at_fork))
        if ways(left[0]) == [None]:
            return Trace(problem=f"git bisect ended at {left[0][:10]}, but the commit before it could not confirm that")
        return Trace(problem="no commit's Python files flip the outcome over one wheel; it may lie in compiled code")

    def _differ(self, unchanged: str, changed: str, way: str | None) -> bool:
        """Return whether the two commits are as before and after the change, on a second run too."""

        def differ() -> bool:
            return self._changed(unchanged, way) is False and self._changed(changed, way) is True

        if not differ():
            return False
        before, after = self._lock(unchanged, way), self._lock(changed, way)
        assert before and after
        self._crossings.explorer.answer(lambda _: None, lambda _: [(before, after) if self._fixed else (after, before)])
        return differ()

    def _changed(self, commit: str, way: str | None) -> bool | None:
        lock = self._lock(commit, way)
        shown = self._crossings.explorer.shows(lock) if lock else None
        return None if shown is None else shown is not self._fixed

    def _lock_at(self, commit: str, way: str | None) -> Crossed | None:
        """Return a lock of the commit with one of the two releases' packages, or else with what it asks for."""
        side = self._sides[way or self._new]
        catalog = self._crossings.catalog(side.python)
        try:
            file = self._overlaid(commit, way) if way else self._archived(commit)
        except Uninstallable:
            return None
        pin = Locked(self._name, file.version, f"{commit[:12]} {way or ''}")
        catalog.assign(pin, Pin(self._name, file, local=True))
        if way:
            return Crossed(side.python, swap(side.pins, pin))
        newer, older = side.pins, self._sides[self._old].pins
        fitting = next((swap(pins, pin) for pins in (newer, older) if fits(pin, pins, catalog)), None)
        return Crossed(side.python, fitting or catalog.fit(pin, older, newer) or swap(newer, pin))

    def _released(self, tag: str) -> Pin:
        side = self._sides[tag]
        return self._crossings.catalog(side.python).file(by_name(side.pins)[self._name])

    def _archived(self, commit: str) -> Distribution:
        """Return the commit as an sdist of its own day, so that it is built with the tools of that day."""
        self._clone.check_out(commit)
        path, version = self._folder / f"{commit}.tar", self._released(self._new).version
        with tarfile.open(path, "w") as tar:
            folder = self._clone.project_folder(self._name)
            tar.add(folder, "source", filter=lambda each: None if "/.git/" in f"{each.name}/" else each)
            # Builds that take their version from git fall back on this file.
            declared = f"Metadata-Version: 1.0\nName: {self._name}\nVersion: {version}\n".encode()
            member = tarfile.TarInfo("source/PKG-INFO")
            member.size = len(declared)
            tar.addfile(member, BytesIO(declared))
        day = datetime.fromisoformat(self._clone.commit(commit).date).replace(tzinfo=UTC) + timedelta(days=1)
        content = files.digest(self._name, version, commit)
        file = Distribution(f"{self._name}-{commit[:10]}.tar", version, path.as_uri(), uploaded=day, content=content)
        self._environments.store.metadata(file, self._crossings.catalog(self._sides[self._new].python).python)
        return file

    def _overlaid(self, commit: str, tag: str) -> Distribution:
        released, store = self._released(tag).file, self._environments.store
        python = self._crossings.catalog(self._sides[tag].python).python
        path = self._folder / f"{commit}-{tag}.whl"
        with self._environments.cache.using([store.name(released, python)]):
            site = store.unpacked(released, python) / "site"
            if tag not in self._tagged:
                self._clone.check_out(tag)
                self._tagged[tag] = set(python_files(site, self._clone.folder))
            self._clone.check_out(commit)
            overlay(site, self._tagged[tag], self._clone.folder, path)
        return Distribution(path.name, released.version, path.as_uri(), content=files.sha256(path)[:20])


def _opposite(changed: bool | None) -> bool | None:
    return None if changed is None else not changed
