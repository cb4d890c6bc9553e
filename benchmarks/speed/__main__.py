"""The benchmark's command line."""

import os
import platform
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import click

from benchmarks.speed import commands, steps, sweeps, whole_sweep
from benchmarks.speed.measure import ROOT, Row, table
from harness.platforms.clock import cores

ROWS = (*sweeps.SWEEPS, "steps", "startup", "unchanged", "ledger", "ray")


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("rows", nargs=-1, type=click.Choice(ROWS))
@click.option("--jobs", default=2, show_default=True, help="Cells at once, for every tool.")
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1), help="The best is reported.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Work in this folder, and leave it.")
@click.option("--update", is_flag=True, help="Put the tables into docs/performance.md. It takes all rows.")
def main(rows: tuple[str, ...], jobs: int, rounds: int, keep: Path | None, update: bool) -> None:
    """Time the harness beside tox-uv and the scripts alone, and print the tables of docs/performance.md."""
    if update and rows:
        raise click.UsageError("--update takes all rows")
    if not (shutil.which("bwrap") and shutil.which("prlimit")):
        raise click.ClickException("it needs Linux, with bubblewrap and util-linux")
    rows, load = rows or ROWS, os.getloadavg()[0]
    tables: dict[Sequence[str], list[Row]] = {}

    def note(heading: Sequence[str], new: list[Row]) -> None:
        tables.setdefault(heading, []).extend(new)
        click.echo("\n".join("  ".join(map(str, row)) for row in new), err=True)

    with ExitStack() as stack:
        work = (keep or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="repro-speed-")))).resolve()
        sweep = cache(lambda name: sweeps.Sweep(name, work, jobs))
        for name in (name for name in sweeps.SWEEPS if name in rows):
            note(sweeps.HEADING, sweep(name).rows(rounds))
        if "steps" in rows:
            for name, upgrade in steps.UPGRADES.items():
                if not sweep(name).cells:
                    sweep(name).harness()
                note(steps.HEADING, [steps.upgrade(sweep(name), *upgrade)])
            note(steps.HEADING, [steps.bisect(sweep("gymnasium"))])
        if "startup" in rows:
            note(commands.HEADING, commands.startup(work, rounds))
        if "unchanged" in rows or "ledger" in rows:
            stored = commands.Stored(sweep("gymnasium"), work, rounds)
            if "unchanged" in rows:
                note(commands.HEADING, stored.unchanged())
            if "ledger" in rows:
                note(commands.HEADING, stored.ledger())
        if "ray" in rows:
            note(whole_sweep.HEADING, [whole_sweep.ray(work / "ray", jobs)])
    machine = (
        f"{cores()} cores ({platform.machine()}), Python {platform.python_version()}, {jobs} jobs, best of {rounds}, "
        f"load {load:.1f} at the start. Wall time, with CPU time in brackets."
    )
    text = "\n\n".join([machine, *(table(heading, found) for heading, found in tables.items())])
    click.echo(text)
    if update:
        page, start, end = ROOT / "docs" / "performance.md", "<!-- speed:start -->", "<!-- speed:end -->"
        old = page.read_text("utf-8")
        page.write_text(f"{old.partition(start)[0]}{start}\n{text}\n{end}{old.partition(end)[2]}", "utf-8")


main()
