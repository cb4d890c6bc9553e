"""Decide from the runs so far what to run next: the two ends, the search, its confirmations, the last run. Pure."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace
from packaging.utils import canonicalize_name

from harness.lockfiles.pins import Pins
from harness.search.breaks import Finding, Findings, Probe, Question, find_breaks
from harness.search.release_lines import ReleaseLines
from harness.upgrades.evidence import COMMAND, Evidence

_MOST_CONTINUATIONS = 20  # of a whole run in which pytest keeps dying
_WHOLE_RUNS = 3  # of each end, before a test that once disagreed with itself is believed
_CONFIRMATIONS, _IRREGULAR_CONFIRMATIONS = 2, 4  # runs of each side of a break


class Schedule(Struct, frozen=True):
    """Holds what is known, and the probes that are wanted next. The search is over when there are none."""

    wanted: Sequence[Probe]
    findings: Sequence[Finding] = ()  # for each test and package, the earliest
    held: Pins | None = None
    confirmed: bool = False
    later: Sequence[Finding] = ()  # where a test that was repaired after its earliest break is broken for good


def schedule(evidence: Evidence, lines: ReleaseLines, *, folder_is_stale: bool) -> Schedule:
    """Return the next step. With `folder_is_stale`, even a pass on BAD is run again, since it may rest on a cache."""
    if probe := next(_ends(evidence, folder_is_stale), None):
        return Schedule([_widened(probe, evidence)])
    tests = evidence.broken
    while True:
        questions = evidence.questions(tests)
        if probes := [Probe(lock, each) for each in questions for lock in evidence.repeats(each).unmeasured()]:
            return Schedule(_merged(probes, evidence))
        answers = {each: evidence.answers(each) for each in questions}
        found = find_breaks(lines, answers, dict(_suspects(questions, evidence, lines)))
        earliest = _earliest(found.found, lines)
        later = [each for each in found.found if not each.repaired and _follows_repair(each, earliest)]
        known = Schedule((), earliest, found.held, later=later)
        if found.wanted:
            return replace(known, wanted=_merged(found.wanted, evidence))
        # With the culprits held back, a test may fail that passes on both ends.
        whole = [run for run in evidence.at(found.held) if run.selection is None]
        further = {test for run in whole for test in evidence.failed_in(run)} - evidence.set_aside - tests
        further &= evidence.passing_on_good
        if not further:
            break
        tests |= further
        if len(whole) < _CONFIRMATIONS:
            return replace(known, wanted=[Probe(found.held, None)])
    if probes := list(_confirmations([*earliest, *later], found, evidence, lines)):
        return replace(known, wanted=_merged(probes, evidence))
    return replace(known, wanted=list(_last_run(evidence, found.held))[:1] if earliest else [], confirmed=True)


def _ends(evidence: Evidence, folder_is_stale: bool) -> Iterator[Probe]:
    """Yield the runs that GOOD and BAD still need. BAD's second is before GOOD's, to expose a test that alternates."""
    good, bad, first, oracle = evidence.good, evidence.bad, evidence.runs[0], evidence.oracle
    if first.uninstallable:
        return
    yield from _continuation(evidence, good)
    if evidence.nothing_passes:
        return
    if _whole_runs(evidence, good) < max(oracle.repeat, 1 + oracle.same_output) and COMMAND not in evidence.set_aside:
        yield Probe(good, None)
    if COMMAND in evidence.set_aside and not evidence.tests:
        return
    settled = evidence.broken and not evidence.tests
    if _whole_runs(evidence, bad) < (
        1 if settled else max(oracle.repeat, 1 + (folder_is_stale and not evidence.broken))
    ):
        yield Probe(bad, None)
    yield from _continuation(evidence, bad)
    doubtful = evidence.whole_only - evidence.flaky - {COMMAND}
    for lock in (bad, good) * bool(doubtful):
        if _whole_runs(evidence, lock) < _WHOLE_RUNS:
            yield Probe(lock, None)
    questions = evidence.questions(evidence.broken - {COMMAND})
    for lock in (bad, good):
        yield from _again(evidence, questions, lock, _CONFIRMATIONS)


def _whole_runs(evidence: Evidence, lock: Pins) -> int:
    return sum(run.selection is None for run in evidence.at(lock))


def _continuation(evidence: Evidence, lock: Pins) -> Iterator[Probe]:
    """Yield a probe for the tests that the last whole run of this lock did not reach, as after a crash."""
    runs = evidence.since_last_whole(lock)
    unreached = {test for run in runs for test in run.unreached} - {test for run in runs for test in run.outcomes}
    unreached -= evidence.whole_only
    if unreached and len(runs) < _MOST_CONTINUATIONS and runs[-1].outcomes:
        yield Probe(lock, frozenset(unreached))


def _again(evidence: Evidence, questions: Iterable[Question], lock: Pins, times: int) -> Iterator[Probe]:
    """Yield one probe for the questions that this lock has answered, but fewer than `times` times."""
    owed = [each for each in questions if 0 < len(evidence.history(each, lock)) < times]
    if owed and len(evidence.at(lock)) < _MOST_CONTINUATIONS * (1 + evidence.oracle.repeat):
        yield Probe(lock, frozenset().union(*owed))


def _confirmations(
    findings: Sequence[Finding], found: Findings, evidence: Evidence, lines: ReleaseLines
) -> Iterator[Probe]:
    """Yield the runs still owed to each break: its failing side again, and after that its passing side."""
    passing_sides: list[Probe] = []
    doubted: set[Question] = set()  # one break suffices to show that a test is flaky
    for finding in findings:
        question, repeats = finding.question, evidence.repeats(finding.question)
        is_doubted = question not in doubted and _is_irregular(question, found, evidence, lines)
        doubted |= {question}
        times = _IRREGULAR_CONFIRMATIONS if is_doubted else _CONFIRMATIONS
        for boundary in finding.boundaries:
            if repeats.flaky:
                yield from (Probe(lock, question) for lock in repeats.unconfirmed(boundary.with_bug, boundary.clean))
                continue
            yield from _again(evidence, [question], boundary.with_bug, times)
            failing, passing = (evidence.history(question, lock) for lock in (boundary.with_bug, boundary.clean))
            went_back = not (passing and failing) or passing[-1][0] > failing[0][0]
            passing_sides += _again(evidence, [question], boundary.clean, times if went_back else len(passing) + 1)
    yield from passing_sides


def _is_irregular(question: Question, found: Findings, evidence: Evidence, lines: ReleaseLines) -> bool:
    """Say whether some run of a test is not what its breaks predict, which chance would also bring about."""
    own = [each for each in found.found if each.question == question]
    return COMMAND not in question and (
        question <= evidence.whole_only
        or any(
            bool(answer) != any(all(lines.crosses(lock, side) for side in each.boundaries) for each in own)
            for lock, answer in evidence.answers(question).items()
            if answer is not None
        )
    )


def _last_run(evidence: Evidence, held: Pins) -> Iterator[Probe]:
    """Yield the run that verifies the pins. Of a suite it is the whole, and comes after all others."""
    whole = [number for number, run in enumerate(evidence.runs) if run.lock == held and run.selection is None]
    if not whole or (evidence.tests and any(run.lock != held for run in evidence.runs[whole[-1] :])):
        yield Probe(held, None)
    yield from _continuation(evidence, held)


def _earliest(findings: Sequence[Finding], lines: ReleaseLines) -> list[Finding]:
    """Keep each test's earliest finding for the same packages; of the command's, every different one."""
    kept: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda each: [lines.rank(c.package, c.first_bad) for c in each.culprits]):
        names = frozenset(each.package for each in finding.culprits)
        apart = COMMAND in finding.question and not any(e.repaired for e in findings if e.question == finding.question)
        kept.setdefault((finding.question, frozenset(finding.culprits) if apart else names), finding)
    return list(kept.values())


def _follows_repair(finding: Finding, earliest: Sequence[Finding]) -> bool:
    names = {each.package for each in finding.culprits}
    return any(
        each.repaired and each.question == finding.question and {one.package for one in each.culprits} == names
        for each in earliest
    )


def _suspects(questions: Iterable[Question], evidence: Evidence, lines: ReleaseLines) -> Iterator[tuple[Question, str]]:
    """Yield the package in which each question fails on BAD, or else one that its message names."""
    for question in questions:
        for reason in evidence.reasons(min(question), evidence.bad)[:1]:
            modules = [path.partition("/")[0].removesuffix(".py") for path, _, _ in reversed(reason.frames)]
            words = map(canonicalize_name, [*modules, *re.findall(r"\w+", reason.message)])
            if name := next((word for word in words if word in lines.names), None):
                yield question, name


def _merged(probes: Iterable[Probe], evidence: Evidence) -> list[Probe]:
    """Return one probe for each lock, which asks all that these do."""
    tests: dict[Pins, frozenset[str]] = {}
    for probe in probes:
        tests[probe.lock] = tests.get(probe.lock, frozenset()) | (probe.tests or {COMMAND})
    return [_widened(Probe(lock, own), evidence) for lock, own in tests.items()]


def _widened(probe: Probe, evidence: Evidence) -> Probe:
    """Return the probe, as a whole run if it asks for something that only a whole run answers."""
    return (
        Probe(probe.lock, None) if probe.tests and probe.tests & (evidence.whole_only - evidence.set_aside) else probe
    )
