from typing import Any

import click

from harness.bisecting.bisect import bisect
from harness.cli import options
from harness.cli.session import session
from harness.reports import bisect as report
from harness.spec import values


@click.command("bisect")
@options.repro
@click.option("--releases", type=options.SELECTION, help='Those to search, of what is varied; such as ">=2,<3".')
@click.option("--release", metavar="V", help="The subject's, to start from or to hold.  [default: the reported one]")
@click.option(
    "--vary",
    type=options.Cleaned("PACKAGE|python|date", values.package_name),
    help="Search along this instead of the subject's releases, with the rest held.",
)
@click.option("--repo", metavar="PATH_OR_URL", help="The package's git repository, to go on to the commit.")
@options.python
@options.platform
@options.with_
@options.as_of
@options.driving
@options.json
def command(
    name: str,
    releases: str | None,
    release: str | None,
    vary: str | None,
    repo: str | None,
    python: str | None,
    platform: str | None,
    with_: tuple[str, ...],
    as_of: str | None,
    as_json: bool,
    **driving: Any,
) -> int:
    """Find the releases that brought and fixed a bug, and what in them did it.

    The search goes outward from the reported release, steps around those that cannot tell, and reuses stored results.
    """
    with session(**driving) as driver:
        found = bisect(
            driver,
            driver.project.repro(name),
            releases=releases,
            release=release,
            python=python,
            platform=platform,
            with_=with_,
            as_of=as_of,
            vary=vary,
            repo=repo,
        )
    click.echo(report.as_json(found) if as_json else report.as_text(found))
    return found.exit_status
