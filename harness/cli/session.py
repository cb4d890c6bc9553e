"""What the commands that run trials have in common: a driver that shows progress, and printing its answers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from harness.cli.progress import show_progress
from harness.reports import json, terminal
from harness.runs.driver import Driver, Options
from harness.runs.summary import Summary, exit_status
from harness.spec.project import Project


@contextmanager
def session(results: Path | None, **options: Any) -> Iterator[Driver]:
    """Print the answer after this block, when the live progress has left the screen."""
    project = Project(results=results)
    with show_progress() as progress, Driver(project, Options(**options), progress) as driver:
        yield driver


def conclude(summaries: Sequence[Summary], as_json: bool) -> int:
    click.echo((json if as_json else terminal).render(summaries))
    return exit_status(summaries)
