"""Lays a repro's results along an axis of releases, and gives each outcome its look."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import Timeline, release_order
from harness.reports.sentence import series_names
from harness.runs.summary import Summary
from harness.spec.repro import Repro

_GLYPHS = {Outcome.CLEAN: "✓", Outcome.OTHER: "?", Outcome.FLAKY: "≈", Outcome.UNINSTALLABLE: "∅"}
_HUES = 4  # of symptoms, in style.css
_LABEL_GAP = 0.17  # the share of a strip that a label under it may need on a phone


class Look(NamedTuple):
    """How an outcome is drawn and named. The glyph alone tells any two apart, for readers without colour."""

    style: str
    glyph: str
    word: str


UNTESTED = Look("untested", "", "not tested")


class Segment(NamedTuple):
    """Neighbouring releases of a strip that have one look."""

    look: Look
    first: str
    last: str
    width: int
    change: str  # the kind of the change that ends at its first release
    anchor: str


class Tick(NamedTuple):
    percent: float
    label: str
    change: str


class Strip(NamedTuple):
    """One timeline, drawn to fit the width of a page."""

    name: str
    segments: list[Segment]
    ticks: list[Tick]


def looks(repro: Repro) -> dict[tuple[Outcome, int | None], Look]:
    """Return the looks of a repro's results, by outcome and symptom."""
    found: dict[tuple[Outcome, int | None], Look] = {}
    several = len(repro.header.symptom) > 1
    for number in range(len(repro.header.symptom)):
        glyph = "●" if not several else chr(ord("A") + number) if number < 26 else str(number + 1)
        word = f"reproduced, symptom {glyph}" if several else "reproduced"
        found[Outcome.REPRODUCED, number] = Look(f"reproduced s{number % _HUES}", glyph, word)
    found[Outcome.REPRODUCED, None] = Look("reproduced s0", "●", "reproduced")
    return found | {(outcome, None): Look(outcome.value, glyph, outcome.value) for outcome, glyph in _GLYPHS.items()}


class Chart:
    """The timelines of one repro on an axis from the first release tried to the last, with every known one between."""

    def __init__(self, summary: Summary, published: Sequence[str]) -> None:
        self.summary, self.looks = summary, looks(summary.repro)
        tried = {each.result.cell.release for each in summary.answers}
        order = sorted({*tried, *published}, key=release_order)
        inside = [at for at, release in enumerate(order) if release in tried]
        self.axis = order[inside[0] : inside[-1] + 1] if inside else []
        self.later = order[inside[-1] + 1 :] if inside else []
        self.position = {release: at for at, release in enumerate(self.axis)}
        self._names = series_names(summary.timelines)
        first, *others = [name.split(", ") for name in self._names.values()] or [[]]
        self._shared = [part for part in first if others and all(part in each for each in others)]
        self.shared_name = ", ".join(self._shared)  # what the names of several rows all say

    def look(self, result: Result | None) -> Look:
        return self.looks.get((result.outcome, result.symptom), UNTESTED) if result else UNTESTED

    def name(self, timeline: Timeline) -> str:
        return self._names[timeline.series, timeline.via]

    def short_name(self, timeline: Timeline) -> str:
        """Return a timeline's name without the parts that all have, unless those are all of it."""
        name = self.name(timeline)
        return ", ".join(part for part in name.split(", ") if part not in self._shared) or name

    def row_id(self, timeline: Timeline) -> str:
        """Return what `/RELEASE` makes into a cell's anchor. It stays the same as results are added."""
        series = timeline.series
        as_of = series.as_of if series.as_of != "release" else ""
        parts = (series.platform, timeline.via, series.python and f"py{series.python}", *series.with_, as_of)
        installed = (f"installed={each}" for each in series.installed)
        return ",".join(quote(part, safe="=") for part in (*parts, *installed) if part)

    def along(self, timeline: Timeline) -> list[Result | None]:
        """Return the timeline's result for each release of the axis."""
        placed: list[Result | None] = [None] * len(self.axis)
        for result in timeline.results:
            placed[self.position[result.cell.release]] = result
        return placed

    def strip(self, timeline: Timeline) -> Strip:
        changes = {each.after: each.kind for each in timeline.changes}
        segments = []
        for look, members in groupby(zip(self.axis, self.along(timeline), strict=True), lambda at: self.look(at[1])):
            own = [release for release, _ in members]
            anchor = f"{self.row_id(timeline)}/{own[0]}"
            segments.append(Segment(look, own[0], own[-1], len(own), changes.get(own[0], ""), anchor))
        size = len(self.axis)
        wanted = [
            Tick(100 * self.position[each.after] / size, f"{'by ' if each.between else ''}{each.after}", each.kind)
            for each in reversed(timeline.changes)
        ]
        wanted += [Tick(0, self.axis[0], "")] if size > 1 else []
        wanted += [Tick(100, self.axis[-1], "")] if size > 1 and self.axis[-1] not in changes else []
        ticks: list[Tick] = []
        for tick in wanted:
            if all(abs(tick.percent - other.percent) >= 100 * _LABEL_GAP for other in ticks):
                ticks.append(tick)
        return Strip(self.name(timeline), segments, ticks)
