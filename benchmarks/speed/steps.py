"""The time that the harness takes between two runs of a search."""

import itertools
import statistics
import sys
from collections.abc import Sequence

import click

from benchmarks.speed.measure import Row, harness_variables, timed, without_network
from benchmarks.speed.sweeps import Sweep

HEADING = ("search", "on", "runs", "median step", "longest step")
# For each sweep: the module to import, and the releases whose locks are GOOD and BAD.
UPGRADES = {"gymnasium": ("gymnasium", "1.0.0", "1.2.0"), "her": ("stable_baselines3", "1.1.0", "1.4.0")}


def upgrade(sweep: Sweep, module: str, *releases: str) -> Row:
    """Search between the locks of two releases, with a command that imports the module and fails on BAD's numpy."""
    good, bad = (next(cell for cell in sweep.cells if cell["release"] == release) for release in releases)
    for name, cell in (("good.txt", good), ("bad.txt", bad)):
        (sweep.project / name).write_text("".join(f"{each}=={version}\n" for each, version in cell["lock"].items()))
    code = f"import {module}, numpy; assert numpy.__version__ != {bad['lock']['numpy']!r}"
    command = [*without_network(sweep.project.parent), "python", "-c", code]
    python = good["python"].rpartition(".")[0]
    steps = _steps(sweep, ["upgrade", "good.txt", "bad.txt", "--python", python, "--", *command])
    return _row("upgrade", f"`import {module}`, {len(bad['lock'])} packages", steps)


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
