"""Writes the page of one repro: its heat map, each cell's evidence, and its script or tests."""

import ast
import re
import shlex
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pygments
from markupsafe import Markup, escape
from packaging.requirements import Requirement
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from harness.checking.evidence import entry_words
from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import Timeline
from harness.reports import findings
from harness.reports.html.chart import UNTESTED, Chart, Look
from harness.reports.html.pages import write_page
from harness.reports.html.plot import plot

_MEANINGS = {
    Outcome.CLEAN: "ran to the end, with no symptom",
    Outcome.OTHER: "failed in another way, so it decides nothing",
    Outcome.FLAKY: "repeated runs disagreed",
    Outcome.UNINSTALLABLE: "its packages could not be resolved or built",
}


def write_bug_page(path: Path, chart: Chart, distinct: list[Timeline], card: dict[str, Any]) -> None:
    summary, header = chart.summary, chart.summary.repro.header
    placed = [chart.along(each) for each in summary.timelines]
    opened, in_view = _first_cells(chart, distinct)
    entries = header.affected or ()
    has_conditions = any(each.with_ or each.python or each.platform for each in entries)
    write_page(
        "bug",
        path,
        {**_cell_data(chart, placed), "opened": opened, "inView": in_view},
        bug=card,
        chart=chart,
        shared_name=chart.shared_name,
        rows=list(zip(_row_labels(chart), _row_markup(chart, placed), strict=True)),
        changes={each.after: each for line in reversed(distinct) for each in line.changes},
        legend=list(_legend(chart)),
        plots=[found for each in summary.timelines if header.measure and (found := plot(chart, each, header.measure))],
        declared=list(map(entry_words, entries)) if has_conditions else [],
        paragraphs=_paragraphs(summary.repro.source),
        source=Markup(pygments.highlight(summary.repro.source, *_highlighter())),
    )


@cache
def _highlighter() -> tuple[PythonLexer, "HtmlFormatter[str]"]:
    return PythonLexer(), HtmlFormatter(nowrap=True)


def _first_cells(chart: Chart, distinct: list[Timeline]) -> tuple[str, str]:
    """Return the anchors of the cell to open and of the one to scroll to: the latest change, and its broken side."""
    if not distinct:
        return "", ""
    timeline = distinct[0]
    if timeline.changes:
        change = timeline.changes[-1]
        releases = change.before if change.kind == "fixed" else change.after, change.after
    else:
        releases = (next(findings.examples(timeline.results), timeline.results[-1]).cell.release,) * 2
    return f"{chart.row_id(timeline)}/{releases[0]}", f"{chart.row_id(timeline)}/{releases[1]}"


def _row_labels(chart: Chart) -> Iterator[tuple[str, str]]:
    """Yield what sets each row apart, and its versions of the packages that the bug needs, where it has only one."""
    entries = chart.summary.repro.header.affected or ()
    needed = sorted({Requirement(each).name for entry in entries for each in entry.with_})
    for timeline in chart.summary.timelines:
        locks = [each.versions for each in timeline.results if each.lock] if needed else []
        versions = {name: {lock.get(name, "absent") for lock in locks} for name in needed}
        steady = [f"{name} {each.pop()}" for name, each in versions.items() if len(each) == 1]
        yield chart.short_name(timeline), ", ".join(steady)


def _row_markup(chart: Chart, placed: list[list[Result | None]]) -> Iterator[Markup]:
    """Yield the cells of each row. They are not in the template, where a large ledger takes several times as long."""
    surprising = {id(each.result) for each in chart.summary.surprises}

    @cache
    def markup(release: str, outcome: Outcome | None, symptom: int | None, change: str | None, surprise: bool) -> str:
        style, glyph, word = chart.looks.get((outcome, symptom), UNTESTED) if outcome else UNTESTED
        style += f" change {change}" if change else ""
        style, word = (f"{style} surprise", f"{word}, a surprise") if surprise else (style, word)
        label = escape(f"{release}: {word}")
        link = f'href="#\0/{escape(release)}" title="{label}" aria-label="{label}"'
        return f'<td><a class="cell {style}" {link}>{glyph}</a></td>'

    for timeline, results in zip(chart.summary.timelines, placed, strict=True):
        changes = {each.after: each.kind for each in timeline.changes}
        cells = [
            markup(release, each.outcome, each.symptom, changes.get(release), id(each) in surprising)
            if each
            else markup(release, None, None, None, False)
            for release, each in zip(chart.axis, results, strict=True)
        ]
        yield Markup("".join(cells).replace("\0", chart.row_id(timeline)))


def _cell_data(chart: Chart, placed: list[list[Result | None]]) -> dict[str, object]:
    """Return what `bug.js` shows of each cell. A lock or an output that many cells share stands once."""
    texts: dict[str, int] = {}
    number = texts.setdefault
    rows = [
        {
            "id": chart.row_id(timeline),
            "name": chart.name(timeline),
            "command": timeline.series.at("%RELEASE%").command(chart.summary.name),
            "today": timeline.series.as_of == "today",
            "here": timeline.via == "here",
            "cells": [
                each and (
                    number(each.detail, len(texts)), number(each.tail, len(texts)), number(each.lock, len(texts)),
                    each.outcome, each.python, each.at, each.seconds, each.peak_memory, each.cutoff, each.relaxed,
                    each.counts, each.value, each.baseline, each.isolated,
                )
                for each in results
            ],
        }
        for timeline, results in zip(chart.summary.timelines, placed, strict=True)
    ]  # fmt: skip
    quoted = [None if "@" in each else shlex.quote(each) for each in chart.axis]  # no command names an unpublished one
    subject = chart.summary.repro.subject
    return {"subject": subject, "releases": chart.axis, "quoted": quoted, "rows": rows, "texts": list(texts)}


def _legend(chart: Chart) -> Iterator[tuple[Look, int, str]]:
    """Yield what is on the heat map, how often, and what it means; for a symptom, that is how it first showed."""
    results = [result for timeline in chart.summary.timelines for result in timeline.results]
    counts = Counter([(each.outcome, each.symptom) for each in results])
    details = {each.symptom: each.detail for each in findings.examples(results)}
    for (outcome, symptom), look in chart.looks.items():
        if count := counts[outcome, symptom]:
            yield look, count, _MEANINGS.get(outcome) or details[symptom]
    if missing := len(chart.axis) * len(chart.summary.timelines) - len(results):
        yield UNTESTED, missing, "nothing is claimed"


def _paragraphs(source: str) -> list[tuple[str, str]]:
    """Return the paragraphs of the docstring, each with the word that leads it, such as "Cause"."""
    try:
        with warnings.catch_warnings(action="ignore"):
            docstring = ast.get_docstring(ast.parse(source)) or ""
    except (SyntaxError, ValueError):  # it may be written for another Python
        return []
    led = (re.fullmatch(r"(?:([A-Z][a-z]+): )?(.*)", each, re.DOTALL) for each in re.split(r"\n\s*\n", docstring))
    return [(found[1] or "", found[2].encode(errors="replace").decode()) for found in led if found and found[2]]
