import json

import click

from harness.spec.schema import matrix_schema


@click.command("schema")
def command() -> int:
    """Print the JSON Schema of matrix.yaml, with which an editor can check and complete it."""
    click.echo(json.dumps(matrix_schema(), indent=1))
    return 0
