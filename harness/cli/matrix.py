import os
from collections.abc import Sequence
from typing import Any

import click
import msgspec

from harness.cli import options
from harness.cli.named_tests import adopt_tests
from harness.cli.session import conclude, expect_option, installed_option, session
from harness.errors import printable
from harness.planning.plan import Planned, Tree, plan_project
from harness.planning.shard import Shard, parse_shard
from harness.reports import json
from harness.runs.driver import Driver
from harness.runs.gate import with_expectations
from harness.runs.summary import Summary, summarise
from harness.spec.cell import Series
from harness.spec.matrix import Suite
from harness.spec.project import Project
from harness.spec.repro import load_repro
from harness.spec.selection import selection
from harness.trials.unpublished import is_folder


def _selection_and_folder(text: str) -> tuple[str | None, str | None]:
    """Split `--releases` into a selection and a working tree's folder, either of which may be absent."""
    terms = [text] if os.path.isdir(text) else [term.strip() for term in text.split(",")]
    folders, others = [term for term in terms if is_folder(term)], [term for term in terms if not is_folder(term)]
    if len(folders) > 1:
        raise ValueError("only one folder can be given")
    return selection(",".join(others)) if any(others) or not folders else None, next(iter(folders), None)


@click.command("matrix")
@options.repros
@click.option("--suite", metavar="NAME", help="A suite of matrix.yaml; other options override its choices.")
@click.option(
    "--releases",
    type=options.Cleaned("SPEC|FOLDER", _selection_and_folder),
    help='Such as ">=2,<3", "2.0,2.4", "minors", "latest" or "all,pre"; or a working tree, such as ".".',
)
@click.option("--python", type=options.PYTHON, multiple=True, help="The default is one of each release's time.")
@click.option("--platform", metavar="NAME", multiple=True, help="The default is the host.")
@options.with_
@click.option("--as-of", type=options.AS_OF, multiple=True, help="The default is the day after each release.")
@options.subject
@options.reported
@installed_option
@expect_option
@click.option("--shard", type=options.Cleaned("I/N", parse_shard), help="Run part I of N; `repro merge` joins them.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the cells on this Dask cluster.")
@click.option("--accept", is_flag=True, help="Rewrite each repro's `affected` from its results.")
@click.option("--dry-run", is_flag=True, help="Print the plan, and run nothing.")
@options.driving
@options.json
def command(
    names: tuple[str, ...],
    suite: str | None,
    releases: tuple[str | None, str | None] | None,
    python: tuple[str, ...],
    platform: tuple[str, ...],
    with_: tuple[str, ...],
    as_of: tuple[str, ...],
    subject: str | None,
    reported: str | None,
    installed: tuple[str, ...],
    expect: str | None,
    shard: Shard | None,
    scheduler: str | None,
    accept: bool,
    dry_run: bool,
    as_json: bool,
    **driving: Any,
) -> int:
    """Run repros (by default all) across releases, Pythons and platforms, and say what changed where.

    A repro is an id, a path or PATH::TEST. Stored results are reused.
    """
    if accept and (shard or dry_run):
        raise click.UsageError("--accept needs whole timelines, so it goes with neither --shard nor --dry-run")
    selected, folder = releases or (None, None)
    if accept and (folder or expect):
        raise click.UsageError("--accept writes down what releases did, so it goes with neither a folder nor --expect")
    if accept and any("::" in name for name in names):
        raise click.UsageError("--accept needs a repro's file; `repro new ID --test PATH::TEST` makes one of a test")
    if scheduler and (folder or installed):
        raise click.UsageError("a folder and --installed are on this machine alone, so they do not go with --scheduler")
    overrides = Suite(releases=(selected,) if selected else (), python=python, platforms=platform, as_of=as_of)
    with session(**driving) as driver:
        adopt_tests(
            driver,
            names,
            subject,
            reported,
            pythons=python,
            platforms=platform,
            with_=with_,
            as_of=as_of,
            installed=installed,
            also=[folder],
            learning=not dry_run,
        )
        project, tree = driver.project, None
        if folder:
            package = driver.resources.unpublished.working_tree(folder).name
            tree = Tree(package, driver.resources.unpublished.release(package, folder))
        planned = plan_project(project, driver.resources.index, names, suite, overrides, with_, installed, tree)
        if shard:
            planned = driver.shard(planned, shard)
        if dry_run or not planned:  # there can be more shards than cells
            click.echo(_plan_as_json(driver, planned) if as_json else _plan_as_text(planned))
            return 0
        if scheduler:
            from harness.cluster.client import run_on_cluster

            answers = run_on_cluster(driver, planned, scheduler)
        else:
            answers = driver.run(planned)
        summaries = summarise(project, with_expectations(driver, answers, expect))
    status = _accept(project, summaries, as_json) if accept else conclude(summaries, as_json)
    return 2 if not names and project.broken else status  # a typo in a header must not turn a gate green


def _accept(project: Project, summaries: Sequence[Summary], as_json: bool) -> int:
    """Rewrite each repro's `affected`, and show the results against the new expectations."""
    from harness.authoring.accept import Refused, accept

    notes, answers, status = [], [], 0
    for summary in summaries:
        try:
            notes.append(f"{summary.name}: {accept(project, summary)}")
            repro = load_repro(summary.repro.path)
        except Refused as refusal:
            notes.append(f"{summary.name}: not accepted: {refusal}")
            repro, status = summary.repro, refusal.exit_status
        answers += [msgspec.structs.replace(answer, repro=repro) for answer in summary.answers]
    status = conclude(summarise(project, answers), as_json) or status
    click.echo(printable("\n".join(["", *notes])), err=as_json)
    return status


def _plan_as_json(driver: Driver, planned: Sequence[Planned]) -> str:
    return json.dumps(
        cells=[
            json.series_fields(each.cell.series)
            | {"release": each.cell.release, "python": next(iter(driver.setups.pythons(each.repro, each.cell)), None)}
            for each in planned
        ],
        changes=[],
    )


def _plan_as_text(planned: Sequence[Planned]) -> str:
    releases: dict[tuple[Series, str], list[str]] = {}
    for each in planned:
        releases.setdefault((each.cell.series, each.repro.subject), []).append(each.cell.release)
    lines = [f"{len(planned)} cells in {len(releases)} series"]
    for (series, subject), versions in releases.items():
        where = [series.platform, f"Python {series.python or 'of its time'}", *series.with_, f"as of {series.as_of}"]
        lines += [
            "",
            f"{series.repro}: {', '.join(where)}",
            click.wrap_text(f"{subject} {' '.join(versions)}", 110, "  ", "  "),
        ]
    return "\n".join(lines)
