"""Puts timelines, series and counts into words. A sentence claims only what was run."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from harness.ledger.result import Outcome, Result, tally
from harness.ledger.timeline import Change, Timeline
from harness.runs.summary import Summary
from harness.spec.cell import Series


def headline(summary: Summary) -> str:
    """Return what a repro's timelines say. Series that agree are said once."""
    said: dict[str, list[str]] = {}
    named = series_names(summary.timelines)
    for timeline in summary.timelines:
        said.setdefault(sentence(timeline, summary.repro.subject), []).append(named[timeline.series, timeline.via])
    if len(said) <= 1:
        return next(iter(said), "no results yet")
    where = {text: " | ".join(names) if len(names) <= 3 else f"{len(names)} series" for text, names in said.items()}
    return "; ".join(f"{text} ({names})" for text, names in where.items())


def sentence(timeline: Timeline, subject: str) -> str:
    """Return a timeline's changes, or else what all its decided releases did."""
    if timeline.changes:
        return ", ".join(change_words(change, "" if at else subject) for at, change in enumerate(timeline.changes))
    results = timeline.results
    decided = [each for each in results if each.outcome.decided]
    if not decided:
        if len(results) == 1:
            return f"could not tell on {subject} {results[0].cell.release} ({results[0].outcome})"
        return f"could not tell ({tally(Counter(each.outcome.value for each in results))})"
    if len({each.outcome for each in decided}) > 1:  # unpublished builds have no place in the order of releases
        return ", ".join(f"{each.outcome} on {subject} {each.cell.release}" for each in decided)
    first, last = decided[0].cell.release, decided[-1].cell.release
    word = "reproduced" if decided[0].outcome is Outcome.REPRODUCED else "clean"
    if len(decided) == 1:
        return f"{word} on {subject} {first}"
    return f"{word} on all {len(decided)} decided releases of {subject}, {first} to {last}"


def change_words(change: Change, subject: str = "") -> str:
    name = f"{subject} " if subject else ""
    if change.between:
        return f"{change.kind} after {name}{change.before} and by {change.after}"
    return f"{change.kind} in {name}{change.after}"


def series_name(timeline: Timeline, among: Sequence[Timeline] = ()) -> str:
    """Return a name that tells the timeline's series from the others."""
    return _name(timeline, {each.series.platform for each in among if each.series.python})


def series_names(timelines: Sequence[Timeline]) -> dict[tuple[Series, str], str]:
    """Return the name of each timeline, by its series and `via`."""
    with_python = {each.series.platform for each in timelines if each.series.python}
    return {(each.series, each.via): _name(each, with_python) for each in timelines}


def _name(timeline: Timeline, platforms_with_python: set[str]) -> str:
    series = timeline.series
    via = {"": "", "wine": " under Wine", "here": ", --here"}.get(timeline.via, f" via {timeline.via}")
    automatic = series.platform in platforms_with_python
    parts = [
        series.platform + via,
        f"Python {series.python}" if series.python else "Python of its time" if automatic else "",
        f"with {' '.join(series.with_)}" if series.with_ else "",
        f"with the installed {' '.join(series.installed)}" if series.installed else "",
        f"as of {series.as_of}" if series.as_of != "release" else "",
    ]
    return ", ".join(filter(None, parts))


def surprise_words(result: Result, subject: str, expected: Outcome | None = None, because: str = "") -> str:
    """Say that a result is not the expected one, which by default is the opposite of its own."""
    wanted = expected or (Outcome.CLEAN if result.outcome is Outcome.REPRODUCED else Outcome.REPRODUCED)
    reason = f", since {because}" if because else ""
    return f"Surprise: {subject} {result.cell.release} is {result.outcome}; expected {wanted}{reason}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(labels: Sequence[str]) -> str:
    """Return a few labels in full, and many as their number and ends."""
    return ", ".join(labels) if len(labels) <= 8 else f"{len(labels)} from {labels[0]} to {labels[-1]}"


@lru_cache(maxsize=256)
def minor(python: str) -> str:
    return ".".join(python.split(".")[:2])
