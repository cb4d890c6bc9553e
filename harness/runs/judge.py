"""Decide the outcome of an observation, by the rules of `docs/repros.md`."""

import math
from collections.abc import Sequence

import msgspec
import regex

from harness.errors import HarnessError
from harness.failures.describe import describe, headline, stuck_at
from harness.failures.scrub import one_line
from harness.ledger.result import Outcome
from harness.platforms.base import Observation, Raised
from harness.spec.header import Symptom
from harness.trials.pytest_cases import describe_case, failed_in_body, named_cases

CUT_SHORT = "a library made the script exit 0 before its last statement"
_SEARCH_SECONDS = 5


class Verdict(msgspec.Struct, frozen=True):
    outcome: Outcome
    detail: str = ""
    symptom: int | None = None
    value: float | None = None


def judge(symptoms: Sequence[Symptom], seen: Observation, baseline: float | None = None) -> Verdict:
    """Judge a run of a script or a command. `baseline` is the number that the baseline release printed."""
    measure = next((each for each in symptoms if each.value), None)
    value = printed_value(measure, seen) if measure else None
    for number, symptom in enumerate(symptoms):
        if (detail := _evidence(symptom, seen, value, baseline)) is not None:
            return Verdict(Outcome.REPRODUCED, detail, number, value)
    if seen.exit != 0 or seen.raised:
        return Verdict(Outcome.OTHER, describe(seen), value=value)
    if seen.cut_short:
        return Verdict(Outcome.OTHER, CUT_SHORT, value=value)
    if unmet := next(
        (each.expected for each in symptoms if each.expected and not _search(each.expected, seen.output)), None
    ):
        return Verdict(Outcome.OTHER, one_line(f"it printed neither the wrong value nor the expected one, {unmet}"))
    if not seen.complete and any(each.output for each in symptoms):
        return Verdict(Outcome.OTHER, "it printed too much to be searched in full")
    if measure and value is None:
        return Verdict(Outcome.OTHER, "it printed no number where the symptom's value looks for one")
    return Verdict(Outcome.CLEAN, value=value)


def judge_tests(symptoms: Sequence[Symptom], seen: Observation, tests: Sequence[str]) -> Verdict:
    """Judge a pytest run. Only a test's body can show the symptom, and it is clean only if every test passed."""
    cases = named_cases(seen, tests)
    for number, symptom in enumerate(symptoms):
        for case in filter(failed_in_body, cases.values()):
            if symptom.statement and symptom.statement not in case.statement:
                continue
            if (
                detail := _evidence(symptom, msgspec.structs.replace(seen, raised=case.raised), None, None)
            ) is not None:
                return Verdict(Outcome.REPRODUCED, detail, number)
    for test, case in cases.items():
        if case.outcome != "passed":
            return Verdict(Outcome.OTHER, describe_case(test, case, seen))
    if seen.exit not in (0, 1):  # a plugin may give 1 for its own reasons, such as too little coverage
        return Verdict(Outcome.OTHER, f"after the tests passed: {describe(seen)}")
    return Verdict(Outcome.CLEAN)


def judge_install(symptoms: Sequence[Symptom], failure: str) -> Verdict | None:
    """Return the verdict "reproduced" if the text of a failure to install matches a symptom, and else None."""
    for number, symptom in enumerate(symptoms):
        if symptom.install and (found := _search(symptom.install, failure)):
            line = failure[failure.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
            return Verdict(Outcome.REPRODUCED, one_line(f"does not install: {line}"), number)
    return None


def printed_value(symptom: Symptom, seen: Observation) -> float | None:
    """Return the last number that the pattern finds: its first group, or all of the match."""
    found = _search(symptom.value or "", seen.output, every=True)
    try:
        value = float(found[1 if found.re.groups else 0]) if found else math.nan
    except (TypeError, ValueError):
        return None
    return value if math.isfinite(value) else None


def _evidence(symptom: Symptom, seen: Observation, value: float | None, baseline: float | None) -> str | None:
    """Return the evidence in one line if every key of the symptom holds, else None."""
    if symptom.install:
        return None
    evidence = []
    if symptom.raises or symptom.warns or symptom.match or symptom.frame or symptom.statement:
        candidates = (*seen.warned, *seen.raised) if symptom.warns else seen.raised  # a filter may make it an error
        raised = next((each for each in candidates if _matches_error(symptom, each)), None)
        if not raised:
            return None
        evidence.append(headline(raised))
    for pattern in symptom.output:
        if not (found := _search(pattern, seen.output)):
            return None
        evidence.append(one_line(found[0]))
    if symptom.value:
        if value is None:
            return None
        compared = value / baseline if symptom.baseline and baseline else value
        if (symptom.above is not None and compared <= symptom.above) or (
            symptom.below is not None and compared >= symptom.below
        ):
            return None
        evidence.append(f"{compared:.3g} times the baseline" if symptom.baseline else f"the value is {value:.4g}")
    hangs = seen.stopped == "timeout"
    if (
        symptom.exit not in (None, seen.exit)
        or symptom.signal not in (None, seen.signal)
        or symptom.hangs not in (None, hangs)
    ):
        return None
    return evidence[0] if evidence else f"hangs{stuck_at(seen)}" if hangs else describe(seen)


def _matches_error(symptom: Symptom, raised: Raised) -> bool:
    frame, kind = (symptom.frame or "").replace("\\", "/"), symptom.raises or symptom.warns
    return (
        (not kind or any(_names_class(kind, each) for each in raised.classes))
        and (not frame or any(_is_frame(frame, *each) for each in raised.frames))
        and (not symptom.match or bool(_search(symptom.match, raised.message)))
    )


def _is_frame(written: str, path: str, line: int, name: str) -> bool:
    return written in path or written in name or (":" in written and f"{path}:{line}".endswith(written))


def _names_class(written: str, actual: str) -> bool:
    """Return whether a written name means this class. `pkg.Error` also means `pkg.errors.Error`, which it exports."""
    package, _, name = written.rpartition(".")
    module, _, actual_name = actual.rpartition(".")
    return name == actual_name and (not package or f".{package}." in f".{module}.")


def _search(pattern: str, text: str, *, every: bool = False) -> "regex.Match[str] | None":
    """Return the first match, or with `every` the last."""
    try:
        last = None
        for last in regex.finditer(pattern, text, regex.MULTILINE, timeout=_SEARCH_SECONDS, concurrent=True):  # noqa: B007
            if not every:
                break
    except TimeoutError:
        raise HarnessError(
            f"the pattern {pattern!r} took more than {_SEARCH_SECONDS} s to search; simplify it"
        ) from None
    return last
