"""Writes the site: the front page, a page for each repro, and one for an upgrade."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harness.ledger.releases import known_releases
from harness.ledger.timeline import Timeline
from harness.reports import findings
from harness.reports.html.bug_page import write_bug_page
from harness.reports.html.chart import Chart
from harness.reports.html.lookup import Lookup
from harness.reports.html.pages import write_page
from harness.reports.html.upgrade_page import UpgradeReport, write_upgrade_page
from harness.reports.news import News
from harness.runs.summary import Summary
from harness.spec.project import Project

_STRIPS = 3  # for each repro on the front page


def write_site(
    project: Project,
    summaries: Iterable[Summary],
    folder: Path,
    since: tuple[str, Callable[[Summary], News]] | None = None,
    upgrade: UpgradeReport | None = None,
) -> Path:
    """Write every page and return the path of the one to open first.

    `since` is a heading, and what to list under it for each repro.
    """
    lookup = Lookup(project.matrix)
    cards: list[dict[str, Any]] = []
    for summary in summaries:
        published = known_releases(summary.repro.subject, project.results_dir, project.bundled_results)
        chart, distinct = Chart(summary, published), findings.distinct_timelines(summary.timelines)
        card = _card(chart, distinct) | {"news": since[1](summary).lines if since else ()}
        write_bug_page(folder / "bugs" / f"{summary.repro.id}.html", chart, distinct, card)
        lookup.add(summary, published, card["page"])
        cards.append(card)
    write_page(
        "index",
        folder / "index.html",
        lookup.data(),
        lookup=lookup,
        bugs=sorted(cards, key=lambda card: (not card["surprises"], not card["cells"], card["mined"])),
        libraries=Counter(card["repro"].subject for card in cards).most_common(),
        statuses=[(each, n) for each in findings.Status if (n := sum(card["status"] is each for card in cards))],
        measured=max(filter(None, (card["measured"] for card in cards)), default=None),
        since=since and since[0],
        upgrade=upgrade,
    )
    if upgrade is None:
        return folder / "index.html"
    write_upgrade_page(folder / "upgrade.html", upgrade, {card["repro"].id: card for card in cards})
    return folder / "upgrade.html"


def _card(chart: Chart, distinct: list[Timeline]) -> dict[str, Any]:
    """Return the little that the front page keeps of a repro."""
    summary = chart.summary
    strips = [chart.strip(each) for each in distinct[:_STRIPS]]
    shown = {segment.look for strip in strips for segment in strip.segments}
    examples = findings.examples(result for timeline in distinct for result in timeline.results)
    return {
        "repro": summary.repro,
        "mined": findings.is_mined(summary.repro),
        "page": f"bugs/{quote(summary.repro.id)}.html",
        "status": findings.status(summary.timelines),
        "findings": findings.findings(summary, distinct),
        "strips": strips,
        "symptoms": [(look, each.detail) for each in examples if (look := chart.look(each)) in shown],
        "series": len(summary.timelines),
        "cells": len(summary.answers),
        "surprises": len(summary.surprises),
        "measured": max([each.result.at for each in summary.answers], default=None),
    }
