import os

import click

from harness.nightly.adopt import adopt, requirement
from harness.spec.project import Project


@click.command("init")
def command() -> int:
    """Set this project up: a folder for repros, matrix.yaml, tox.ini and the nightly workflow.

    A file that exists is never changed.
    """
    files = list(adopt(Project()))
    for path, advice in files:
        verb = "wrote" if advice is None else "kept "
        click.echo(f"{verb} {os.path.relpath(path)}{f'; {advice}' if advice else ''}")
    workflows = {path.name: advice for path, advice in files if path.parent.name == "workflows"}
    if not workflows:
        click.echo("\nNo workflow was written: the nightly needs the project at the top of its repository.")
    elif workflows["repros.yml"] is None:
        click.echo(f'\nThe workflow runs `pip install "{requirement()}"`.')
        click.echo("If yours came from elsewhere, put that as `harness` in .github/workflows/repros.yml.")
    click.echo("\nNext: `repro new ID --from report.md` drafts a repro, and `tox -e repro-ID` runs it.")
    return 0
