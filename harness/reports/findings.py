"""Chooses what to say of a repro where there is room for little: its status, and the timelines that add something."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import Timeline, release_order
from harness.reports.sentence import sentence, series_names
from harness.runs.summary import Summary
from harness.spec.repro import Repro


class Status(StrEnum):
    UNFIXED = "last seen broken"
    FIXED = "fixed"
    UNSEEN = "not reproduced"
    UNDECIDED = "undecided"


class Finding(NamedTuple):
    sentence: str
    where: str  # the series of which it is true; empty if that is all of them


def status(timelines: Sequence[Timeline]) -> Status:
    """Return the one verdict on a bug. It is fixed only if no series leaves that in doubt."""
    if not any(each.outcome is Outcome.REPRODUCED for timeline in timelines for each in timeline.results):
        outcomes = {result.outcome for timeline in timelines for result in timeline.results}
        return Status.UNSEEN if Outcome.CLEAN in outcomes and Outcome.FLAKY not in outcomes else Status.UNDECIDED
    return Status.UNFIXED if _unfixed(timelines) else Status.FIXED


def distinct_timelines(timelines: Sequence[Timeline]) -> list[Timeline]:
    """Return the timelines that decided something that no earlier one did, those that the status rests on first."""
    unfixed = set(map(id, _unfixed(timelines)))
    reproduced, clean = Outcome.REPRODUCED, Outcome.CLEAN

    def decided(timeline: Timeline) -> set[tuple[str, Outcome]]:
        return {(each.cell.release, each.outcome) for each in timeline.results if each.outcome in (reproduced, clean)}

    def rank(pair: tuple[Timeline, set[tuple[str, Outcome]]]) -> tuple[object, ...]:
        timeline, facts = pair
        is_clean = not timeline.changes and all(each is clean for _, each in facts)
        return id(timeline) not in unfixed, not timeline.changes, is_clean, -len(facts)

    kept: list[tuple[Timeline, set[tuple[str, Outcome]]]] = []
    for timeline, facts in sorted(((each, decided(each)) for each in timelines), key=rank):
        if not any(facts <= known for _, known in kept):
            kept.append((timeline, facts))
    return [timeline for timeline, _ in kept]


def findings(summary: Summary, timelines: Sequence[Timeline]) -> list[Finding]:
    """Return what these of the summary's timelines say, each sentence once."""
    repro, names = summary.repro, series_names(summary.timelines)
    said: dict[str, list[str]] = {}
    for timeline in timelines:
        text = sentence(timeline, repro.subject) + _open_start(repro, timeline)
        said.setdefault(text, []).append(names[timeline.series, timeline.via])
    changed = {sentence(timeline, repro.subject) for timeline in summary.timelines if timeline.changes}
    unchanged = (sentence(timeline, repro.subject) for timeline in summary.timelines if not timeline.changes)
    differ = len(changed) > 1 or len({*changed, *unchanged}) > 1
    found = [Finding(text[0].upper() + text[1:], "; ".join(where) if differ else "") for text, where in said.items()]
    return found or [Finding("No results yet", "")]


def examples(results: Iterable[Result]) -> Iterator[Result]:
    """Yield the first result that shows each symptom."""
    seen, reproduced = set(), Outcome.REPRODUCED
    for result in results:
        if result.outcome is reproduced and result.symptom not in seen:
            seen.add(result.symptom)
            yield result


def web_address(text: str) -> str:
    """Return the text if it is an address that is safe to link to, and else nothing."""
    return text.strip() if text.strip().startswith(("https://", "http://")) else ""


def is_mined(repro: Repro) -> bool:
    """Return whether the repro points to tests in a commit of a repository, as those of `repro mine` do."""
    return bool(repro.header.pytest and repro.header.pytest.commit)


def _open_start(repro: Repro, timeline: Timeline) -> str:
    """Return the words for a bug whose header says that its start is not known, if the timeline agrees."""
    first = next((each for each in timeline.results if each.outcome.decided), None)
    if not (repro.header.unknown and timeline.changes and first and first.outcome is Outcome.REPRODUCED):
        return ""
    return f"; present since at least {first.cell.release}"


def _unfixed(timelines: Sequence[Timeline]) -> list[Timeline]:
    """Return the timelines that show the bug later than any fix that was measured on their platform."""
    last_broken: dict[tuple[str, str], list[str]] = {}
    for timeline in timelines:
        if timeline.changes and timeline.changes[-1].kind == "fixed":
            last_broken.setdefault((timeline.series.platform, timeline.via), []).append(timeline.changes[-1].before)
    limits = {place: max(map(release_order, set(releases))) for place, releases in last_broken.items()}

    def is_unfixed(timeline: Timeline) -> bool:
        seen = next((each for each in reversed(timeline.results) if _ever_reproduced(each)), None)
        limit = limits.get((timeline.series.platform, timeline.via))
        return seen is not None and (limit is None or release_order(seen.cell.release) > limit)

    return list(filter(is_unfixed, timelines))


def _ever_reproduced(result: Result) -> bool:
    return result.outcome == "reproduced" or (result.outcome == "flaky" and "reproduced" in (result.counts or ()))
