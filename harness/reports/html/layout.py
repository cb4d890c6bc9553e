"""Where things stand on a page: releases along an axis, and the strips, heat map and plot over it. Pure."""

import shlex
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import Timeline, release_order
from harness.reports.sentence import series_name
from harness.reports.terminal import rerun
from harness.runs.summary import Summary
from harness.spec.header import Symptom
from harness.spec.repro import Repro

_GLYPHS = {Outcome.CLEAN: "✓", Outcome.OTHER: "?", Outcome.FLAKY: "≈", Outcome.UNINSTALLABLE: "∅"}
_HUES = 4  # of symptoms, in style.css
_LABEL_GAP = 0.17  # the share of a strip that a label under it may need on a phone


class Look(NamedTuple):
    """The glyph alone tells any two apart, for readers without colour."""

    style: str
    glyph: str
    word: str


UNTESTED = Look("untested", "", "not tested")


class Segment(NamedTuple):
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
    name: str
    segments: list[Segment]
    ticks: list[Tick]


class Point(NamedTuple):
    x: float  # both in percent of the plot
    y: float
    result: Result
    label: str
    joined: bool  # to the point before it, with no release left out between


class Plot(NamedTuple):
    name: str
    row: str
    unit: str
    points: list[Point]
    grid: list[tuple[float, str]]
    bounds: list[tuple[float, str]]


def looks(repro: Repro) -> dict[tuple[Outcome, int | None], Look]:
    """By outcome and symptom."""
    found: dict[tuple[Outcome, int | None], Look] = {}
    several = len(repro.header.symptom) > 1
    for number in range(len(repro.header.symptom)):
        glyph = "●" if not several else chr(ord("A") + number) if number < 26 else str(number + 1)
        word = f"reproduced, symptom {glyph}" if several else "reproduced"
        found[Outcome.REPRODUCED, number] = Look(f"reproduced s{number % _HUES}", glyph, word)
    found[Outcome.REPRODUCED, None] = Look("reproduced s0", "●", "reproduced")
    return found | {(outcome, None): Look(outcome.value, glyph, outcome.value) for outcome, glyph in _GLYPHS.items()}


class Chart:
    def __init__(self, summary: Summary, published: Sequence[str]) -> None:
        """The axis runs from the first release tried to the last, through every known one between."""
        self.summary, self.looks = summary, looks(summary.repro)
        tried = {each.result.cell.release for each in summary.answers}
        order = sorted({*tried, *published}, key=release_order)
        inside = [at for at, release in enumerate(order) if release in tried]
        self.axis = order[inside[0] : inside[-1] + 1] if inside else []
        self.later = order[inside[-1] + 1 :] if inside else []
        self._position = {release: at for at, release in enumerate(self.axis)}

    def look(self, result: Result | None) -> Look:
        return self.looks.get((result.outcome, result.symptom), UNTESTED) if result else UNTESTED

    def name(self, timeline: Timeline) -> str:
        return series_name(timeline, self.summary.timelines)

    def row_id(self, timeline: Timeline) -> str:
        """With `/RELEASE`, a cell's anchor. It stays the same as results are added."""
        series = timeline.series
        as_of = series.as_of if series.as_of != "release" else ""
        parts = (series.platform, timeline.via, series.python and f"py{series.python}", *series.with_, as_of)
        return ",".join(quote(part, safe="=") for part in parts if part)

    def along(self, timeline: Timeline) -> list[Result | None]:
        placed: list[Result | None] = [None] * len(self.axis)
        for result in timeline.results:
            placed[self._position[result.cell.release]] = result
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
            Tick(100 * self._position[each.after] / size, f"{'by ' if each.between else ''}{each.after}", each.kind)
            for each in reversed(timeline.changes)
        ]
        wanted += [Tick(0, self.axis[0], "")] if size > 1 else []
        wanted += [Tick(100, self.axis[-1], "")] if size > 1 and self.axis[-1] not in changes else []
        ticks: list[Tick] = []
        for tick in wanted:
            if all(abs(tick.percent - other.percent) >= 100 * _LABEL_GAP for other in ticks):
                ticks.append(tick)
        return Strip(self.name(timeline), segments, ticks)

    def plot(self, timeline: Timeline) -> Plot | None:
        """From zero, so that noise looks as small as it is. A ratio is plotted where the symptom is one."""
        measure = self.summary.repro.header.measure
        values = [(each, value) for each in timeline.results if (value := _compared(each, measure)) is not None]
        if not measure or not values:
            return None
        bounds = [(side, bound) for side in ("above", "below") if (bound := getattr(measure, side)) is not None]
        numbers = [0, *(value for _, value in values), *(bound for _, bound in bounds)]
        step = _round_step((max(numbers) - min(numbers)) / 4 or 1)
        low, high = int(min(numbers) // step), int(max(numbers) // step) + 1

        def height(value: float) -> float:
            return round(100 * (high - value / step) / (high - low), 2)

        sign, points, last = "\N{MULTIPLICATION SIGN}" if measure.baseline else "", [], -2
        for result, value in values:
            at = self._position[result.cell.release]
            x = round(100 * (at + 0.5) / len(self.axis), 2)
            points.append(Point(x, height(value), result, f"{value:.3g}{sign}", at == last + 1))
            last = at
        return Plot(
            self.name(timeline),
            self.row_id(timeline),
            f"times the value on {self.summary.repro.subject} {measure.baseline}" if sign else "the printed value",
            points,
            [(height(n * step), f"{n * step:.4g}{sign}") for n in range(low, high + 1)],
            [(height(bound), f"the bug: {side} {bound:g}{sign}") for side, bound in bounds],
        )

    def evidence(self) -> dict[str, object]:
        """What `bug.js` shows of a cell. A lock or an output that many cells share stands once."""
        texts: dict[str, int] = {}
        surprising = {id(each.result) for each in self.summary.surprises}

        def shared(text: str) -> int:
            return texts.setdefault(text, len(texts))

        rows = [
            {
                "id": self.row_id(timeline),
                "name": self.name(timeline),
                "command": rerun(timeline.results[0], self.summary.name)
                if timeline.results[0].here
                else timeline.series.at("%RELEASE%").command(self.summary.name),
                "today": timeline.series.as_of == "today",
                "cells": [
                    each
                    and (
                        *(shared(each.detail), shared(each.tail), shared(each.lock), each.python, each.at),
                        *(each.seconds, each.peak_memory, each.cutoff, each.relaxed, each.counts),
                        *(each.value, each.baseline, each.isolated, id(each) in surprising),
                    )
                    for each in self.along(timeline)
                ],
            }
            for timeline in self.summary.timelines
        ]
        return {
            "subject": self.summary.repro.subject,
            "releases": self.axis,
            "quoted": list(map(shlex.quote, self.axis)),
            "rows": rows,
            "texts": list(texts),
        }


def _compared(result: Result, measure: Symptom | None) -> float | None:
    if not measure or result.value is None or not measure.baseline:
        return result.value
    return result.value / result.baseline if result.baseline else None


def _round_step(least: float) -> float:
    power = float(f"1e{f'{least:e}'.partition('e')[2]}")
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
