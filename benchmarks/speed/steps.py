"""The time that the harness takes between two runs of a search."""

import itertools
import statistics
import sys
from collections.abc import Sequence

import click

from benchmarks.speed.measure import Row, harness_variables, timed, without_network
from benchmarks.speed.sweeps import Sweep

HEADING = ("search", "on", "runs", "median step", "longest step")


def upgrade(sweep: Sweep) -> Row:
    """Search between the two locks of one Python that differ most, one without the bug and one with it."""
    good, bad = max(
        (
            (good, bad)
            for good, bad in itertools.product(sweep.cells, repeat=2)
            if (good["outcome"], bad["outcome"], good["python"]) == ("clean", "reproduced", bad["python"])
        ),
        key=lambda pair: len(pair[0]["lock"].items() ^ pair[1]["lock"].items()),
    )
    for name, cell in (("good.txt", good), ("bad.txt", bad)):
        (sweep.project / name).write_text("".join(f"{each}=={version}\n" for each, version in cell["lock"].items()))
    command = [*without_network(sweep.project.parent), "python", str(sweep.script)]
    python = good["python"].rpartition(".")[0]
    steps = _steps(sweep, ["upgrade", "good.txt", "bad.txt", "--python", python, "--", *command])
    return _row("upgrade", f"`{sweep.script.stem}`, {len(bad['lock'])} packages", steps)


def bisect(sweep: Sweep) -> Row:
    """Search for the releases at which the bug comes and goes, and for the cause of each change."""
    steps = _steps(sweep, ["bisect", sweep.script.stem, "--fresh", "--jobs", "1", "--require-isolation"])
    return _row("bisect", f"`{sweep.script.stem}`, with causes", steps)


def _steps(sweep: Sweep, args: Sequence[str]) -> list[float]:
    """Return the seconds between the runs of a search, once a first such search has filled the cache."""
    times = sweep.project.parent / "times"
    for _ in range(2):
        times.write_text("")
        command = [sys.executable, "-m", "benchmarks.speed.note_trials", times, *args]
        timed(command, sweep.project, harness_variables(sweep.cache), allowed=(0, 1))
    runs = sorted(tuple(map(float, line.split())) for line in times.read_text().splitlines())
    if len(runs) < 3:
        raise click.ClickException(f"`repro {' '.join(args)}` made only {len(runs)} runs")
    return [start - end for (_, end), (start, _) in itertools.pairwise(runs)]


def _row(command: str, on: str, steps: Sequence[float]) -> Row:
    return f"`repro {command}`", on, len(steps) + 1, f"{statistics.median(steps):.3f} s", f"{max(steps):.3f} s"
