from contextlib import closing
from pathlib import Path

import click

from harness.cli import options
from harness.environments.cache import Cache
from harness.ledger.merge import merge
from harness.reports import json
from harness.spec.project import Project


@click.command("merge")
@click.argument("sources", metavar="LEDGER...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.results
@options.json
def command(sources: tuple[Path, ...], results: Path | None, as_json: bool) -> int:
    """Add other ledgers' results to this project's, or to --results.

    A LEDGER is a results folder, a folder of them, or one .jsonl file. The order does not matter, and merging again
    changes nothing.
    """
    into = Project(results=results).results_dir
    with closing(Cache()) as cache:
        merged = merge(sources, into, cache)
    if as_json:
        click.echo(json.dumps(added=merged.added, results=merged.total, repros=merged.repros))
    else:
        click.echo(f"{into}: {merged.added} added, {merged.total} in all")
    return 0
