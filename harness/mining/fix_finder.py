"""Decides whether one candidate fixed a bug, by running its tests on the releases around it."""

from collections.abc import Collection, Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import Uninstallable
from harness.mining import signs
from harness.mining.commit_runs import CommitRuns, Rejected, Run
from harness.mining.history import Candidate, History
from harness.mining.pointer import PointerText, SymptomKeys, function_of, symptom_of, title_of
from harness.mining.releases import ReleaseLine
from harness.mining.syntax import ChangedTest
from harness.platforms.base import PytestCase, is_named
from harness.trials.pytest_cases import describe_case, failed_in_body

_MOST_SOURCE_FILES = 40  # a commit with more reformats or reorganises
_MOST_WITHOUT_FIX = 8  # source files of a commit that does not speak of a fix
_MOST_FUNCTIONS_RUN = 20
_MOST_FUNCTIONS_KEPT, _MOST_PARAMETERS_KEPT = 5, 4
_HANG_MARGIN = 5  # a run is a hang only if the timeout is this many times as long as the fixed release takes


class Fix(Struct, frozen=True):
    """The tests that show a bug, and the releases around its fix."""

    pointer: PointerText
    before: str
    after: str


class FixFinder:
    """Judges one candidate. The cheapest checks come first, since most candidates are features.

    `trusted` is None unless the user keeps the commit, and then holds the tests that they named, if any.
    """

    def __init__(
        self, history: History, line: ReleaseLine, candidate: Candidate, trusted: Sequence[str] | None
    ) -> None:
        self._history, self._line, self._candidate, self._trusted = history, line, candidate, trusted
        after = line.first_with(candidate.commit)
        if not after:
            raise Rejected("no release has this commit yet")
        before = line.previous(after)
        if not before:
            raise Rejected(f"no release comes before {after}, the first that has this commit")
        self._before, self._after = before, after
        if trusted is None and len(candidate.source_files) > _MOST_SOURCE_FILES:
            raise Rejected(f"it changes {len(candidate.source_files)} source files, too many for one fix")
        self._change = history.source_change(candidate)
        self._changed = {} if trusted else {each.id: each for each in self._tests_worth_running()}

    @property
    def tests(self) -> Sequence[str]:
        """The tests to run."""
        return self._trusted or list(self._changed)

    def fix(self, runs: CommitRuns) -> Fix:
        """Run the tests and return the fix that they show. Raises Rejected."""
        try:
            runs.add_imported_packages(self._before)
            old, failing = self._failing_before(runs)
            known = runs.pointer
            fixed, new = self._passing_after(runs, failing)
            if runs.pointer != known:  # packages were added, and both sides must have the same
                old = runs.on(self._before, fixed)
        except Uninstallable as error:
            raise Rejected(f"the tests' environment cannot be installed: {str(error).splitlines()[0]}") from None
        symptoms = {test: symptom for test in fixed if (symptom := self._symptom(test, old, new, runs.pointer.timeout))}
        if not symptoms:
            raise Rejected(f"on {self._before} the tests ran out of time or memory, which is no sign of a bug")
        kept = _first_few(list(symptoms))
        if self._trusted is None:
            kept = self._failing_on_parent(runs, kept, old)
        distinct = [
            symptoms[test] for at, test in enumerate(kept) if symptoms[test] not in map(symptoms.get, kept[:at])
        ]
        pointer = replace(
            runs.pointer,
            tests=list(dict.fromkeys(test if test in new.cases else function_of(test) for test in kept)),
            symptoms=distinct,
            title=title_of(kept[0], distinct[0], self._change.files),
            reported=self._before,
        )
        return Fix(pointer, self._before, self._after)

    def _tests_worth_running(self) -> list[ChangedTest]:
        """Return the new and changed tests that could show a bug, going by the diff alone."""
        change, doubting = self._change, self._trusted is None
        if doubting and not change.files:
            raise Rejected("it changes only the layout, prose or annotations of the source")
        if doubting and len(change.files) > _MOST_WITHOUT_FIX and not signs.speaks_of_fix(self._candidate):
            raise Rejected(f"it changes {len(change.files)} source files, and does not speak of a fix")
        tests = sorted(self._history.changed_tests(self._candidate), key=lambda test: test.change != "new")
        if not tests:
            raise Rejected("it adds no test, and changes none beyond its layout, name or imports")
        lacking = self._new_names({name for test in tests for name in test.names}) if doubting else set()
        runnable = [test for test in tests if lacking.isdisjoint(test.names)]
        if not runnable:
            raise Rejected(f"the test needs a name that {self._before} lacks: {min(lacking & tests[0].names)}")
        return runnable[:_MOST_FUNCTIONS_RUN]

    def _new_names(self, used: Collection[str]) -> set[str]:
        """Return those of these names that the commit defines, and that occur nowhere in the release before it."""
        commit = self._line.commit_of(self._before)
        added = {name.rpartition(".")[2] for name in self._change.added_names}.intersection(used)
        return {name for name in added if commit and not self._history.files_mentioning([name], commit)}

    def _failing_before(self, runs: CommitRuns) -> tuple[Run, list[str]]:
        """Return the run on the release before, and the tests that fail there as they would on a bug."""
        old = runs.on(self._before, self.tests)
        while (
            _passed(old)
            and self._line.may_have_fix(self._before, self._candidate.commit)
            and (earlier := self._line.previous(self._before))
        ):
            self._before, self._after = earlier, self._before
            old = runs.on(self._before, self.tests)
        if _passed(old):
            raise Rejected(f"its tests pass on {self._before} too")
        reasons = {test: self._why_no_bug(test, old) for test, case in old.cases.items() if case.outcome != "passed"}
        if failing := [test for test, why in reasons.items() if not why]:
            return old, failing
        telling = sorted(reasons, key=lambda test: (not old.cases[test].raised, old.cases[test].outcome == "skipped"))
        raise Rejected(reasons[telling[0]])

    def _why_no_bug(self, test: str, run: Run) -> str:
        """Say why a test that did not pass shows no bug, or return "" if it may show one."""
        case, packages = run.cases[test], self._history.packages
        lacks = signs.missing_feature(test, case, self._change, packages, self._before)
        if not failed_in_body(case):
            return lacks or f"on {self._before}, {describe_case(test, case, run.seen)}"
        if self._trusted is not None:  # but a commit may bring the tests of a new name beside those of its fix
            return "" if self._trusted or not lacks.startswith("the test needs") else lacks
        how = next(each.change for each in self._changed.values() if is_named(test, each.id))
        return lacks or signs.doubts(self._candidate, self._change, test, how, case, packages)

    def _passing_after(self, runs: CommitRuns, failing: list[str]) -> tuple[list[str], Run]:
        """Return those of the failing tests that pass on the release after, and the run that shows it."""
        failing = _first_few(failing, _MOST_FUNCTIONS_RUN)
        new = runs.on(self._after, failing)
        # Where a parameter's id differs between the releases, the whole function has to pass.
        renamed = {function_of(test) for test, case in new.cases.items() if case.outcome == "missing"}
        names = {test: function_of(test) if function_of(test) in renamed else test for test in failing}
        if renamed:
            new = runs.on(self._after, list(dict.fromkeys(names.values())))
        spoilt = {
            test: next((id for id, case in new.cases.items() if is_named(id, name) and case.outcome != "passed"), None)
            for test, name in names.items()
        }
        if fixed := [test for test in failing if not spoilt[test]]:
            return fixed, new
        still_fail = all(failed_in_body(case) for case in new.cases.values())
        if still_fail and not self._line.is_exact(self._after) and (later := self._line.following(self._after)):
            self._before, self._after = self._after, later
            return self._passing_after(runs, failing)
        first = spoilt[failing[0]] or ""
        raise Rejected(f"its tests do not pass on {self._after}: {describe_case(first, new.cases[first], new.seen)}")

    def _symptom(self, test: str, old: Run, new: Run, timeout: float) -> SymptomKeys | None:
        """Return how the test failed on the old release, or None if it only reached a limit of the trial."""
        case = old.cases.get(test)
        if not case or not failed_in_body(case):
            return None
        if case.raised:
            return symptom_of(test, case, self._history.packages)
        if old.seen.stopped:
            passed = sum(each.outcome == "passed" for each in old.cases.values())
            is_hang = old.seen.stopped == "timeout" and new.seen.seconds * (passed + 1) * _HANG_MARGIN < timeout
            return {"hangs": True} if is_hang else None
        return {"signal": old.seen.signal} if old.seen.signal else {"exit": old.seen.exit} if old.seen.exit else None

    def _failing_on_parent(self, runs: CommitRuns, tests: list[str], old: Run) -> list[str]:
        """Leave out the tests that pass on the commit's parent or fail there in another way than on the release.

        What they show of the release was changed by another commit.
        """
        if not all(path.endswith(".py") for path in self._change.files):
            return tests
        try:
            parent = runs.on_source_of(self._candidate.parent, self._after, tests).cases
        except Uninstallable:
            return tests
        failing = [test for test in tests if test not in parent or parent[test].outcome != "passed"]
        if not failing:
            raise Rejected("its tests pass on its parent, so something other than this commit made them pass")
        if alike := [test for test in failing if not self._fail_differently(test, old.cases[test], parent.get(test))]:
            return alike
        raise Rejected(f"its tests fail on {self._before} for another reason than on its parent")

    def _fail_differently(self, test: str, released: PytestCase, parent: PytestCase | None) -> bool:
        """Return whether both raised in the test's body, and differ in class, or in message or place."""
        if not (parent and parent.raised and released.raised and failed_in_body(parent)):
            return False
        if parent.raised[0].name in ("ImportError", "ModuleNotFoundError", "NameError"):  # its files fit no release
            return False
        one, other = (symptom_of(test, case, self._history.packages) for case in (released, parent))
        return one["raises"] != other["raises"] or one["match" if one["match"] else "frame"] not in other.values()


def _passed(run: Run) -> bool:
    """Return whether some test passed, and all others were only set aside."""
    outcomes = {case.outcome for case in run.cases.values()}
    return "passed" in outcomes and outcomes <= {"passed", "skipped", "xfailed", "xpassed"}


def _first_few(tests: list[str], functions: int = _MOST_FUNCTIONS_KEPT) -> list[str]:
    """Return the first few parameters of the first few test functions, which keeps a repro quick."""
    groups = [list(group) for _, group in groupby(tests, function_of)]
    return [test for group in groups[:functions] for test in group[:_MOST_PARAMETERS_KEPT]]
