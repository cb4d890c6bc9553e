"""`repro init`."""

import os
import sys

import click

from harness.nightly.adopt import SOURCE_VARIABLE, adopt
from harness.nightly.source import for_runner, given_source, installed_source
from harness.spec.project import Project


@click.command("init")
@click.option(
    "--harness",
    metavar="ADDRESS",
    help="Where tox and the workflow get the harness, such as git+https://HOST/OWNER/repro-harness@COMMIT.  "
    "[default: where this one came from]",
)
def command(harness: str | None) -> int:
    """Set this project up: a folder for repros, matrix.yaml, tox.ini and the nightly workflow.

    A file that exists is never changed.
    """
    project = Project()
    source = given_source(harness) if harness is not None else installed_source()
    set_up = (project.root / ".github/workflows/repros.yml").exists()
    if harness is None and not set_up and not for_runner(source, project.root) and sys.stdin.isatty():
        question = "From which address can CI install the harness? (git+https://HOST/OWNER/NAME@COMMIT, or Enter)"
        answer = click.prompt(question, default="", show_default=False, err=True)
        source = given_source(answer) if answer else source
    files = list(adopt(project, source))
    for path, advice in files:
        verb = "wrote" if advice is None else "kept "
        click.echo(f"{verb} {os.path.relpath(path)}{f'; {advice}' if advice else ''}")
    written = {path.name for path, advice in files if advice is None}
    if not any(path.parent.name == "workflows" for path, _ in files):
        click.echo("\nNo workflow was written: the nightly needs the project at the top of its repository.")
    elif "repros.yml" in written:
        click.echo(f"\n{_how_ci_installs(for_runner(source, project.root))}")
    if "tox.ini" in written and not source:
        click.echo("tox needs the harness's address too, in `requires` in tox.ini, unless both are installed together.")
    elif "tox.ini" in written and source and "file:" in source:
        click.echo("`requires` in tox.ini names a path on this machine; change it to an address that others can reach.")
    click.echo("\nNext: `repro new ID --from report.md` drafts a repro, and `tox -e repro-ID` runs it.")
    return 0


def _how_ci_installs(requirement: str | None) -> str:
    if not requirement:
        return (
            "This harness did not come from an address that CI can reach. Set the repository variable "
            f"{SOURCE_VARIABLE}\nto one, such as git+https://HOST/OWNER/repro-harness@COMMIT; "
            "until then the workflow stops at its first job."
        )
    key = "\nThe runners need an ssh key for that; a public repository can use https." if "ssh:" in requirement else ""
    return f'The workflow runs `pip install "{requirement}"`.{key}'
