"""`repro upgrade`: run what the schedule asks for until every failure of an upgrade is explained."""

import logging
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from harness.errors import Uninstallable
from harness.lockfiles.pins import Pins
from harness.search.breaks import Probe
from harness.search.release_lines import ReleaseLines
from harness.trials.resources import Resources
from harness.upgrades.answer import Upgrade
from harness.upgrades.command import Command
from harness.upgrades.conclusion import Conclusion
from harness.upgrades.dated import Day
from harness.upgrades.evidence import COMMAND, Evidence, Oracle
from harness.upgrades.folder import Folder
from harness.upgrades.journal import Journal, Progress
from harness.upgrades.lock_pair import LockPair, read_lock_pair
from harness.upgrades.run import Run
from harness.upgrades.schedule import Schedule, schedule

log = logging.getLogger(__name__)
_SLOWER, _LEAST_TIMEOUT = 10, 60.0
_COMPILER_WARNING = re.compile(r"invalid (?:octal )?escape|\" with .*literal|assertion is always true|finally. block")


def _fails_on_compiling(run: Run) -> bool:
    """Say whether a compiler's warning became an error, as it does in a suite with `filterwarnings = error`."""
    reasons = (*run.reasons.values(), *run.failures)
    return any(each.kind == "SyntaxError" and _COMPILER_WARNING.search(each.message) for each in reasons)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the search. `found` is what was known by then."""

    def __init__(self, found: Upgrade) -> None:
        self.found = found


def upgrade(
    resources: Resources,
    good: str,
    bad: str,
    argv: Sequence[str],
    *,
    python: str | None = None,
    extras: Sequence[str] = (),
    groups: Sequence[str] = (),
    with_: Sequence[str] = (),
    isolate: bool = False,
    timeout: float | None = None,
    repeat: int | None = None,
    jobs: int | None = None,
    same_output: bool = False,
    tolerance: float = 0,
    fresh: bool = False,
) -> Upgrade:
    """Find the breaks between two locks, each a path, REV:path or day. The command runs in the working folder."""
    if all(map(Day.parse, (good, bad))) and any(re.search(r"\bpy\.?test\b", word) for word in argv):
        with_ = (*with_, "pytest")  # many projects do not declare it
    try:
        pair = read_lock_pair(resources, (good, bad), python, extras, groups, with_)
    except Uninstallable as error:
        problem, _, tail = str(error).partition("\n")
        return Upgrade(problem=problem, tail=tail)
    if pair.good == pair.bad:
        return Upgrade(pair.catalog.python.version, problem=f"{good} and {bad} have the same packages here")
    folder, oracle = Folder(Path.cwd().resolve(), [resources.cache.root]), Oracle(same_output, tolerance, repeat or 1)
    files = [[pin.file.id for pin in (*pair.projects, *pair.catalog.lock(end).pins)] for end in (pair.good, pair.bad)]
    journal = Journal(resources.cache, folder, (argv, files, pair.catalog.python.version, oracle, isolate, timeout))
    command = Command(resources, pair, argv, folder, isolate=isolate, same_output=same_output)
    # Runs that share the user's folder may disturb each other, so they go side by side only on request.
    jobs = jobs or (resources.jobs if isolate else 1)
    search = _Search(resources, pair, command, folder, oracle, Progress() if fresh else journal.load(), timeout)
    try:
        search.run(journal, jobs)
    except KeyboardInterrupt:
        journal.save(search.progress)
        raise Interrupted(replace(search.answer(good, bad), interrupted=True, problem="")) from None
    journal.remove()
    return search.answer(good, bad)


class _Search:
    """Holds one search's progress, and chooses whether each run is in the user's folder or in a copy of it."""

    def __init__(
        self,
        resources: Resources,
        pair: LockPair,
        command: Command,
        folder: Folder,
        oracle: Oracle,
        progress: Progress,
        timeout: float | None,
    ) -> None:
        self._resources, self._pair, self._command, self._folder = resources, pair, command, folder
        self._oracle, self.progress, self._timeout = oracle, progress, timeout
        self._lines = ReleaseLines(pair.good, pair.bad, pair.catalog)
        self._resumed, self._runs = len(progress.runs), 0
        self._latest: tuple[Evidence, Schedule] | None = None
        self._announced: set[str] = set()

    def run(self, journal: Journal, jobs: int) -> None:
        if self._resumed:
            log.info("resuming with the %d runs of an interrupted search; --fresh starts again", self._resumed)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                while wanted := self._next()[:jobs]:
                    for run in pool.map(self._run, wanted):
                        self._add(run)
                        journal.save(self.progress)
            except BaseException:
                self._resources.cache.cancel.cancel()
                raise

    def answer(self, *names: str) -> Upgrade:
        progress, found = self.progress, Upgrade()
        if self._latest:
            repros = self._resources.project.repros(bundled=True) if self._latest[1].findings else []
            found = Conclusion(*self._latest, self._lines, self._pair, repros).answer(names)
        if self._latest and progress.copies is not None:
            evidence = self._latest[0]
            # In copies the folder was the cause if the runs now agree. Without copies, it may be if they do not.
            steady = set(progress.unsteady) - evidence.flaky
            if steady if progress.copies else evidence.flaky or self._folder.state.stale:
                found = replace(found, leftovers=tuple(self._folder.leftovers), in_copies=progress.copies)
        if progress.copies:
            explained = {COMMAND, *(test for each in found.breaks for test in each.tests), *found.unexplained}
            before = [test for test in found.failing_before if test in progress.failed_in_place]
            flaky = {*found.flaky, *progress.unsteady} - explained - set(before)
            found = replace(found, failing_before=tuple(before), flaky=tuple(sorted(flaky)))
        python, moved = self._pair.catalog.python.version, len(self._lines.names)
        return replace(found, python=python, moved=moved, runs=self._runs, resumed=self._resumed)

    def _evidence(self, runs: Sequence[Run]) -> Evidence:
        return Evidence(tuple(runs), self._pair.good, self._pair.bad, self._oracle)

    def _next(self) -> Sequence[Probe]:
        progress = self.progress
        if len(progress.runs) == 1 and not progress.as_if_compiled and _fails_on_compiling(progress.runs[0]):
            log.info("a package warns as it is compiled; going on as if pip had compiled it when installing it")
            progress.runs, progress.as_if_compiled = [], True
        if not progress.runs:
            return [Probe(self._pair.good, None)]
        evidence = self._evidence(self.progress.runs)
        if self.progress.copies is None and self._folder.leftovers and (unsteady := self._unsteady(evidence)):
            self._try_copies(evidence, unsteady)
            evidence = self._evidence(self.progress.runs)
        stale = self._folder.state.stale and self.progress.copies is None
        state = schedule(evidence, self._lines, folder_is_stale=stale)
        self._latest = evidence, state
        for finding in state.findings:
            words = " and ".join(
                f"{c.package} {c.first_bad.label if c.first_bad else 'removed'}" for c in finding.culprits
            )
            if words not in self._announced:
                self._announced.add(words)
                log.info("found so far: a break with %s", words)
        return state.wanted

    def _unsteady(self, evidence: Evidence) -> set[str]:
        """Return what passed and failed on one lock. With --repeat that is expected, except on GOOD."""
        return evidence.set_aside if self._oracle.repeat > 1 else evidence.disagreeing

    def _try_copies(self, evidence: Evidence, unsteady: set[str]) -> None:
        """Start again in copies of the folder, if all that is in doubt passes on GOOD in one."""
        progress, run = self.progress, self._run(Probe(self._pair.good, None), in_copy=True)
        self._log(run)
        checked = self._evidence([evidence.runs[0], run])
        progress.unsteady, progress.failed_in_place = sorted(unsteady), [*evidence.runs[0].failed, *run.broken_files]
        progress.copies = not checked.failed_in(run) & (evidence.broken | unsteady)
        if progress.copies:
            log.info("runs disagree, and have left files in this folder; starting again in copies without those")
        progress.runs = [run] if progress.copies else [each for each in progress.runs if not each.in_copy]

    def _run(self, probe: Probe, in_copy: bool = False) -> Run:
        """Run a probe. A lock's second run is in a copy if the first may have read what another lock's left."""
        progress = self.progress
        again = any(run.lock == probe.lock for run in progress.runs)
        in_copy |= (again and self._folder.state.stale) if progress.copies is None else progress.copies
        timeout = self._timeout or (max(_SLOWER * progress.runs[0].seconds, _LEAST_TIMEOUT) if progress.runs else None)
        return self._command.run(probe, timeout, in_copy=in_copy, as_if_compiled=progress.as_if_compiled)

    def _add(self, run: Run) -> None:
        self.progress.runs.append(run)
        self._log(run)

    def _log(self, run: Run) -> None:
        self._runs += not run.uninstallable
        evidence = self._evidence([*self.progress.runs[:1], run])
        if run.uninstallable:
            said = "cannot be installed"
        elif not evidence.tests and run.reasons and not self.progress.runs[0].passed:
            said = "no test passes"
        elif evidence.tests:
            failed = len(evidence.failed_in(run) - {COMMAND})
            asked = len(evidence.tests if run.selection is None else evidence.tests & run.selection)
            tests = "tests" if run.selection is None else "selected tests"
            said = f"{failed} of {asked} {tests} fail" if failed else f"{asked} of {asked} {tests} pass"
        else:
            said = next((str(each)[:150] for each in evidence.failures(run)), "passes")
        log.info("[%d] %s: %s", self._runs, self._name(run.lock), ascii(said)[1:-1])

    def _name(self, lock: Pins) -> str:
        """Say what a lock is, by how it differs from the nearer end."""
        name, end = min((("GOOD", self._pair.good), ("BAD", self._pair.bad)), key=lambda each: len(lock ^ each[1]))
        changed = sorted(f"{pin.name} {pin.label}" for pin in lock - end)
        changed += sorted(f"no {name}" for name in {pin.name for pin in end} - {pin.name for pin in lock})
        more = f" and {len(changed) - 3} more" if len(changed) > 3 else ""
        return f"as {name} but with {', '.join(changed[:3])}{more}" if changed else name
