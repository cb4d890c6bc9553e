"""`repro bisect --commits`: finds the commit that brings or fixes a bug between any two refs."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from harness.bisecting.clone import Clone, Commit
from harness.bisecting.overlay import overlay, python_files
from harness.bisecting.release_commit import release_commit
from harness.errors import HarnessError, InputError, Uninstallable
from harness.ledger.result import Outcome
from harness.runs.driver import Answer, Driver
from harness.runs.record import record_failure
from harness.search.explore import Explorer
from harness.search.repeats import Tally
from harness.spec.cell import Series
from harness.spec.repro import Repro
from harness.trials.resources import Resources


class CommitBisection(Struct, frozen=True):
    repro: Repro
    series: Series  # all commits get the dependencies of one day
    ends: tuple[Commit, Commit]
    size: int  # the number of commits between the ends, the newer end included
    answers: dict[Commit, Answer]  # oldest first
    over: str | None  # the release over whose wheel the commits' Python files were laid
    kind: Literal["regressed", "fixed"] | None = None  # None where no change was found
    commits: tuple[Commit, ...] = ()  # the change is in one of these, newest first
    before: str = ""  # the commit that they were compared with
    reverse: bool = False  # they are on the older end's own branch, and made the opposite change there
    confidence: float | None = None
    problem: str = ""

    @property
    def exit_status(self) -> int:
        return 0 if self.commits else 3


def bisect_commits(driver: Driver, repro: Repro, series: Series, repository: str, refs: str) -> CommitBisection:
    """Run `git bisect` between the ends of `refs`, whichever of them has the bug. Nothing is stored."""
    cache = driver.resources.cache
    with cache.scratch() as folder, cache.scratch() as wheels:
        clone = Clone(repository, folder)
        old, new = clone.range(refs)
        if old == new:
            raise InputError(f"--commits: both ends of {refs} are the commit {old[:10]}")
        if clone.merge_bases(old, new) == [new]:
            old, new = new, old
        # Dependencies that moved with the commits would get their changes blamed on a commit.
        days = [clone.commit(each).date for each in (new, old)] if series.as_of == "release" else [series.as_of]
        for day in dict.fromkeys(days):
            search = _CommitSearch(driver, repro, replace(series, as_of=day), clone, new, wheels)
            if None not in (search.shows(old), search.shows(new)):
                break
        return search.between(old, new)


def ends_as_releases(resources: Resources, repository: str, refs: str) -> list[str | None]:
    """Return the ends of `refs` as `--release` takes them, the newer first."""
    with resources.cache.scratch() as folder:
        return [f"git+{repository}@{commit}" for commit in reversed(Clone(repository, folder).range(refs))]


class _CommitSearch:
    """Runs commits as cells of one series. A library with compiled parts has them from one release's wheel."""

    def __init__(self, driver: Driver, repro: Repro, series: Series, clone: Clone, newest: str, wheels: Path) -> None:
        self._driver, self._repro, self._series, self._clone, self._wheels = driver, repro, series, clone, wheels
        self._answers: dict[str, Answer] = {}
        self._over = self._compiled_release(_day_after(clone.commit(newest)))
        self._tagged: set[str] | None = None
        if self._over:
            self._setup = driver.setups.of(repro, series.at(self._over))
            self._series = replace(series, python=series.python or self._setup.python.minor)
        self._noisy = bool(repro.header.measure)
        repeat = 1 if self._noisy else driver.options.repeat or repro.header.repeat
        self._explorer = Explorer(self._run, repeat=repeat, noisy=self._noisy, cancel=driver.resources.cache.cancel)
        self.shows = self._explorer.shows

    def between(self, old: str, new: str) -> CommitBisection:
        was, now = self.shows(old), self.shows(new)
        if was is None or now is None:
            return self._found(old, new, problem="an end is neither reproduced nor clean; choose one that can run it")
        if was == now:
            both = "reproduced" if now else "clean"
            return self._found(old, new, problem=f"both ends are {both}, and the commits between were not tested")
        fork = self._clone.merge_bases(old, new)[0]
        at_fork = self.shows(fork)
        reverse = at_fork == now
        start, end, goal = (fork, old, was) if reverse else (old if at_fork is None else fork, new, now)
        left = self._clone.bisect(start, end, lambda commit: None if (s := self.shows(commit)) is None else s == goal)
        for parent in (parent for commit in left for parent in self._clone.parents(commit) if parent not in left):
            pair = (left[0], parent) if goal else (parent, left[0])
            if self._confirmed(*pair):
                return replace(
                    self._found(old, new),
                    kind="regressed" if now else "fixed",
                    commits=tuple(map(self._clone.commit, left)),
                    before=parent,
                    reverse=reverse,
                    confidence=self._explorer.confidence(*pair),
                )
        return self._found(old, new, problem=f"git bisect ended at {left[0][:10]}, but its parent did not confirm that")

    def _confirmed(self, with_bug: str, clean: str) -> bool:
        """Return whether the one commit shows the bug and the other does not, on a second run too."""
        if (self.shows(with_bug), self.shows(clean)) != (True, False):
            return False
        self._explorer.answer(lambda _: None, lambda _: [(with_bug, clean)])
        return (self.shows(with_bug), self.shows(clean)) == (True, False)

    def _found(self, old: str, new: str, problem: str = "") -> CommitBisection:
        clone = self._clone
        answers = {clone.commit(each): self._answers[each] for each in clone.oldest_first(self._answers)}
        ends = clone.commit(old), clone.commit(new)
        return CommitBisection(
            self._repro, self._series, ends, clone.distance(old, new), answers, self._over, problem=problem
        )

    def _run(self, commit: str, times: int) -> Tally:
        try:
            cell = self._series.at(self._release_of(commit))
        except Uninstallable as error:
            answer = Answer(self._repro, record_failure(self._repro, self._series.at(f"0@{commit[:20]}"), error, {}))
        else:
            repeat = None if self._noisy else times
            answer = self._driver.answer(self._repro, cell, repeat=repeat, fresh=True, store=False)
        result = answer.result
        if not result.outcome.storable:  # the machine's doing, which no other commit would escape
            raise HarnessError(f"{commit[:10]} could not be run: {result.detail}")
        if commit not in self._answers or self._answers[commit].result.outcome is Outcome.CLEAN:
            self._answers[commit] = answer
        counts = Counter([result.outcome.value] if self._noisy else result.counts or [result.outcome.value])
        reproduced, clean = counts[Outcome.REPRODUCED], counts[Outcome.CLEAN]
        return Tally(reproduced, clean, counts.total() - reproduced - clean)

    def _release_of(self, commit: str) -> str:
        subject, unpublished = self._repro.subject, self._driver.resources.unpublished
        if self._over:
            return unpublished.release(subject, str(self._overlaid(commit, self._over)))
        self._clone.check_out(commit)
        folder = self._clone.project_folder(subject)
        pin = unpublished.snapshot(folder, day=_day_after(self._clone.commit(commit)))
        if pin.name != subject:
            raise InputError(f"{self._clone.repository} holds {pin.name}, but the repro's subject is {subject}")
        return f"{pin.version}@{pin.file.id}"

    def _compiled_release(self, day: datetime) -> str | None:
        """Return the newest release of that day, if its wheels are for particular platforms."""
        releases = [each for each in self._driver.resources.index.releases(self._repro.subject) if not each.yanked]
        nearest = [each for each in releases if not each.date or each.date <= day][-1:] or releases[:1]
        wheels = [file.filename for each in nearest for file in each.files if file.is_wheel]
        return nearest[0].version if wheels and not any(each.endswith("-any.whl") for each in wheels) else None

    def _overlaid(self, commit: str, release: str) -> Path:
        environments, subject, python = self._driver.resources.environments, self._repro.subject, self._setup.python
        file = next(pin.file for pin in self._setup.lock.pins if pin.name == subject)
        wheel = self._wheels / commit / f"{subject.replace('-', '_')}-{file.version}-py3-none-any.whl"
        wheel.parent.mkdir(exist_ok=True)
        with environments.cache.using([environments.store.name(file, python)]):
            site = environments.store.unpacked(file, python) / "site"
            if self._tagged is None:
                self._clone.check_out(release_commit(self._clone, environments, subject, release).commit)
                self._tagged = set(python_files(site, self._clone.folder))
            self._clone.check_out(commit)
            overlay(site, self._tagged, self._clone.folder, wheel)
        return wheel


def _day_after(commit: Commit) -> datetime:
    return datetime.fromisoformat(commit.date).replace(tzinfo=UTC) + timedelta(days=1)
