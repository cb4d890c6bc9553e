from pathlib import Path
from typing import Any

import click

from harness.cli import options
from harness.cli.session import session
from harness.mining import report
from harness.mining.mine import MiningOptions, mine
from harness.spec import values


@click.command("mine")
@click.argument("package", type=options.Cleaned("PACKAGE", values.package_name))
@click.option("--repo", "repository", metavar="PATH_OR_URL", required=True, help="The package's git repository.")
@click.option("--commits", metavar="A..B", help="The commits to mine.  [default: all since the first release]")
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to write the repros.  [default: repros/mined]",
)
@click.option("--releases", type=options.SELECTION, default="all", help='Those to run, such as ">=2" or "all,pre".')
@click.option(
    "--keep",
    metavar="COMMIT[:TEST]",
    multiple=True,
    help="Keep this commit if its tests go from fail to pass, even if it looks like a feature.",
)
@click.option("--draft", is_flag=True, help="Write the repros, but measure their timelines only in a later run.")
@click.option("--with", "with_", type=options.REQUIREMENT, multiple=True, help="Add a package that the tests need.")
@click.option(
    "--timeout", type=click.FloatRange(0.1, 86_400), default=60, metavar="SECONDS", help="For each run.  [default: 60]"
)
@options.driving
@options.json
def command(package: str, as_json: bool, **given: Any) -> int:
    """Turn the regression tests in PACKAGE's history into repros, and find the releases that have each bug.

    A commit's new or changed tests are run on the releases around it. An interrupted run goes on where it stopped.

    \b
    repro mine gymnasium --repo https://github.com/Farama-Foundation/Gymnasium --commits v1.0.0..v1.2.0
    """
    own = MiningOptions(**{name: given.pop(name) for name in MiningOptions.__struct_fields__})
    with session(**given) as driver:
        mined = mine(driver, package, own)
    click.echo(report.as_json(mined) if as_json else report.as_text(mined))
    return mined.exit_status
