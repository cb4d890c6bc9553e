from typing import Any

import click

from harness.bisecting.bisect import bisect
from harness.bisecting.commit_range import bisect_commits
from harness.cli import options
from harness.cli.session import installed_option, session
from harness.reports import bisect as report
from harness.reports import bisect_commits as commits_report
from harness.runs.single import series_for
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
@click.option("--commits", metavar="A..B", help="Search the commits between these refs of --repo, not releases.")
@options.python
@options.platform
@options.with_
@options.as_of
@installed_option
@options.driving
@options.json
def command(
    name: str,
    releases: str | None,
    release: str | None,
    vary: str | None,
    repo: str | None,
    commits: str | None,
    python: str | None,
    platform: str | None,
    with_: tuple[str, ...],
    as_of: str | None,
    installed: tuple[str, ...],
    as_json: bool,
    **driving: Any,
) -> int:
    """Find the releases that brought and fixed a bug, and what in them did it.

    The search goes outward from the reported release, steps around those that cannot tell, and reuses stored results.
    """
    if commits:
        if releases or release or vary or not repo:
            raise click.UsageError("--commits needs --repo, and goes with none of --releases, --release and --vary")
        with session(**driving) as driver:
            repro = driver.project.repro(name)
            series = series_for(driver.project.matrix, repro, python, platform, with_, as_of, installed)
            traced = bisect_commits(driver, repro, series, repo, commits)
        click.echo(commits_report.as_json(traced) if as_json else commits_report.as_text(traced))
        return traced.exit_status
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
            installed=installed,
        )
    click.echo(report.as_json(found) if as_json else report.as_text(found))
    return found.exit_status
