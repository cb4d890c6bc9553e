"""What is worth saying of a repro where there is room for little. Pure."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import Timeline, release_order
from harness.reports.sentence import sentence, series_name
from harness.runs.summary import Summary
from harness.spec.repro import Repro


class Status(StrEnum):
    UNFIXED = "last seen broken"
    FIXED = "fixed"
    UNSEEN = "not reproduced"
    UNDECIDED = "undecided"


def status(timelines: Sequence[Timeline]) -> Status:
    """Fixed only if every series that ends with the bug ends before a fix that was measured in the same setting."""
    outcomes = {result.outcome for timeline in timelines for result in timeline.results}
    if Outcome.REPRODUCED not in outcomes:
        return Status.UNSEEN if Outcome.CLEAN in outcomes and Outcome.FLAKY not in outcomes else Status.UNDECIDED
    fixes = [
        (_setting(timeline), release_order(timeline.changes[-1].before))
        for timeline in timelines
        if timeline.changes and timeline.changes[-1].kind == "fixed"
    ]
    for timeline in timelines:
        seen = next((each for each in reversed(timeline.results) if _shows(each)), None)
        if seen and not any(
            setting == _setting(timeline) and release_order(seen.cell.release) <= last for setting, last in fixes
        ):
            return Status.UNFIXED
    return Status.FIXED


def telling(timelines: Sequence[Timeline]) -> list[Timeline]:
    """Those with a change or the bug first, without those that only repeat what an earlier one decided."""

    def decided(timeline: Timeline) -> set[tuple[str, Outcome]]:
        return {(each.cell.release, each.outcome) for each in timeline.results if each.outcome.decided}

    def weight(pair: tuple[Timeline, set[tuple[str, Outcome]]]) -> tuple[object, ...]:
        return not pair[0].changes, all(outcome is Outcome.CLEAN for _, outcome in pair[1]), -len(pair[1])

    kept: list[tuple[Timeline, set[tuple[str, Outcome]]]] = []
    for timeline, facts in sorted(((each, decided(each)) for each in timelines), key=weight):
        if not any(facts <= known for _, known in kept):
            kept.append((timeline, facts))
    return [timeline for timeline, _ in kept]


def findings(summary: Summary, timelines: Sequence[Timeline]) -> list[tuple[str, str]]:
    """Sentences, each with where it holds; that is left out where it holds for every series."""
    said: dict[str, list[str]] = {}
    for timeline in timelines:
        said.setdefault(sentence(timeline, summary.repro.subject), []).append(series_name(timeline, summary.timelines))
    everywhere = {sentence(timeline, summary.repro.subject) for timeline in summary.timelines}
    return [
        (text[0].upper() + text[1:], "; ".join(names) if len(everywhere) > 1 else "") for text, names in said.items()
    ] or [("No results yet", "")]


def examples(results: Iterable[Result]) -> Iterator[Result]:
    """The first result that shows each symptom."""
    seen = set()
    for result in results:
        if result.outcome is Outcome.REPRODUCED and result.symptom not in seen:
            seen.add(result.symptom)
            yield result


def source_address(repro: Repro) -> str:
    """The report's address, if it is safe to link to."""
    source = repro.header.source.strip()
    return source if source.startswith(("https://", "http://")) else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _shows(result: Result) -> bool:
    flaky = result.outcome is Outcome.FLAKY and Outcome.REPRODUCED in (result.counts or ())
    return flaky or result.outcome is Outcome.REPRODUCED


def _setting(timeline: Timeline) -> tuple[object, ...]:
    return timeline.series.platform, timeline.via, timeline.series.with_, timeline.series.as_of
