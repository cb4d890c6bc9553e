"""Gives the commands that run trials a driver that shows progress, and prints their answers."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from harness.cli.options import Cleaned
from harness.cli.progress import show_progress
from harness.errors import printable
from harness.reports import json, terminal
from harness.runs.driver import Driver, Options
from harness.runs.summary import Summary, exit_status
from harness.spec.project import Project
from harness.spec.values import package_name

installed_option = click.option(
    "--installed",
    type=Cleaned("PACKAGE", package_name),
    multiple=True,
    help="Take this package and its needs from the active environment, and use that Python.",
)
expect_option = click.option(
    "--expect",
    type=click.Choice(["clean", "reproduced"]),
    help="Exit 1 unless every cell that runs has this outcome, whatever its header says.",
)


@contextmanager
def session(results: Path | None, **options: Any) -> Iterator[Driver]:
    """Yield a driver that shows progress. Print the answer after the block, when that has left the screen."""
    project = Project(results=results)
    with show_progress() as progress, Driver(project, Options(**options), progress) as driver:
        yield driver


def conclude(summaries: Sequence[Summary], as_json: bool, notes: Iterable[str] = (), **fields: object) -> int:
    """Print the answer, with `notes` below it or `fields` in its JSON, and return the exit status."""
    if as_json:
        click.echo(json.render(summaries, **fields))
    else:
        lines = [printable(f"  {each}") for each in notes]
        click.echo("\n".join([terminal.render(summaries), *([""] if lines else []), *lines]))
    return exit_status(summaries)
