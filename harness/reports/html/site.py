"""Writes the site: the front page, a page for each repro, and one for an upgrade."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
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
from harness.reports.news import Revision, news
from harness.reports.parallel import for_each_summary
from harness.runs.summary import Summary
from harness.spec.project import Project
from harness.spec.repro import Repro

_STRIPS = 3  # for each repro on the front page


def write_site(
    project: Project,
    repros: Sequence[Repro],
    folder: Path,
    since: tuple[str, Revision] | None = None,
    upgrade: UpgradeReport | None = None,
) -> Path:
    """Write every page and return the path of the one to open first.

    `since` is a heading, and the revision of the ledger since which to list the news under it.
    """
    lookup = Lookup(project.matrix)
    write = partial(_write_repro, project, folder, lookup, since[1] if since else None)
    cards = list(for_each_summary(write, project, repros))
    write_page(
        "index",
        folder / "index.html",
        lookup.data([card["answers"] for card in cards]),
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


def _write_repro(
    project: Project, folder: Path, lookup: Lookup, past: Revision | None, summary: Summary
) -> dict[str, Any]:
    """Write one repro's page, and return its card with its news and its answers."""
    repro = summary.repro
    published = known_releases(repro.subject, project.results_dir, project.bundled_results)
    chart, distinct = Chart(summary, published), findings.distinct_timelines(summary.timelines)
    card = _card(chart, distinct)
    write_bug_page(folder / "bugs" / f"{repro.id}.html", chart, distinct, card)
    lines = news(summary, past.results(repro)).lines if past else ()
    return card | {"news": lines, "answers": lookup.answers(summary, published, card["page"])}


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
