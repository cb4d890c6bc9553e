"""Turn the state of a search into the answer."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from harness.errors import HarnessError
from harness.failures.known import known_bugs
from harness.failures.signature import Signature
from harness.failures.tracebacks import Failure, Frame
from harness.lockfiles.pins import Locked, by_name
from harness.search.breaks import PASSES, Finding
from harness.search.culprits import Culprit
from harness.search.release_lines import ReleaseLines
from harness.search.repeats import miss_chance
from harness.spec.repro import Repro
from harness.upgrades.answer import Break, BreakCulprit, Step, Upgrade
from harness.upgrades.evidence import COMMAND, Evidence
from harness.upgrades.lock_pair import LockPair, metadata
from harness.upgrades.schedule import Schedule

# The labels of a project's URLs that PEP 753 takes for a changelog or for release notes, the best first.
_CHANGELOG_LABELS = ("changelog", "changes", "whatsnew", "history", "releasenotes", "releases", "news")


class Conclusion:
    """Builds the answer from the evidence and the last schedule. `repros` are the known bugs."""

    def __init__(
        self, evidence: Evidence, state: Schedule, lines: ReleaseLines, pair: LockPair, repros: Sequence[Repro]
    ) -> None:
        self._evidence, self._state, self._lines, self._pair, self._repros = evidence, state, lines, pair, repros

    def answer(self, names: Sequence[str]) -> Upgrade:
        """`names` are those of GOOD and BAD, as the user gave them."""
        evidence, first = self._evidence, self._evidence.runs[0]
        failed_before = {
            test for run in evidence.at(evidence.good) for test in run.failed if test not in evidence.tests
        }
        breaks = self._breaks(self._state.findings)
        found = Upgrade(
            breaks=breaks,
            later_breaks=self._breaks(self._state.later),
            failing_before=tuple(sorted({*failed_before, *first.broken_files} - evidence.flaky)),
            flaky=tuple(sorted(evidence.set_aside - {COMMAND})),
            unexplained=tuple(sorted(evidence.not_passing - {test for each in breaks for test in each.tests})),
        )
        return self._with_pins(found) if breaks else self._with_problem(found, *names)

    def _breaks(self, all_findings: Sequence[Finding]) -> tuple[Break, ...]:
        by_culprits: dict[object, list[Finding]] = {}
        for finding in all_findings:
            culprits = frozenset((each.package, each.last_good, each.first_bad) for each in finding.culprits)
            by_culprits.setdefault(culprits, []).append(finding)

        def order(findings: list[Finding]) -> list[tuple[str, int]]:
            return [(each.package, self._lines.rank(each.package, each.first_bad)) for each in findings[0].culprits]

        return tuple(map(self._break, sorted(by_culprits.values(), key=order)))

    def _break(self, findings: Sequence[Finding]) -> Break:
        evidence, first = self._evidence, findings[0]
        reasons = [reason for finding in findings for reason in self._new_reasons(finding)]
        counts = Counter(reason.key() for reason in reasons)
        distinct = {each.key(): each for each in reversed(reasons)}
        reason, *others = [distinct[key] for key, _ in counts.most_common()] or [Signature("it fails")]
        tallies, repeats = evidence.tallies(first.question), evidence.repeats(first.question)
        chances = [1 - miss_chance(tallies[each.with_bug], tallies[each.clean].clean) for each in first.boundaries]
        tests = sorted({test for finding in findings for test in finding.question} - {COMMAND})
        return Break(
            steps=tuple(Step(tuple(map(self._culprit, each.culprits)), each.tied) for each in first.boundaries),
            tests=tuple(tests),
            failure=reason.headline,
            place=reason.place,
            other_failures=tuple(map(str, others)),
            known=self._known(distinct.values(), first.culprits),
            enough=all(each.enough for each in findings),
            confidence=min(chances) if repeats.flaky else None,
            passes_again_on=self._passes_again_on(findings),
            first_seen=self._is_first_seen([each for each in findings if not each.repaired], reasons),
            from_passing=self._from_passing(first),
        )

    def _new_reasons(self, finding: Finding) -> list[Signature]:
        evidence, boundary = self._evidence, finding.boundaries[-1]
        reasons = [each for test in sorted(finding.question) for each in evidence.reasons(test, boundary.with_bug)]
        earlier = set(map(evidence.key, evidence.reasons(COMMAND, boundary.clean)))
        return [each for each in reasons if evidence.key(each) not in earlier] or reasons

    def _passes_again_on(self, findings: Sequence[Finding]) -> str | None:
        if not all(each.repaired for each in findings):
            return None
        culprit, answers = findings[0].culprits[0], [self._evidence.answers(each.question) for each in findings]
        line = self._lines.of(culprit.package)
        passing = line.among(lock for lock in answers[0] if all(each.get(lock) == PASSES for each in answers))
        pins = (line.pins[at] for at in sorted(passing) if at > line.positions.get(culprit.first_bad, 0))
        return next((pin.label for pin in pins if pin), None)

    def _is_first_seen(self, findings: Sequence[Finding], reasons: Sequence[Signature]) -> bool:
        """Say whether these findings account for the first failure that BAD shows."""
        evidence, tests = self._evidence, {test for each in findings for test in each.question}
        if COMMAND not in tests:
            return next((test for test in evidence.runs[0].collected if test in evidence.broken), None) in tests
        on_bad = set(map(evidence.key, evidence.reasons(COMMAND, evidence.bad)[:1]))
        return evidence.oracle.same_output or any(evidence.key(each) in on_bad for each in reasons)

    def _from_passing(self, finding: Finding) -> BreakCulprit | None:
        """Return the culprit counted from the last passing release, if the release before it fails in another way."""
        answers, (culprit, *others) = self._evidence.answers(finding.question), finding.culprits
        if others or answers.get(finding.boundaries[0].clean) == PASSES:
            return None
        line = self._lines.of(culprit.package)
        last = line.positions[culprit.first_bad]
        passing = max(at for at in line.among(lock for lock in answers if answers[lock] == PASSES) if at < last)
        between = tuple(filter(None, line.pins[passing + 1 : last]))
        return self._culprit(replace(culprit, last_good=line.pins[passing], between=between))

    def _culprit(self, culprit: Culprit) -> BreakCulprit:
        last_good, first_bad = (pin.label if pin else None for pin in (culprit.last_good, culprit.first_bad))
        between = tuple(pin.label for pin in culprit.between)
        return BreakCulprit(culprit.package, last_good, first_bad, between, self._changelog(culprit.first_bad))

    def _changelog(self, pin: Locked | None) -> str | None:
        pair, urls = self._pair, {}
        with suppress(HarnessError, KeyboardInterrupt):  # after Ctrl-C nothing more is downloaded
            declared = metadata(pair.environments, pair.catalog.file(pin), pair.catalog.python) if pin else None
            for label, _, url in (
                (str(each).partition(",") for each in declared.get_all("Project-URL", [])) if declared else ()
            ):
                urls[re.sub(r"[\W_]", "", label).lower()] = url.strip()
        return next(
            (urls[each] for each in _CHANGELOG_LABELS if re.fullmatch(r"https?://\S+", urls.get(each, ""))), None
        )

    def _known(self, reasons: Iterable[Signature], culprits: Sequence[Culprit]) -> tuple[str, ...]:
        known: set[str] = set()
        for reason in reasons:
            frames = tuple(Frame(f"site-packages/{path}", function, line) for path, line, function in reason.frames)
            failure = Failure(reason.kind, reason.message, (Frame(reason.place or "<string>"), *frames))
            for pin in filter(None, (each.first_bad for each in culprits if reason.classes)):
                known.update(repro.id for repro in known_bugs(self._repros, failure, pin.name, pin.version or None))
        return tuple(sorted(known))

    def _with_pins(self, found: Upgrade) -> Upgrade:
        evidence, held = self._evidence, self._evidence.bad if self._state.held is None else self._state.held
        in_bad, in_held = by_name(evidence.bad), by_name(held)
        removed = {each.package for one in found.breaks for each in one.culprits if each.first_bad is None}
        changed = sorted(held - evidence.bad, key=lambda pin: pin.name)
        last = evidence.since_last_whole(held)
        passed = {test for run in last for test in run.passed}
        failed = {test for run in last for test in evidence.failed_in(run)} - evidence.set_aside
        return replace(
            found,
            pins=tuple(str(pin) for pin in changed if pin.name in in_bad or pin.name in removed),
            add=tuple(str(pin) for pin in changed if pin.name not in in_bad and pin.name not in removed),
            remove=tuple(sorted(in_bad.keys() - in_held.keys())),
            verified=bool(self._state.confirmed and last and not last[0].uninstallable and not failed)
            and evidence.tests - evidence.set_aside <= passed,
        )

    def _lacking(self, name: str) -> str:
        """Return advice if GOOD lacks packages that its own require, as a list of direct dependencies does."""
        good = self._evidence.good
        needs = {need.name for pin in good for need in self._pair.catalog.needs(pin) if not need.extra}
        if missing := sorted(needs - by_name(good).keys() - {pin.name for pin in self._pair.projects}):
            return f"; {name} lacks {', '.join(missing[:5])}, and a lock must list every package, as `pip freeze` does"
        return ""

    def _with_problem(self, found: Upgrade, good: str, bad: str) -> Upgrade:
        evidence, first = self._evidence, self._evidence.runs[0]
        ends = [run for lock in (evidence.good, evidence.bad) for run in evidence.at(lock)]
        if uninstallable := next((run for run in ends if run.uninstallable), None):
            problem, _, tail = uninstallable.uninstallable.partition("\n")
            return replace(found, problem=problem, tail=tail)
        if evidence.nothing_passes:
            reason = next(iter(first.reasons.values()), None) or first.failures[0]
            problem = f"the command fails with {good} too, so no upgrade broke it: {reason}{self._lacking(good)}"
            return replace(found, problem=problem, tail=first.tail)
        if COMMAND in evidence.set_aside and not evidence.broken:
            run = next(run for run in evidence.at(evidence.good) if evidence.failures(run))
            if not run.failures:
                problem = f"the output differs between two runs with {good}, so it cannot be compared: "
                return replace(
                    found, problem=f"{problem}{evidence.failures(run)[0].message}; seed it, or give --tolerance"
                )
            problem = f"the command sometimes fails with the good lock too: {run.failures[0]}"
            return replace(found, problem=problem, tail=run.tail)
        if evidence.broken or found.unexplained or self._state.wanted:
            return replace(found, problem="no release could be shown to bring the failure")
        if first.failures:
            problem = f"the command fails with {good} too, though not in a test that {bad} breaks: {first.failures[0]}"
            return replace(found, problem=problem, tail=first.tail)
        if evidence.oracle.same_output:
            return replace(found, passes=True, problem=f"the output is the same with {bad}")
        if found.failing_before or found.flaky:
            return replace(
                found, passes=True, problem=f"every test that reliably passes with {good} passes with {bad} too"
            )
        advice = "if it fails only at times, give --repeat"
        return replace(found, passes=True, problem=f"the command passes with {bad} too; {advice}")
