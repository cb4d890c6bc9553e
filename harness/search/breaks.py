"""Find, for many questions at once, every release between two locks that turns a pass into a failure. Pure.

A question is a set of tests that have always behaved alike, or the whole command. The search finds a package that
fails a question, follows that package's releases alone for all questions, holds it back, and goes on until the rest
of the upgrade passes. A failure that needs several packages together is left to `culprits.blame`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from harness.lockfiles.pins import Pins
from harness.search.culprits import Boundary, Culprit, blame
from harness.search.evidence import Untested
from harness.search.release_lines import ReleaseLine, ReleaseLines

Question = frozenset[str]
Answers = Mapping[Pins, str | None]
"""For each tested lock: PASSES, FAILS or a name for the way in which it fails; None where that could not be told."""

PASSES, FAILS = "", "fails"

_MOST_ROUNDS = 50
_MOST_UNDECIDED = 12  # in one gap, before the rest of it is left untested
_MOST_FEATURES = 4  # earlier feature releases that are tried for a break that was soon repaired


class Probe(Struct, frozen=True):
    """A lock to run, and the tests that are asked of it. None asks for the whole command."""

    lock: Pins
    tests: frozenset[str] | None


class Finding(Struct, frozen=True):
    """A question fails once all of these boundaries are crossed."""

    question: Question
    boundaries: tuple[Boundary, ...]
    enough: bool = True  # crossing them was shown to be enough
    repaired: bool = False  # a later release passes again, so this is no reason to hold the package

    @property
    def culprits(self) -> tuple[Culprit, ...]:
        return tuple(culprit for boundary in self.boundaries for culprit in boundary.culprits)


class Findings(Struct, frozen=True):
    """What the evidence shows so far. The search is over when it wants no more probes."""

    found: tuple[Finding, ...]
    held: Pins  # BAD with the culprits held back
    wanted: tuple[Probe, ...]


def find_breaks(
    lines: ReleaseLines, evidence: Mapping[Question, Answers], suspects: Mapping[Question, str]
) -> Findings:
    """Search as far as the evidence goes. Every question passes on GOOD. A question's suspect is tried first."""
    search, wanted = _Search(lines, evidence, suspects), ()
    try:
        search.run()
    except Untested as untested:
        wanted = untested.probes
    return Findings(tuple(search.found), search.held, wanted)


class _Search:
    def __init__(
        self, lines: ReleaseLines, evidence: Mapping[Question, Answers], suspects: Mapping[Question, str]
    ) -> None:
        self._lines, self._evidence, self._suspects = lines, evidence, suspects
        self._followed: set[str] = set()
        self.found: list[Finding] = []
        self.held = lines.bad

    def run(self) -> None:
        for _ in range(_MOST_ROUNDS):
            lock = self.held
            self._require({lock: self._evidence})
            for question in self._unexplained(lock):
                if not self._explains(question, lock):
                    self._find(question, lock)
            self._hold()
            # A package that is held only because a culprit needs it may have a break of its own.
            while unfollowed := {pin.name for pin in self.held ^ self._lines.bad} & self._lines.names - self._followed:
                self._follow(min(unfollowed))
                self._hold()
            if self.held == lock:
                return

    def _require(self, asked: Mapping[Pins, Iterable[Question]]) -> None:
        """Raise Untested unless each lock has answered its questions."""
        missing = {lock: [each for each in asked[lock] if lock not in self._evidence[each]] for lock in asked}
        if probes := [Probe(lock, frozenset().union(*questions)) for lock, questions in missing.items() if questions]:
            raise Untested(*probes)

    def _explains(self, question: Question, lock: Pins) -> bool:
        """Say whether a finding so far predicts that the question fails on this lock."""
        return any(each.question == question and self._crossed(each, lock) for each in self.found)

    def _crossed(self, finding: Finding, lock: Pins) -> bool:
        return not finding.repaired and all(self._lines.crosses(lock, each) for each in finding.boundaries)

    def _unexplained(self, lock: Pins) -> list[Question]:
        return [each for each, answers in self._evidence.items() if answers[lock] and not self._explains(each, lock)]

    def _hold(self) -> None:
        """Set `held` to BAD with every culprit found so far held back."""
        lines, self.held = self._lines, self._lines.bad
        for finding in sorted(self.found, key=lambda each: len(each.boundaries)):
            if self._crossed(finding, self.held):
                choices = [lines.held_back(self.held, boundary) for boundary in finding.boundaries]
                self.held = min(choices, key=lambda lock: len(lock ^ lines.bad))

    def _find(self, question: Question, lock: Pins) -> None:
        """Add a finding that explains why the question fails on `lock`."""
        if (suspect := self._suspects.get(question)) in self._lines.names:
            self._follow(suspect)
            if self._explains(question, lock):
                return
        locks, answers = self._lines.prefixes(lock), self._evidence[question]
        seen = {at: answers[each] and FAILS for at, each in enumerate(locks) if each in answers} | {0: PASSES}
        low, high = _gap_before(min(at for at in seen if seen[at]), seen)
        if (middle := _middle(low, high, seen, [1] * len(locks))) is not None:
            self._require({locks[middle]: self._unexplained(lock)})
        for name in sorted({pin.name for pin in locks[low] ^ locks[high]} & self._lines.names):
            self._follow(name)
            if self._explains(question, lock):
                return
        self.found.append(self._blame(question, self._lines.good, locks[high], self._unexplained(lock)))

    def _blame(
        self, question: Question, good: Pins, bad: Pins, peers: Collection[Question], suspect: str | None = None
    ) -> Finding:
        answers = self._evidence[question]
        meaning = {PASSES: False, answers.get(good): False, answers[bad]: True, None: None}
        shown = {lock: meaning.get(answer) for lock, answer in answers.items()} | {good: False}
        try:
            blamed = blame(good, bad, self._lines.catalog, shown, suspect)
        except Untested as wanted:
            self._require({wanted.probes[0]: [question, *peers]})
            raise
        return Finding(question, blamed.boundaries, blamed.enough)

    def _follow(self, name: str) -> None:
        """Add the findings of one package alone, for every question."""
        if name in self._followed:
            return
        self._followed.add(name)
        line, asked = self._lines.of(name), dict[Pins, list[Question]]()
        ends = {question: self._last_unexplained(line, question) for question in self._evidence}
        for question, end in ends.items():
            if end and (lock := line.lock(end)):
                asked.setdefault(lock, []).append(question)
        self._require(asked)
        seen = {each: self._answers_along(line, each, end) for each, end in ends.items()}
        failing = {each: seen[each] for each, end in ends.items() if seen[each].get(end)}
        gaps, wanted = dict[Question, list[tuple[int, int]]](), dict[Pins, set[Question]]()
        for question, own in failing.items():
            gaps[question], position = _gaps(line, own)
            if position is not None and (lock := line.lock(position)):
                earlier = {each for each in failing if position < min(at for at in seen[each] if seen[each][at])}
                wanted.setdefault(lock, set()).update({question}, earlier)
        self._require(wanted)
        for question, own in failing.items():
            for low, high in gaps[question]:
                if finding := self._between(line, question, low, high, failing):
                    repaired = any(own[at] == PASSES for at in own if at > high)
                    self.found.append(replace(finding, repaired=repaired))

    def _last_unexplained(self, line: ReleaseLine, question: Question) -> int:
        """Return the last position that does not force another package past its own break of this question."""
        low, high = 0, len(line.pins)
        middle = high - 1
        while high - low > 1:
            lock = next(each for each in map(line.lock, range(middle, -1, -1)) if each is not None)
            low, high = (low, middle) if self._explains(question, lock) else (middle, high)
            middle = (low + high) // 2
        return next(position for position in range(low, -1, -1) if line.lock(position) is not None)

    def _answers_along(self, line: ReleaseLine, question: Question, end: int) -> dict[int, str | None]:
        """Return the question's answers at the tested positions of a line, up to `end`."""
        answers = self._evidence[question]
        locks = {at: line.lock(at) for at in line.among(answers) if at <= end}
        return {at: answers[lock] for at, lock in locks.items() if lock} | {0: PASSES}

    def _between(
        self, line: ReleaseLine, question: Question, low: int, high: int, peers: Collection[Question]
    ) -> Finding | None:
        """Return the finding between two neighbouring positions, unless a package that moved along has it alone."""
        before, after = line.lock(low), line.lock(high)
        assert before is not None and after is not None
        own = Culprit(line.name, line.pins[low], line.pins[high], tuple(filter(None, line.pins[low + 1 : high])))
        if {pin.name for pin in before ^ after} == {line.name}:
            return Finding(question, (Boundary(before, after, (own,), tied=True),))
        finding = self._blame(question, before, after, peers, line.name)
        if all(each.package != line.name for each in finding.culprits):
            for name in sorted({each.package for each in finding.culprits} & self._lines.names):
                self._follow(name)
            return None if self._explains(question, after) else finding
        boundaries = (
            replace(boundary, culprits=tuple(own if c.package == line.name else c for c in boundary.culprits))
            for boundary in finding.boundaries
        )
        return replace(finding, boundaries=tuple(boundaries))


def _gaps(line: ReleaseLine, seen: dict[int, str | None]) -> tuple[list[tuple[int, int]], int | None]:
    """Return the pairs of positions between which a failure arrives, and the position to try next if one is needed.

    Each different failure on the way to the last one counts. Of failures that are not told apart, so does the first.
    Positions that turn out to have no lock are added to `seen` as undecided.
    """

    def next_position(choose: Callable[[], int | None]) -> int | None:
        while (position := choose()) is not None and not line.lock(position):
            seen[position] = None
        return position

    gaps = [_gap_before(max(at for at in seen if seen[at]), seen)]
    while seen[gaps[-1][0]]:
        gaps.append(_gap_before(gaps[-1][0], seen))
    earliest = min(at for at in seen if seen[at])
    if seen[earliest] == FAILS:
        gaps.append(_gap_before(earliest, seen))
    gaps = list(dict.fromkeys(gaps))
    for low, high in gaps:
        if (position := next_position(lambda: _middle(low, high, seen, line.weights))) is not None:  # noqa: B023
            return gaps, position
    features = (
        [at for at in line.patched_features if at < earliest][-_MOST_FEATURES:] if seen[earliest] == FAILS else []
    )
    return gaps, next_position(lambda: next((at for at in features if at not in seen), None))


def _gap_before(position: int, seen: Mapping[int, str | None]) -> tuple[int, int]:
    """Return the nearest earlier position with another answer, and the first after it that has this one's."""
    low = max(at for at in seen if at < position and seen[at] not in (None, seen[position]))
    return low, min(at for at in seen if at > low and seen[at] == seen[position])


def _middle(low: int, high: int, seen: Mapping[int, str | None], weights: Sequence[int]) -> int | None:
    """Return the untested position that best halves the chance of where a failure arrives, if one is worth trying."""
    untested = [at for at in range(low + 1, high) if at not in seen]
    if not untested or high - low - 1 - len(untested) >= _MOST_UNDECIDED:
        return None
    chances = list(accumulate(weights[low + 1 : high + 1]))
    return min(untested, key=lambda at: abs(2 * chances[at - low - 1] - chances[-1]))
