"""One run of the user's command, reduced to what passed and what failed."""

from msgspec import Struct

from harness.failures.describe import describe
from harness.failures.signature import OwnCode, Signature, of_exception, of_output
from harness.lockfiles.pins import Pins
from harness.platforms.base import Observation, PytestCase

_TAIL_LINES = 15
_PASSING, _FAILING = ("passed", "xpassed"), ("failed", "error", "unfinished")


class Run(Struct, frozen=True, omit_defaults=True):
    """Holds one run. Its tests are pytest's node ids."""

    lock: Pins
    selection: frozenset[str] | None = None  # the tests that it was limited to
    in_copy: bool = False  # it ran in a new copy of the user's folder
    uninstallable: str = ""  # why it could not run at all
    failures: tuple[Signature, ...] = ()  # of the command as a whole, the main one first
    tail: str = ""
    stdout: str = ""  # with --same-output
    seconds: float = 0
    collected: tuple[str, ...] = ()
    outcomes: dict[str, str] = {}  # of the tests that started, as in `PytestCase`
    reasons: dict[str, Signature] = {}  # why a test did not pass, or why a file or folder was not collected
    broken_files: tuple[str, ...] = ()  # those that failed to be collected
    collection_ended: bool = False

    @property
    def passed(self) -> set[str]:
        return {test for test, outcome in self.outcomes.items() if outcome in _PASSING}

    @property
    def failed(self) -> set[str]:
        """The tests that failed, which a skipped or xfailed one did not."""
        return {test for test, outcome in self.outcomes.items() if outcome in _FAILING}

    @property
    def unreached(self) -> set[str]:
        """The tests that were to run and never started, because pytest died or was stopped before them."""
        return {test for test in self.collected if self.selection is None or test in self.selection} - {*self.outcomes}

    def reason(self, test: str) -> Signature:
        """Return why a test did not pass in this run."""
        if test in self.reasons:
            return self.reasons[test]
        around = [id for id in self.reasons if id in ("", ".") or test.startswith((f"{id}::", f"{id}/"))]
        if around:
            return self.reasons[max(around, key=len)]
        died = not self.collection_ended or test in self.collected
        return self.failures[0] if self.failures and died else Signature("no longer collected")


def read_run(seen: Observation, lock: Pins, selection: frozenset[str] | None, in_copy: bool, own: OwnCode) -> Run:
    """Reduce an observation of the user's command to a run."""
    output = seen.output.replace(own.folder, ".") if seen.exit != 0 else ""
    ending = _ending(seen)

    def reason(case: PytestCase) -> Signature:
        if case.outcome == "unfinished":
            return Signature(ending if seen.exit is None else "its process died")
        if case.raised and case.outcome in _FAILING:
            return of_exception(case.raised[0], own)
        return Signature(case.outcome, case.reason.removeprefix("Skipped: "))

    tests, uncollected = (seen.pytest.tests, seen.pytest.uncollected) if seen.pytest else ({}, {})
    return Run(
        lock,
        selection,
        in_copy,
        failures=tuple(of_output(ending, output, own)) if seen.exit != 0 else (),
        tail="\n".join(output.rstrip().split("\n")[-_TAIL_LINES:])[-4000:],
        stdout=seen.stdout.replace(own.folder, "."),
        seconds=seen.seconds,
        collected=seen.pytest.collected if seen.pytest else (),
        outcomes={test: case.outcome for test, case in tests.items()},
        reasons={id: reason(case) for id, case in {**uncollected, **tests}.items() if case.outcome not in _PASSING},
        broken_files=tuple(id for id, case in uncollected.items() if case.outcome == "error" and id),
        collection_ended=bool(seen.pytest and seen.pytest.collection_ended),
    )


def _ending(seen: Observation) -> str:
    if seen.stopped == "timeout":
        return "still running at the timeout"
    return describe(seen) if seen.exit is None else f"exit {seen.exit}"
