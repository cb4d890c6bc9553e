from typing import Any

import click

from harness.cli import locks, options
from harness.reports import upgrade as report
from harness.spec.project import Project
from harness.trials.resources import Resources
from harness.upgrades.upgrade import upgrade


@click.command("upgrade")
@click.argument("good")
@click.argument("bad")
@click.argument("argv", metavar="-- COMMAND...", nargs=-1, required=True)
@locks.python
@locks.extras
@locks.groups
@click.option("--with", "with_", type=options.REQUIREMENT, multiple=True, help="Add a tool that the locks lack.")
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
# No run of a user's command is stored or reused, so these change nothing; scripts may pass them to every command.
@click.option("--results", hidden=True, expose_value=False)
@click.option("--fresh", is_flag=True, hidden=True, expose_value=False)
@options.json
def command(
    good: str, bad: str, argv: tuple[str, ...], repeat: int | None, jobs: int | None, as_json: bool, **how: Any
) -> int:
    """Find the packages, and their releases, that make COMMAND fail with the lock BAD and not with GOOD.

    A lock is pinned requirements, uv.lock, poetry.lock or pylock.toml, by path or as REV:path in git. COMMAND runs in
    this folder, with this project installed.

    \b
    repro upgrade main:uv.lock uv.lock -- pytest -x
    """
    with Resources(Project(), jobs) as resources:
        found = upgrade(resources, good, bad, argv, repeat=repeat, jobs=jobs, **how)
    click.echo(report.as_json(found) if as_json else report.as_text(found))
    return found.exit_status
