from pathlib import Path
from typing import Any

import click

from harness.cli import locks, options
from harness.files import write_atomically
from harness.reports import upgrade as report
from harness.spec.project import Project
from harness.trials.resources import Resources
from harness.upgrades.upgrade import Interrupted, upgrade


@click.command("upgrade")
@click.argument("good")
@click.argument("bad")
@click.argument("argv", metavar="-- COMMAND...", nargs=-1, required=True)
@locks.python
@locks.extras
@locks.groups
@click.option("--with", "with_", type=options.REQUIREMENT, multiple=True, help="Add a tool that the locks lack.")
@click.option("--same-output", is_flag=True, help="A run also fails where its stdout differs from GOOD's.")
@click.option("--tolerance", type=click.FloatRange(0, 1), metavar="REL", help="By which printed numbers may differ.")
@click.option(
    "--constraints",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="Write the verified pins there, as pip constraints.",
)
@click.option(
    "--isolate", is_flag=True, help="Run in a sandbox, on a copy of the folder, without variables or network."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 86_400),
    metavar="SECONDS",
    help="For each run.  [default: ten times GOOD's time, at least 60]",
)
@click.option("--repeat", type=click.IntRange(1, 10_000), metavar="N", help="For a failure that comes and goes.")
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), metavar="N", help="[default: 1; with --isolate, cores]")
@click.option("--fresh", is_flag=True, help="Do not resume an interrupted search.")
# No run of a user's command goes into the ledger, so this changes nothing; scripts may pass it to every command.
@click.option("--results", hidden=True, expose_value=False)
@options.json
def command(
    good: str,
    bad: str,
    argv: tuple[str, ...],
    tolerance: float | None,
    constraints: Path | None,
    as_json: bool,
    **how: Any,
) -> int:
    """Find the releases that make COMMAND, or each of its tests, fail with BAD and not with GOOD.

    GOOD and BAD are each pinned requirements, uv.lock, poetry.lock or pylock.toml, by path or as REV:path in git; or a
    date or "today", for this folder's project as of that day. COMMAND runs in this folder, with this project installed.

    \b
    repro upgrade main:uv.lock uv.lock -- pytest
    repro upgrade 2024-02-01 today --same-output -- python rollout.py
    """
    if tolerance is not None and not how["same_output"]:
        raise click.UsageError("--tolerance goes with --same-output")
    if constraints and constraints.resolve() in (Path(good).resolve(), Path(bad).resolve()):
        raise click.UsageError("--constraints would overwrite one of the two locks; name another file")
    try:
        with Resources(Project(), how["jobs"]) as resources:
            found = upgrade(resources, good, bad, argv, tolerance=tolerance or 0, **how)
    except Interrupted as interrupted:
        found = interrupted.found
    click.echo(report.as_json(found) if as_json else report.as_text(found))
    if constraints and (found.verified or found.passes) and not found.interrupted:
        write_atomically(constraints, report.as_constraints(found).encode())
        click.echo(f"wrote {constraints}; apply it with pip's or uv's option -c", err=True)
    elif constraints:
        click.echo(f"{constraints} was not written, since no pins were shown to pass", err=True)
    return found.exit_status
