"""What the runs so far say of each test, and of the command as a whole. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations

from msgspec import Struct

from harness.failures.signature import Signature
from harness.lockfiles.pins import Pins
from harness.search.breaks import FAILS, PASSES, Answers, Question
from harness.search.repeats import Repeats, Tally
from harness.upgrades.output import difference
from harness.upgrades.run import Run

COMMAND = ""
"""Stands in the place of a test's id for the command as a whole."""

_MOST_UNREACHED = 6  # runs of one lock that may die before a test, until that test is undecided there


class Oracle(Struct, frozen=True):
    """Says what counts as a failure."""

    same_output: bool = False
    tolerance: float = 0
    repeat: int = 1  # above 1, a failure that comes and goes is sought and not set aside


class _Judged(Struct, frozen=True):
    """A run, with those of its tests that passed on GOOD."""

    run: Run
    passed: frozenset[str]
    failed: frozenset[str]


class Evidence:
    """Reads a list of runs, the first of which is the whole command on GOOD. Make a new one when there are more."""

    def __init__(self, runs: Sequence[Run], good: Pins, bad: Pins, oracle: Oracle) -> None:
        self.runs, self.good, self.bad, self.oracle = runs, good, bad, oracle
        self.before: dict[str, str] = {}  # each test's first outcome on GOOD
        for run in reversed(self.at(good)):
            self.before |= run.outcomes
        self.tests = frozenset(test for test in runs[0].collected if self.before.get(test) == "passed")
        self._judged = [self._judge(run) for run in runs]
        self._by_lock: dict[Pins, list[_Judged]] = defaultdict(list)
        for each in self._judged:
            self._by_lock[each.run.lock].append(each)
        self.flaky: set[str] = set()  # they passed and failed in runs that were alike
        self.whole_only: set[str] = {COMMAND}  # they may depend on other tests, so only whole runs count
        self._find_disagreements()

    def at(self, lock: Pins) -> list[Run]:
        return [run for run in self.runs if run.lock == lock]

    def since_last_whole(self, lock: Pins) -> list[Run]:
        """Return the last whole run of a lock, and the runs of that lock after it."""
        runs = self.at(lock)
        return runs[max((at for at, run in enumerate(runs) if run.selection is None), default=len(runs)) :]

    @property
    def nothing_passes(self) -> bool:
        """Whether the command fails on GOOD with no test that passes."""
        first = self.runs[0]
        return not self.tests and bool(first.failures or first.failed or first.broken_files)

    @property
    def disagreeing(self) -> set[str]:
        """The tests that passed and failed on one lock."""
        return self.flaky | (self.whole_only - {COMMAND})

    @cached_property
    def set_aside(self) -> set[str]:
        """The flaky tests that are not searched for. A failure that comes and goes, but never on GOOD, may be."""
        on_good = {test for each in self._by_lock[self.good] for test in each.failed}
        sought = self.flaky if self.oracle.repeat > 1 else self.flaky & {COMMAND}
        return self.flaky - (sought - on_good)

    @cached_property
    def broken(self) -> frozenset[str]:
        """The tests, and perhaps the command, that pass on GOOD and not on BAD, less those that are set aside."""
        on_bad = {test for each in self._by_lock[self.bad] for test in each.failed if self._counts(each, test)}
        return frozenset((on_bad & self.passing_on_good) - self.set_aside)

    @cached_property
    def passing_on_good(self) -> set[str]:
        """What passed on GOOD in a run that counts for it."""
        return {test for each in self._by_lock[self.good] for test in each.passed if self._counts(each, test)}

    @cached_property
    def not_passing(self) -> set[str]:
        """The tests that pass on GOOD and were not shown to pass on BAD, whether or not they can be searched for."""
        runs = self._by_lock[self.bad]
        passed = {test for each in runs for test in each.passed if self._counts(each, test)}
        # A test whose id is random looks flaky on GOOD, and fails on BAD under an id that GOOD never had.
        unsteady = {test.partition("[")[0] for test in self.set_aside}
        renamed = {test for each in runs for test in each.run.failed - self.before.keys()}
        renamed = {test for test in renamed if test.partition("[")[0] in unsteady}
        return {*self.broken, *(self.tests - passed - self.set_aside), *renamed} - {COMMAND} if runs else set()

    def failed_in(self, run: Run) -> frozenset[str]:
        return next(each.failed for each in self._judged if each.run is run)

    def questions(self, tests: Iterable[str]) -> list[Question]:
        """Group tests that have behaved alike in every run, in the order in which pytest collects them."""
        groups = [group] if (group := frozenset(tests)) else []
        for part in (self.whole_only, {COMMAND}, *(part for e in self._judged for part in (e.passed, e.failed))):
            groups = [half for group in groups for half in (group & part, group - part) if half]
        order = {test: at for at, test in enumerate(self.runs[0].collected)}
        return sorted(groups, key=lambda group: min(order.get(test, -1) for test in group))

    def history(self, question: Question, lock: Pins) -> list[tuple[int, bool]]:
        """Return the number of each run of this lock that answered the question, and whether it failed."""
        test = next(iter(question))
        return [
            (number, test in each.failed)
            for number, each in enumerate(self._judged)
            if each.run.lock == lock and self._counts(each, test) and (test in each.failed or test in each.passed)
        ]

    def tallies(self, question: Question) -> dict[Pins, Tally]:
        """Count the question's failures and passes on each lock, BAD first."""
        test, tallies = next(iter(question)), {}
        for lock in dict.fromkeys([self.bad, *self._by_lock]):
            runs = [each for each in self._by_lock[lock] if self._counts(each, test)]
            failed, passed = sum(test in each.failed for each in runs), sum(test in each.passed for each in runs)
            asked = [each.run for each in runs if each.run.selection is None or test in each.run.selection]
            if failed or passed:
                tallies[lock] = Tally(failed, passed)
            elif len(asked) >= (1 if test == COMMAND else _MOST_UNREACHED) or any(run.uninstallable for run in asked):
                tallies[lock] = Tally(undecided=1)
        return tallies

    def repeats(self, question: Question) -> Repeats[Pins]:
        return Repeats(self.tallies(question), self.oracle.repeat)

    def answers(self, question: Question) -> Answers:
        """Return what is settled of a question on each lock. Only the command's failures are told apart."""
        told_apart = COMMAND in question and not self.oracle.same_output
        return {
            lock: None if shown is None else PASSES if not shown else self._key(lock) if told_apart else FAILS
            for lock, shown in self.repeats(question).evidence().items()
        }

    def reasons(self, test: str, lock: Pins) -> Sequence[Signature]:
        """Return why a test failed on a lock; for the command, each of its failures. Empty if it did not fail."""
        run = next((each.run for each in self._by_lock[lock] if test in each.failed), None)
        return () if not run else self.failures(run) if test == COMMAND else [run.reason(test)]

    def failures(self, run: Run) -> Sequence[Signature]:
        """Return the failures of the command as a whole."""
        if run.failures or not self.oracle.same_output:
            return run.failures
        return list(filter(None, [difference(self.runs[0].stdout, run.stdout, self.oracle.tolerance)]))

    def key(self, signature: Signature) -> str:
        """Return what is equal for all runs of one failure. That leaves out a message that differs between them."""
        vague = signature.key(with_message=False)
        return vague if vague in self._varying_messages else signature.key()

    def _key(self, lock: Pins) -> str:
        return "\n".join(sorted(set(map(self.key, self.reasons(COMMAND, lock)))))

    @cached_property
    def _varying_messages(self) -> set[str]:
        """The keys, without their messages, of failures whose message differed between two runs of one lock."""
        return {
            one.key(with_message=False)
            for runs in self._by_lock.values()
            for first, second in combinations([each.run for each in runs if each.run.failures][:10], 2)
            for one, other in zip(first.failures, second.failures, strict=False)
            if one.key(with_message=False) == other.key(with_message=False) and one.key() != other.key()
        }

    def _counts(self, judged: _Judged, test: str) -> bool:
        return judged.run.selection is None or test not in self.whole_only

    def _judge(self, run: Run) -> _Judged:
        if run.uninstallable:
            return _Judged(run, frozenset(), frozenset())
        asked = self.tests if run.selection is None else self.tests & run.selection
        passed = asked & run.passed
        unreached = run.unreached if run.outcomes else set()  # if pytest dies before any test, they all fail
        failed = asked - passed - unreached
        # The command's own status tells something only where it was 0 on GOOD, and no test accounts for it.
        if run.selection is None and not self.runs[0].failures:
            if not self.failures(run):
                passed |= {COMMAND}
            elif not (failed or unreached):
                failed |= {COMMAND}
        return _Judged(run, passed, failed)

    def _find_disagreements(self) -> None:
        for runs in self._by_lock.values():
            by_selection: dict[frozenset[str] | None, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
            for each in runs:
                by_selection[each.run.selection][0].update(each.passed)
                by_selection[each.run.selection][1].update(each.failed)
            passed, failed = (set[str]().union(*(pair[side] for pair in by_selection.values())) for side in (0, 1))
            self.whole_only |= passed & failed
            for own_passed, own_failed in by_selection.values():
                self.flaky |= own_passed & own_failed
        on_good = self.at(self.good)
        self.flaky |= {t for run in on_good for t in run.failed} & {
            t for run in on_good for t in run.passed
        } - self.tests
