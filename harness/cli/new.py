"""The command `repro new`, which drafts a repro from a report, a script or a test."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from harness import files
from harness.authoring.draft import Given
from harness.authoring.from_report import untried_draft
from harness.authoring.from_script import draft_from_script
from harness.authoring.header import Value
from harness.authoring.pointer_timeline import keep_test
from harness.authoring.reading.report import Report, read_report
from harness.authoring.trying.attempt import Attempts
from harness.authoring.trying.search import try_report
from harness.cli import new_output, options
from harness.cli.session import conclude, session
from harness.errors import InputError, printable
from harness.spec import values
from harness.spec.project import Project


@click.command("new")
@click.argument("name", metavar="ID")
@click.argument("args", metavar="[-- ARGUMENTS OF THE SCRIPT]", nargs=-1)
@click.option("--from", "report", metavar="FILE|URL", help="A report, log or notebook, or a GitHub issue's address.")
@click.option("--try", "trying", is_flag=True, help="Run the report's code, and repair it until its symptom shows.")
@click.option("--script", type=click.Path(dir_okay=False, path_type=Path), help="A plain script that fails.")
@click.option("--test", metavar="PATH::TEST", help="A pytest test that fails on some release.")
@click.option("--subject", type=options.Cleaned("PACKAGE", values.package_name), help="The package with the bug.")
@click.option("--release", type=options.Cleaned("V", values.version), help="A release that shows the bug.")
@click.option("--releases", type=options.Cleaned("RANGE", values.version_range), help='Those worth running: ">=2,<3".')
@click.option("--data", type=click.Path(exists=True, path_type=Path), multiple=True, help="Mount it for the script.")
@click.option("--conda", metavar="PACKAGE", multiple=True, help="Add a program or library from conda-forge.")
@options.python
@options.platform
@options.with_
@options.as_of
@click.option("--timeout", type=click.FloatRange(0.1, 86_400), metavar="SECONDS", help="When it counts as a hang.")
@click.option("--trust", is_flag=True, help="Let --try run the report's code where there is no sandbox.")
@click.option("--force", is_flag=True, help="Replace a repro that has this id.")
@options.driving
@options.json
def command(
    name: str,
    args: tuple[str, ...],
    report: str | None,
    trying: bool,
    script: Path | None,
    test: str | None,
    subject: str | None,
    release: str | None,
    releases: str | None,
    data: tuple[Path, ...],
    conda: tuple[str, ...],
    python: str | None,
    platform: str | None,
    with_: tuple[str, ...],
    as_of: str | None,
    timeout: float | None,
    trust: bool,
    force: bool,
    as_json: bool,
    **driving: Any,
) -> int:
    """Draft repros/ID.py from a bug report (a file, an address or stdin), from a script, or from a test.

    Nothing in a report is run without --try. ID may also be a path that ends in .py. What could not be found out is
    marked TODO in the header.
    """
    if sum(map(bool, (report or trying, script, test))) > 1:
        raise click.UsageError("give one of --from, --script and --test; --try goes with a report")
    if (args or data) and not script:
        raise click.UsageError("arguments and --data are for a --script")
    if (python or platform) and not (script or test or trying):
        raise click.UsageError("--python and --platform say where to run; without --try, a report is not run")
    path = _destination(name, force)
    keys: dict[str, Value | None] = {"releases": releases, "as-of": as_of, "timeout": timeout, "python": python}
    given = Given(subject, release, with_, conda, {key: value for key, value in keys.items() if value})
    arguments = shlex.join(
        [name, *(["--python", python] if python else []), *(["--platform", platform] if platform else [])]
    )

    if test:
        if not subject:
            raise click.UsageError("--test needs --subject PACKAGE, the package whose releases are varied")
        with session(**driving) as driver:
            summary, note, status = keep_test(driver, test, path, given, python, platform)
        status = conclude([summary], as_json) or status
        click.echo(printable(f"\nwrote {new_output.shown(path)}: {note}"), err=as_json)
        return status

    tried = None
    if script:
        with session(**driving) as driver:
            draft = draft_from_script(script, given, args, data, Attempts(driver, path, python, platform))
    elif trying:
        read = _read(report, subject)
        driving["require_isolation"] |= not trust
        with session(**driving) as driver:
            tried = try_report(read, given, Attempts(driver, path, python, platform))
        draft = replace(tried.draft, doubts=[*tried.draft.doubts, *(f"ask for {each}" for each in tried.questions)])
    else:
        draft = untried_draft(_read(report, subject), given)
    files.write_atomically(path, draft.text().encode())
    words = new_output.of_tried(tried, path, arguments) if tried else new_output.of_draft(draft, path, arguments)
    click.echo(new_output.as_json(path, draft, tried) if as_json else printable(words))
    return 1 if tried and not tried.answer else 0


def _destination(name: str, force: bool) -> Path:
    path = Path(name) if name.endswith(".py") else Project().repros_dir / f"{name}.py"
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", path.stem if name.endswith(".py") else name, re.ASCII):
        raise InputError(f'"{name}" cannot be an id; use letters, digits and hyphens, such as "dict-keys-lost"')
    if path.exists() and not force:
        raise InputError(f"{path}: there is such a file already; choose another id, or replace it with --force")
    return path


def _read(place: str | None, subject: str | None) -> Report:
    if place and place.startswith(("https://", "http://")):
        from harness.authoring.reading.github import fetch_issue  # requests is slow to import

        return read_report(fetch_issue(place, os.environ), "the issue", subject)
    if place and place != "-":
        return read_report(files.read_text(Path(place)), place, subject)
    if sys.stdin.isatty():
        click.echo(f"Paste the report, then press Ctrl-{'Z' if sys.platform == 'win32' else 'D'}.", err=True)
    return read_report(files.decode(sys.stdin.buffer.read(files.MAX_BYTES), "stdin"), "stdin", subject)
