"""Options of the commands that read lock files."""

import click

from harness.cli import options

python = click.option("--python", type=options.PYTHON, help="The default is the lock's, else the active environment's.")
extras = click.option("--extra", "extras", metavar="NAME", multiple=True, help="Only these extras; by default all.")
groups = click.option("--group", "groups", metavar="NAME", multiple=True, help="Only these groups; by default all.")
