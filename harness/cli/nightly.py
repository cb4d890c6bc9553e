"""`repro nightly` and its steps."""

import json
import os
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from harness.cli import locks, options
from harness.cli.session import session
from harness.errors import InputError, printable
from harness.files import read_text
from harness.nightly.finish import finish
from harness.nightly.plan import MAX_JOBS, NightOptions, plan_night
from harness.nightly.record import record
from harness.nightly.shard import run_shard
from harness.reports import terminal
from harness.reports.markdown import END, START, update_table
from harness.reports.sentence import counted
from harness.runs.summary import from_ledger, summarise
from harness.spec.project import Project
from harness.trials.resources import Resources

_PAGE = click.Path(dir_okay=False, path_type=Path)
folder = click.argument("folder", type=click.Path(file_okay=False, path_type=Path))


@click.group("nightly")
def command() -> None:
    """The steps of the nightly workflow: plan, run each shard, finish. They share one FOLDER."""
    # A reusable workflow cannot pass secrets on under names of the caller's choice, so they come as one.
    for number, line in enumerate(os.environ.pop("REPRO_INDEX_ENV", "").splitlines(), 1):
        name, equals, value = line.strip().removeprefix("export ").partition("=")
        if equals and name.strip().isidentifier():
            os.environ[name.strip()] = re.sub(r"""^(["'])(.*)\1$""", r"\2", value.strip())
        elif name[:1] not in ("", "#"):
            raise InputError(f"line {number} of the secret index-env is not NAME=VALUE")


@command.command("plan")
@folder
@click.option("--suite", default="nightly", show_default=True, metavar="NAME", help="A suite of matrix.yaml.")
@click.option("--changed", default="", metavar="REV", help="Plan only the repros that differ from this git revision.")
@click.option("--sample", type=click.IntRange(0), default=20, show_default=True, help="Old cells to run again.")
@click.option(
    "--shards", type=click.IntRange(1, MAX_JOBS), help="Jobs for each kind of runner.  [default: one per half hour]"
)
@click.option("--gpu-runner", default="", metavar="LABELS", help="Comma-separated; without it, GPU cells are left out.")
@click.option("--date", type=click.DateTime(["%Y-%m-%d"]), help="The day whose sample is taken.  [default: today]")
def plan_command(folder: Path, date: datetime | None, **planning: Any) -> int:
    """Choose tonight's cells, and print the jobs as a line for $GITHUB_OUTPUT."""
    with session(None) as driver:
        night = plan_night(driver, NightOptions(day=(date or datetime.now(UTC)).date(), **planning))
    night.save(folder)
    for line in night.coverage:
        click.echo(printable(line), err=True)
    for number, job in enumerate(night.jobs, 1):
        reasons = ", ".join(f"{n} {reason}" for reason, n in Counter(task.reason for task in job.tasks).items())
        click.echo(printable(f"shard {number} on {', '.join(job.runner)}: {reasons}"), err=True)
    if night.without_gpu:
        click.echo(f"left out for want of a GPU runner: {counted(night.without_gpu, 'cell')}", err=True)
    click.echo("jobs=" + json.dumps([{"shard": at, "runner": job.runner} for at, job in enumerate(night.jobs, 1)]))
    return 0


@command.command("run")
@folder
@click.argument("shard", type=int)
@click.option("--require-isolation", is_flag=True, help="Run nothing without a sandbox.")
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), metavar="N", help="Trials at once.  [default: cores]")
def run_command(folder: Path, shard: int, **driving: Any) -> int:
    """Run one shard's cells into FOLDER. It exits 0 whatever they did: `finish` judges them."""
    with session(None, **driving) as driver:
        answers = run_shard(driver, folder, shard)
    click.echo(terminal.render(summarise(driver.project, answers)))
    return 0


@command.command("finish")
@folder
def finish_command(folder: Path) -> int:
    """Add what is new to the ledger, and print a summary in Markdown.

    It exits 1 for a surprise, 3 where a cell got no answer, and 0 for known bugs.
    """
    report = finish(Project(), folder)
    click.echo(report.as_markdown())
    return report.exit_status


@command.command("record")
@click.option("--readme", type=_PAGE, help="Commit this file too, with its table rewritten to hold every repro.")
@click.option("--refresh", type=_PAGE, help="Commit this file too, with only the rows that its table has rewritten.")
def record_command(readme: Path | None, refresh: Path | None) -> int:
    """Commit the ledger, if it has changed, and push it. In a workflow, a refused push becomes a pull request."""
    project = Project()
    try:
        if readme:
            update_table(readme, (from_ledger(project, repro) for repro in project.repros()))
        if refresh:
            table = read_text(refresh).partition(START)[2].partition(END)[0]
            listed = [repro for repro in project.repros() if f"\n| `{repro.id}` " in table]
            update_table(refresh, (from_ledger(project, repro) for repro in listed))
    finally:  # a page without its markers must not cost the results
        click.echo(record(project, list(filter(None, (readme, refresh))), os.environ))
    return 0


@command.command("ledger")
def ledger_command() -> int:
    """Print the ledger's folder as a line for $GITHUB_OUTPUT."""
    click.echo(f"folder={Project().results_dir}")
    return 0


@command.command("issues")
@click.option("--dry-run", is_flag=True, help="Print the issues, and ask GitHub nothing.")
def issues_command(dry_run: bool) -> int:
    """Open or update a GitHub issue for each surprise in the ledger that no issue has told."""
    from harness.nightly.issues import Tracker, surprises  # requests is slow to import

    project = Project()
    repros = project.repros() if project.repros_dir.is_dir() else []
    found = (each for repro in repros for each in surprises(from_ledger(project, repro)))
    for line in (f"# {each.title}\n\n{each.body}\n" for each in found) if dry_run else Tracker(os.environ).tell(found):
        click.echo(line)
    return 0


@command.command("review")
@click.argument("old")
@click.argument("new")
@click.argument("argv", metavar="[-- COMMAND...]", nargs=-1)
@options.python
@click.option("--with", "tools", type=options.REQUIREMENT, multiple=True, help="Add a tool that the locks lack.")
@locks.extras
@locks.groups
def review_command(
    old: str, new: str, argv: tuple[str, ...], python: str | None, tools: tuple[str, ...], **selected: tuple[str, ...]
) -> int:
    """For a pull request: `repro check` and `repro upgrade` on two locks, in Markdown.

    It exits 1 if NEW brings a known bug or breaks COMMAND, and 3 if it could not tell.
    """
    from harness.nightly.review import review

    statuses = set()
    with Resources(Project()) as resources:
        for part, status in review(resources, old, new, argv, python, tools, **selected):
            click.echo(part)
            statuses.add(status)
    return min(statuses - {0}, default=0)
