"""Writes JUnit XML: a suite for each repro and a case for each cell. Only a surprise is a failure."""

import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from harness.ledger.result import Outcome
from harness.reports.sentence import series_names, surprise_words
from harness.reports.terminal import rerun
from harness.runs.summary import Summary

_ENTITIES = {'"': "&quot;"}
_SPECIAL = re.compile('[&<>"\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]')


def render(summaries: Iterable[Summary]) -> Iterator[str]:
    """Yield the document in parts, since a tree of a large ledger would fill the memory."""
    yield '<?xml version="1.0" encoding="utf-8"?>'
    yield '<testsuites name="repro-harness">'
    for summary in summaries:
        yield "\n".join(_suite(summary))
    yield "</testsuites>"


def _suite(summary: Summary) -> Iterator[str]:
    repro, name = summary.repro, _text(summary.repro.id)
    places = {key: _text(name) for key, name in series_names(summary.timelines).items()}
    surprising = {id(each.result): each for each in summary.surprises}
    results = [each.result for each in summary.answers]
    skipped = sum(each.outcome is not Outcome.CLEAN and id(each) not in surprising for each in results)
    yield (
        f'<testsuite name="{name}" tests="{len(results)}" failures="{len(surprising)}" errors="0" '
        f'skipped="{skipped}" time="{sum(each.seconds for each in results):.2f}">'
    )
    for result in results:
        if answer := surprising.get(id(result)):
            message = _text(surprise_words(result, repro.subject, answer.expected, answer.because))
            body = _text(f"{result.tail}\n\nrerun: {rerun(result, summary.name)}".strip())
            inside = f'<failure message="{message}">{body}</failure>'
        elif result.outcome is Outcome.CLEAN:
            inside = ""
        else:
            kind = "known bug" if result.outcome is Outcome.REPRODUCED else f"undecided ({result.outcome})"
            inside = f'<skipped message="{kind}: {_text(result.detail)}"/>'
        case = f"{repro.subject} {_text(result.cell.release)} ({places[result.cell.series, result.via]})"
        yield f'<testcase classname="{name}" name="{case}" time="{result.seconds}">{inside}</testcase>'
    yield "</testsuite>"


def _text(words: str) -> str:
    """Escape text for XML, which has no way to write most control characters."""
    return _SPECIAL.sub(lambda found: escape(found[0], _ENTITIES) if found[0] in '&<>"' else "?", words)
