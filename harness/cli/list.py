"""The `list` command."""

import json

import click

from harness.errors import printable
from harness.spec.project import Project


@click.command("list")
@click.option("--all", "bundled", is_flag=True, help="Include the repros that come with the package.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(bundled: bool, as_json: bool) -> int:
    """List the project's repros, or the packaged ones outside a project."""
    project = Project()
    repros = project.repros(bundled=bundled)
    if as_json:
        listed = [
            {"id": each.id, "subject": each.subject, "reported": each.header.reported, "title": each.title}
            | {"source": each.header.source, "path": str(each.path)}
            for each in repros
        ]
        click.echo(json.dumps({"format": 1, "repros": listed}, indent=1))
    elif not repros:
        click.echo("no repros yet; `repro new` drafts one")
    else:
        rows = [(each.id, f"{each.subject} {each.header.reported or ''}", each.title) for each in repros]
        ids, subjects = (max(len(row[column]) for row in rows) for column in (0, 1))
        for name, subject, title in rows:
            click.echo(printable(f"{name:{ids}}  {subject:{subjects}}  {title}").rstrip())
    return 2 if project.broken else 0
