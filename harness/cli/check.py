from pathlib import Path
from typing import Any

import click

from harness.checking.check import check
from harness.cli import locks, options
from harness.reports import check as report
from harness.spec.project import Project


@click.command("check")
@click.argument("lock", required=False)
@click.option("--to", metavar="LOCK", help="Say what an upgrade to this lock fixes and brings.")
@locks.python
@options.platform
@locks.extras
@locks.groups
@options.results
@options.json
def command(lock: str | None, to: str | None, results: Path | None, as_json: bool, **where: Any) -> int:
    """Say which known bugs affect a lock (a path, or REV:path), or else the current environment.

    It reads stored results, and runs nothing. With --to, it exits 1 if the upgrade brings a bug.
    """
    found = check(Project(results=results), lock, to, **where)
    click.echo(report.as_json(found) if as_json else report.as_text(found))
    return found.exit_status
