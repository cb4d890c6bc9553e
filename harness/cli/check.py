"""The `repro check` command."""

import sys
from pathlib import Path
from typing import Any

import click

from harness import files
from harness.checking.check import check
from harness.checking.installation import read_installations
from harness.checking.logs import check_log
from harness.cli import locks, options
from harness.errors import InputError
from harness.reports import check as report
from harness.spec.project import Project

MAX_LOG_BYTES = 64 * 2**20


@click.command("check")
@click.argument("lock", required=False)
@click.option("--to", metavar="LOCK", help="Say what an upgrade to this lock fixes and brings.")
@click.option("--log", metavar="FILE", help="Name the known bugs in this traceback or CI log; - is stdin.")
@click.option("--all", "everything", is_flag=True, help="Show every bug, not only the first few.")
@locks.python
@options.platform
@locks.extras
@locks.groups
@options.results
@options.json
def command(
    lock: str | None,
    to: str | None,
    log: str | None,
    everything: bool,
    results: Path | None,
    as_json: bool,
    **where: Any,
) -> int:
    """Say which known bugs affect a lock (a path, or REV:path), or else the current environment.

    It reads stored results, and runs nothing. With --to, it exits 1 if the upgrade brings a bug.
    """
    project = Project(results=results)
    if log is None:
        found = check(project, lock, to, **where)
        click.echo(report.as_json(found) if as_json else report.as_text(found, everything=everything))
        return found.exit_status
    if to is not None:
        raise click.UsageError("--log does not go with --to; give the lock that wrote the log")
    installations = read_installations(project.matrix, [lock], **where) if lock else []
    in_log = check_log(project, _read_log(log), *installations)
    click.echo(report.log_as_json(in_log) if as_json else report.log_as_text(in_log, "stdin" if log == "-" else log))
    return 0


def _read_log(name: str) -> str:
    """Return the text of a log. Programs write any bytes to one, so those that are not text are replaced."""
    try:
        with sys.stdin.buffer if name == "-" else open(name, "rb") as file:
            data = file.read(MAX_LOG_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    if len(data) > MAX_LOG_BYTES:
        raise InputError(f"{name}: the log is larger than the limit of {MAX_LOG_BYTES // 2**20} MiB; give its end")
    return files.decode(data, name, errors="replace")
