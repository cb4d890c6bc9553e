import filecmp
import re
import shlex
import shutil
import sys
from pathlib import Path

import click
import msgspec

from harness import files
from harness.authoring.draft import Draft
from harness.authoring.from_report import draft_from_report
from harness.authoring.from_script import observed, read_script
from harness.authoring.header import assignment
from harness.cli import options
from harness.cli.session import session
from harness.errors import InputError
from harness.reports.terminal import plain
from harness.spec import values
from harness.spec.project import Project

_FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


@click.command("new")
@click.argument("name", metavar="ID")
@click.option("--from", "report", type=_FILE, help="A pasted report, log or notebook. Nothing in it is run.")
@click.option("--script", type=_FILE, help="A plain script that fails. It is run once, in isolation.")
@click.option("--subject", type=options.Cleaned("PACKAGE", values.package_name), help="The package with the bug.")
@click.option("--release", type=options.Cleaned("V", values.version), help="A release that shows the bug.")
@options.python
@options.platform
@options.with_
@options.as_of
@click.option("--timeout", type=click.FloatRange(0.1, 86_400), metavar="SECONDS", help="When it counts as a hang.")
@click.option("--require-isolation", is_flag=True, help="Run nothing without a sandbox.")
@click.option("--force", is_flag=True, help="Replace a repro that has this id.")
def command(
    name: str,
    report: Path | None,
    script: Path | None,
    subject: str | None,
    release: str | None,
    python: str | None,
    platform: str | None,
    with_: tuple[str, ...],
    as_of: str | None,
    timeout: float | None,
    require_isolation: bool,
    force: bool,
) -> int:
    """Draft repros/ID.py from a bug report (a file, or stdin) or from a script.

    ID may also be a path that ends in .py. What could not be found out is marked TODO in the header.
    """
    if report and script:
        raise click.UsageError("give --from or --script, not both")
    if not script and (python or platform):
        raise click.UsageError("--python and --platform say where to run a --script; a report is not run")
    path = _destination(name, force)
    draft = read_script(script, subject, with_) if script else _from_report(report, subject, release, with_)
    settings = {key: value for key, value in (("as-of", as_of), ("timeout", timeout)) if value}
    draft = msgspec.structs.replace(draft, reported=release or draft.reported, settings=draft.settings | settings)
    if script:
        copies = _copies(draft, script.parent, path.parent)
        with session(None, require_isolation=require_isolation) as driver:
            draft = observed(driver, draft, script.with_name(path.name), python, platform)
        for copy, source in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)
    files.write_atomically(path, draft.text().encode())
    where = [*(["--python", python] if python else []), *(["--platform", platform] if platform else [])]
    click.echo(plain(_account(draft, path, shlex.join([name, *where]))))
    return 0


def _destination(name: str, force: bool) -> Path:
    path = Path(name) if name.endswith(".py") else Project().repros_dir / f"{name}.py"
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", path.stem if name.endswith(".py") else name, re.ASCII):
        raise InputError(f'"{name}" cannot be an id; use letters, digits and hyphens, such as "dict-keys-lost"')
    if path.exists() and not force:
        raise InputError(f"{path}: there is such a file already; choose another id, or replace it with --force")
    return path


def _from_report(report: Path | None, subject: str | None, release: str | None, with_: tuple[str, ...]) -> Draft:
    if report and report != Path("-"):
        text, name = files.read_text(report), str(report)
    else:
        if sys.stdin.isatty():
            click.echo(f"Paste the report, then press Ctrl-{'Z' if sys.platform == 'win32' else 'D'}.", err=True)
        text, name = files.decode(sys.stdin.buffer.read(files.MAX_BYTES), "stdin"), "stdin"
    draft = draft_from_report(text, name, subject, release)
    return msgspec.structs.replace(draft, dependencies=[*draft.dependencies, *with_])


def _copies(draft: Draft, origin: Path, folder: Path) -> dict[Path, Path]:
    """The script's own modules go where the repro goes, but never over another repro's."""
    copies = {}
    for name in draft.files:
        for source in (origin / name, *(origin / name).rglob("*")):
            copy = folder / source.relative_to(origin)
            if not source.is_file() or "__pycache__" in source.parts:
                continue
            if not copy.exists():
                copies[copy] = source
            elif not filecmp.cmp(source, copy, shallow=False):
                raise InputError(f"{copy}: the script imports {source}, but a different file has its name here")
    return copies


def _account(draft: Draft, path: Path, arguments: str) -> str:
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    about = f": {draft.subject} {draft.reported or ''}".rstrip() if draft.subject else ""
    symptom = [f"  {line}" for key, value in draft.symptom.items() for line in assignment(key, value)]
    then = f"repro run {arguments}\n      repro matrix {arguments} --accept"
    parts = [f"wrote {shown}{about}", "\n".join(symptom), "\n".join(f"  TODO: {task}" for task in draft.todo)]
    return "\n\n".join(filter(None, [*parts, f"Then: {then}"]))
