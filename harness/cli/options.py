"""Options that several subcommands share. A command returns its exit status."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from harness.errors import HarnessError
from harness.spec import values
from harness.spec.header import named_requirement
from harness.spec.project import Project
from harness.spec.selection import selection


class Cleaned(click.ParamType):  # type: ignore[type-arg]
    """The type of an option whose value is checked and spelt by the same function as in a file."""

    def __init__(self, name: str, clean: Callable[[str], Any]) -> None:
        self.name, self._clean = name, clean

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._clean(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


PYTHON = Cleaned("X.Y", values.python_version)
AS_OF = Cleaned("DATE|today", values.as_of)
SELECTION = Cleaned("SPEC", selection)
REQUIREMENT = Cleaned("REQ", named_requirement)


def complete_repro(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    with suppress(HarnessError):
        return [id for id in Project().ids(bundled=True) if id.startswith(start)]
    return []


repro = click.argument("name", metavar="REPRO", shell_complete=complete_repro)
repros = click.argument("names", metavar="[REPRO]...", nargs=-1, shell_complete=complete_repro)
python = click.option("--python", type=PYTHON, help="The default is one of the release's time.")
platform = click.option("--platform", metavar="NAME", help="The default is the host.")
with_ = click.option("--with", "with_", type=REQUIREMENT, multiple=True, help="Add a package, or choose its version.")
as_of = click.option("--as-of", type=AS_OF, help="Date the dependencies; the default is the day after each release.")
subject = click.option(
    "--subject", type=Cleaned("PACKAGE", values.package_name), help="With PATH::TEST: the package to vary."
)
reported = click.option(
    "--reported", type=Cleaned("V", values.version), help="With PATH::TEST: a release on which it fails."
)
results = click.option(
    "--results", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The ledger.  [default: results]"
)
json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def driving(command: Callable[..., int]) -> Callable[..., int]:
    """Add the options of every command that runs trials. Take them as `**driving`, and give them to `cli.session`."""
    for option in (
        click.option("--require-platform", is_flag=True, help="A missing platform or Python is an error."),
        click.option("--require-isolation", is_flag=True, help="Run nothing without a sandbox."),
        click.option(
            "--jobs", "-j", type=click.IntRange(1, 1024), metavar="N", help="Trials at once.  [default: cores]"
        ),
        click.option("--repeat", type=click.IntRange(1, 10_000), metavar="N", help="Run each script N times."),
        click.option("--fresh", is_flag=True, help="Ignore stored results."),
        results,
    ):
        command = option(command)
    return command
