from typing import Any

import click

from harness.bisecting.bisect import bisect
from harness.bisecting.commit_range import bisect_commits, ends_as_releases
from harness.cli import options
from harness.cli.named_tests import adopt_tests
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
@options.subject
@options.reported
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
    subject: str | None,
    reported: str | None,
    installed: tuple[str, ...],
    as_json: bool,
    **driving: Any,
) -> int:
    """Find the releases that brought and fixed a bug, and what in them did it.

    REPRO is an id, a path or PATH::TEST. The search goes outward from the reported release, steps around those that
    cannot tell, and reuses stored results.
    """
    if commits and (releases or release or vary or not repo):
        raise click.UsageError("--commits needs --repo, and goes with none of --releases, --release and --vary")
    with session(**driving) as driver:
        ends = ends_as_releases(driver.resources, repo, commits) if commits and repo and "::" in name else [release]
        adopt_tests(
            driver,
            [name],
            subject,
            reported,
            pythons=[python],
            platforms=[platform],
            with_=with_,
            as_of=[as_of],
            installed=installed,
            also=ends,
        )
        repro = driver.project.repro(name)
        if commits and repo:
            series = series_for(driver.project.matrix, repro, python, platform, with_, as_of, installed)
            traced = bisect_commits(driver, repro, series, repo, commits)
            text, status = (commits_report.as_json if as_json else commits_report.as_text)(traced), traced.exit_status
        else:
            found = bisect(
                driver,
                repro,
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
            text, status = (report.as_json if as_json else report.as_text)(found), found.exit_status
    click.echo(text)
    return status
