"""Lays out the plot of a repro whose symptom is a number."""

from typing import NamedTuple

from harness.ledger.result import Result
from harness.ledger.timeline import Timeline
from harness.reports.html.chart import Chart
from harness.spec.header import Symptom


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


def plot(chart: Chart, timeline: Timeline, measure: Symptom) -> Plot | None:
    """Return the plot of a timeline's values, or of their ratios where the symptom is one.

    It starts from zero, so that noise looks as small as it is. The points are evenly spaced, to leave room for labels.
    """
    values = [(each, value) for each in timeline.results if (value := _compared(each, measure)) is not None]
    if not values:
        return None
    bounds = [(side, bound) for side in ("above", "below") if (bound := getattr(measure, side)) is not None]
    numbers = [0, *(value for _, value in values), *(bound for _, bound in bounds)]
    step = _round_step((max(numbers) - min(numbers)) / 4 or 1)
    low, high = int(min(numbers) // step), int(max(numbers) // step) + 1

    def height(value: float) -> float:
        return round(100 * (high - value / step) / (high - low), 2)

    sign, points, last = "\N{MULTIPLICATION SIGN}" if measure.baseline else "", [], -2
    for number, (result, value) in enumerate(values):
        at = chart.position[result.cell.release]
        x = round(100 * (number + 0.5) / len(values), 2)
        points.append(Point(x, height(value), result, f"{float(f'{value:.3g}'):g}{sign}", at == last + 1))
        last = at
    return Plot(
        chart.name(timeline),
        chart.row_id(timeline),
        f"times the value on {chart.summary.repro.subject} {measure.baseline}" if sign else "the printed value",
        points,
        [(height(n * step), f"{n * step:.4g}{sign}") for n in range(low, high + 1)],
        [(height(bound), f"the bug: {side} {bound:g}{sign}") for side, bound in bounds],
    )


def _compared(result: Result, measure: Symptom) -> float | None:
    if result.value is None or not measure.baseline:
        return result.value
    return result.value / result.baseline if result.baseline else None


def _round_step(least: float) -> float:
    """Return the smallest of 1, 2 and 5 times a power of ten that is at least this large."""
    power = float(f"1e{f'{least:e}'.partition('e')[2]}")
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
