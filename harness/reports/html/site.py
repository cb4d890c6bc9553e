"""Fills the templates. Style, script and data are inside each page, so one file can be sent on its own."""

import ast
import base64
import hashlib
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import msgspec
import pygments
from markupsafe import Markup, escape
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from harness import __version__
from harness.files import write_atomically
from harness.ledger.releases import known_releases
from harness.ledger.result import Outcome
from harness.ledger.timeline import Timeline
from harness.reports import story
from harness.reports.html.layout import UNTESTED, Chart, Look
from harness.reports.news import News
from harness.reports.sentence import listed
from harness.runs.summary import Summary
from harness.spec.project import Project

_STRIPS = 3  # for each repro on the overview
_MEANINGS = {
    Outcome.CLEAN: "ran to the end, with no symptom",
    Outcome.OTHER: "failed in another way, so it decides nothing",
    Outcome.FLAKY: "repeated runs disagreed",
    Outcome.UNINSTALLABLE: "its packages could not be resolved or built",
}


def write_site(
    project: Project,
    summaries: Iterable[Summary],
    folder: Path,
    since: tuple[str, Callable[[Summary], News]] | None = None,
) -> Path:
    """`since` is a heading, and what to list under it for each repro. Returns the overview's path."""
    pages = _Pages()
    cards: list[dict[str, Any]] = []
    for summary in summaries:
        layout = Chart(summary, known_releases(summary.repro.subject, project.results_dir, project.bundled_results))
        told = story.telling(summary.timelines)
        card = _card(layout, told) | {"news": since[1](summary).lines if since else ()}
        pages.write("bug", folder / "bugs" / f"{summary.repro.id}.html", bug=card, **_details(layout, told))
        cards.append(card)
    pages.write(
        "index",
        folder / "index.html",
        bugs=sorted(cards, key=lambda card: (not card["surprises"], not card["cells"])),
        libraries=Counter(card["repro"].subject for card in cards).most_common(),
        statuses=[(each, n) for each in story.Status if (n := sum(card["status"] is each for card in cards))],
        measured=max(filter(None, (card["measured"] for card in cards)), default=None),
        since=since and since[0],
    )
    return folder / "index.html"


class _Pages:
    def __init__(self) -> None:
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, "templates"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.globals |= {"counted": story.counted, "listed": listed, "version": __version__}

    def write(self, kind: str, path: Path, **values: object) -> None:
        style, script = (
            (Path(__file__).parent / "templates" / name).read_text("utf-8") for name in ("style.css", f"{kind}.js")
        )
        page = self._templates.get_template(f"{kind}.html").render(
            style=Markup(style),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            **values,
        )
        write_atomically(path, page.encode())


def _card(layout: Chart, told: list[Timeline]) -> dict[str, Any]:
    summary = layout.summary
    strips = [layout.strip(each) for each in told[:_STRIPS]]
    shown = {segment.look for strip in strips for segment in strip.segments}
    examples = story.examples(result for timeline in told for result in timeline.results)
    return {
        "repro": summary.repro,
        "page": f"bugs/{quote(summary.repro.id)}.html",
        "status": story.status(summary.timelines),
        "findings": story.findings(summary, told),
        "strips": strips,
        "symptoms": [(look, each.detail) for each in examples if (look := layout.look(each)) in shown],
        "series": len(summary.timelines),
        "cells": len(summary.answers),
        "surprises": len(summary.surprises),
        "measured": max((each.result.at for each in summary.answers), default=None),
    }


def _details(layout: Chart, told: list[Timeline]) -> dict[str, Any]:
    summary, repro = layout.summary, layout.summary.repro
    shown = [(line, result) for line in told for result in story.examples(line.results)]
    shown = shown or [(line, line.results[-1]) for line in told]
    return {
        "layout": layout,
        "rows": [(layout.name(each), _cells(layout, each)) for each in summary.timelines],
        "changes": {each.after: each for line in reversed(told) for each in line.changes},
        "legend": list(_legend(layout)),
        "plots": list(filter(None, map(layout.plot, summary.timelines))),
        "opened": next((f"{layout.row_id(line)}/{result.cell.release}" for line, result in shown), ""),
        "evidence": Markup(msgspec.json.encode(layout.evidence()).decode().replace("<", "\\u003c")),
        "address": story.source_address(repro),
        "name": summary.name,
        "paragraphs": _paragraphs(repro.source),
        "source": Markup(pygments.highlight(repro.source, PythonLexer(), HtmlFormatter(nowrap=True))),
    }


def _cells(layout: Chart, timeline: Timeline) -> Markup:
    """Not in the template, where a large ledger would take several times as long."""
    surprising = {id(each.result) for each in layout.summary.surprises}
    changes = {each.after: f" change {each.kind}" for each in timeline.changes}
    row, cells = layout.row_id(timeline), []
    for release, result in zip(layout.axis, layout.along(timeline), strict=True):
        style, glyph, word = layout.look(result)
        if result and id(result) in surprising:
            style, word = f"{style} surprise", f"{word}, a surprise"
        safe = release if release.replace(".", "").isalnum() else escape(release)
        cells.append(
            f'<td><a class="cell {style}{changes.get(release, "")}" href="#{row}/{safe}" '
            f'title="{safe}: {word}" aria-label="{safe}: {word}">{glyph}</a></td>'
        )
    return Markup("".join(cells))


def _legend(layout: Chart) -> Iterator[tuple[Look, int, str]]:
    """What is on the heat map, how often, and what it means; for a symptom, that is how it first showed."""
    results = [result for timeline in layout.summary.timelines for result in timeline.results]
    counts = Counter(map(layout.look, results))
    details = {each.symptom: each.detail for each in story.examples(results)}
    for (outcome, symptom), look in layout.looks.items():
        if look in counts and (outcome is not Outcome.REPRODUCED or symptom in details):
            yield look, counts[look], _MEANINGS.get(outcome) or details[symptom]
    if missing := len(layout.axis) * len(layout.summary.timelines) - len(results):
        yield UNTESTED, missing, "nothing is claimed"


def _paragraphs(source: str) -> list[tuple[str, str]]:
    """Of the docstring, each with the word that leads it, such as "Cause"."""
    try:
        with warnings.catch_warnings(action="ignore"):
            docstring = ast.get_docstring(ast.parse(source)) or ""
    except (SyntaxError, ValueError):  # it may be written for another Python
        return []
    led = (re.fullmatch(r"(?:([A-Z][a-z]+): )?(.*)", each, re.DOTALL) for each in re.split(r"\n\s*\n", docstring))
    return [(found[1] or "", found[2].encode(errors="replace").decode()) for found in led if found and found[2]]
