"""`repro upgrade`: which packages of an upgrade break a command, and the pins that avoid it."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import Uninstallable
from harness.failures.signature import Signature
from harness.lockfiles.pins import Pins
from harness.lockfiles.read import LockFile
from harness.search.culprits import Blame, blame, hold_back
from harness.search.evidence import Evidence
from harness.search.explore import Explorer
from harness.search.repeats import Tally
from harness.trials.resources import Resources
from harness.upgrades.command import Command, Run
from harness.upgrades.lock_pair import LockPair, read_lock_pair

_MOST_BREAKAGES = 5


class Breakage(Struct, frozen=True):
    signature: Signature
    blame: Blame
    confidence: float | None  # for a flaky failure
    same: bool  # it is the failure of BAD, and not one that was hidden behind it


class Upgrade(Struct, frozen=True):
    python: str = ""
    good: Pins = frozenset()
    bad: Pins = frozenset()
    runs: dict[Pins, list[Run]] = {}
    breakages: tuple[Breakage, ...] = ()  # each was found with the earlier ones held back
    held: Pins | None = None  # BAD without them
    verified: bool = False  # the command passed on `held`
    problem: str = ""  # why there are no breakages
    tail: str = ""

    @property
    def exit_status(self) -> int:
        return 0 if self.breakages else 3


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
) -> Upgrade:
    """Each lock is a path or REV:path. The command runs in the working folder. See `docs/bisect.md`."""
    try:
        ends = read_lock_pair(resources, [LockFile(good), LockFile(bad)], python, extras, groups, with_)
    except Uninstallable as error:
        return _unanswered(Upgrade(), error)
    command = Command(resources, ends, argv, isolate, timeout)
    found = Upgrade(ends.catalog.python.version, ends.good, ends.bad, command.runs)
    if ends.good == ends.bad:
        return replace(found, problem=f"{good} and {bad} have the same packages here")
    # Runs that share the user's folder may disturb each other, so they go side by side only on request.
    jobs = jobs or (resources.jobs if isolate else 1)
    search = _Search(ends, command, repeat or 1, jobs)
    try:
        if failed := search.first_failure(ends.good):
            problem = f"the command fails with {good} too, so no upgrade broke it: {failed.failures[0]}"
            return replace(found, problem=problem, tail=failed.tail)
        if not (failed := search.first_failure(ends.bad)):
            return replace(
                found, problem=f"the command passes with {bad} too; if it fails only at times, give --repeat"
            )
    except Uninstallable as error:
        return _unanswered(found, error)
    return search.follow(found, failed)


def _unanswered(found: Upgrade, error: Uninstallable) -> Upgrade:
    problem, _, tail = str(error).partition("\n")
    return replace(found, problem=problem, tail=tail)


class _Search:
    def __init__(self, ends: LockPair, command: Command, repeat: int, jobs: int) -> None:
        self._ends, self._command, self._repeat, self._jobs = ends, command, repeat, jobs

    def first_failure(self, pins: Pins) -> Run | None:
        runs = self._command.runs[pins]
        while len(runs) < self._repeat and not any(run.failures for run in runs):
            self._command.run(pins)
        return next((run for run in runs if run.failures), None)

    def follow(self, found: Upgrade, failed: Run) -> Upgrade:
        """Hold back one breakage after another, until the rest of the upgrade passes."""
        good, bad, catalog = self._ends.good, self._ends.bad, self._ends.catalog
        breakages: list[Breakage] = []
        signature: Signature | None = failed.failures[0]
        verified = False
        while signature and len(breakages) < _MOST_BREAKAGES:
            signature, explorer, blamed = self._blame(signature, bad)
            if explorer.shows(good):
                problem = f"the command sometimes fails with the good lock too: {signature}"
                return replace(found, problem=problem, tail=failed.tail)
            chances = [each for pair in blamed.pairs if (each := explorer.confidence(*pair)) is not None]
            same = not breakages or breakages[0].signature.matches(signature)
            breakages.append(Breakage(signature, blamed, min(chances, default=None), same))
            choices = [hold_back(boundary, bad, catalog) for boundary in blamed.boundaries]
            bad = min(choices, key=lambda pins: len(pins ^ self._ends.bad))
            explorer.shows(bad)
            runs = self._command.runs[bad]
            failures = [each for run in runs for each in run.failures]
            signature = next(filter(breakages[0].signature.matches, failures), failures[0] if failures else None)
            verified = bool(runs) and not failures
        return replace(found, breakages=tuple(breakages), held=bad, verified=verified)

    def _blame(self, signature: Signature, bad: Pins) -> tuple[Signature, Explorer[Pins], Blame]:
        try:
            return self._blame_as(signature, bad)
        except _Unsteady:
            return self._blame_as(replace(signature, message=None), bad)

    def _blame_as(self, signature: Signature, bad: Pins) -> tuple[Signature, Explorer[Pins], Blame]:
        def run(pins: Pins, times: int) -> Tally:
            try:
                return _tally(signature, self._command.run(pins, times))
            except Uninstallable:
                return Tally(undecided=1)

        def search(evidence: Evidence[Pins]) -> Blame:
            # The same error with other words is another failure, unless BAD does not keep to its own words either.
            if any(self._reworded(signature, pins) for pins in evidence):
                if sum(bool(each.failures) for each in self._command.runs[bad]) < 2:
                    self._command.run(bad)
                if self._reworded(signature, bad):
                    raise _Unsteady
            return blame(self._ends.good, bad, self._ends.catalog, evidence)

        ran = [bad, *self._command.runs]
        known = [(pins, _tally(signature, self._command.runs[pins])) for pins in ran if self._command.runs[pins]]
        explorer = Explorer(run, known=known, repeat=self._repeat, jobs=self._jobs)
        return signature, explorer, explorer.answer(search, lambda blamed: blamed.pairs)

    def _reworded(self, signature: Signature, pins: Pins) -> bool:
        return any(
            any(map(signature.resembles, run.failures)) and not any(map(signature.matches, run.failures))
            for run in self._command.runs.get(pins, ())
        )


class _Unsteady(Exception):
    """The failure's message differs from run to run."""


def _tally(signature: Signature, runs: Sequence[Run]) -> Tally:
    reproduced = sum(any(map(signature.matches, run.failures)) for run in runs)
    clean = sum(not run.failures for run in runs)
    return Tally(reproduced, clean, len(runs) - reproduced - clean)
