"""An end of an upgrade that is a day: the project in the working folder, resolved as of that day."""

import logging
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from harness.environments.environments import Environments
from harness.environments.era import pythons_for
from harness.environments.lock import Pin, Request
from harness.environments.metadata import lenient_range
from harness.environments.target import Interpreter
from harness.errors import InputError, Uninstallable, nearest
from harness.files import read_text
from harness.lockfiles.active import active_python
from harness.lockfiles.project import pyproject
from harness.lockfiles.toml import Table
from harness.spec import values

log = logging.getLogger(__name__)
_REQUIREMENTS_FILES = ("requirements.in", "requirements.txt")


class Day(Struct, frozen=True):
    """A UTC date, or `today`."""

    source: str

    @classmethod
    def parse(cls, argument: str) -> "Day | None":
        """Return None for what is not meant as a day, such as a file of that name."""
        if os.path.exists(argument) or not re.fullmatch(r"(?i)today|\d{1,4}([-/.])\d\d?\1\d{1,4}", argument):
            return None
        try:
            day = cls(values.as_of(argument))
        except ValueError:
            raise InputError(f'"{argument}" is not a date such as 2024-03-31') from None
        if day.cutoff and day.cutoff > datetime.now(UTC) + timedelta(days=2):
            raise InputError(f'{argument} has not come yet; give "today"')
        return day

    @property
    def cutoff(self) -> datetime | None:
        """The end of the day; None for today."""
        return None if self.source == "today" else datetime.fromisoformat(self.source + "T00Z") + timedelta(days=1)


def python_for(days: Sequence[Day], folder: Path) -> str:
    """Return the project's own Python, or the active one, if it was in use on the earliest day; else one that was."""
    cutoff = min((day.cutoff for day in days if day.cutoff), default=None)
    allowed = lenient_range(str(pyproject(folder).get("project", {}).get("requires-python", "")))
    admitted = [minor for minor in pythons_for(cutoff) if allowed.contains(minor) or allowed.contains(f"{minor}.99")]
    if not admitted:
        raise InputError(f"{folder / 'pyproject.toml'}: no Python fits requires-python; choose one with --python")
    pinned = read_text(folder / ".python-version") if (folder / ".python-version").is_file() else ""
    in_use = [minor for minor in admitted if _number(minor) <= _number(admitted[0])]
    return next((each for each in re.findall(r"3\.\d+", f"{pinned} {active_python()}") if each in in_use), admitted[0])


def _number(minor: str) -> int:
    return int(minor.split(".")[1])


def declared(
    folder: Path, project: Pin | None, provided: Sequence[str], extras: Sequence[str], groups: Sequence[str]
) -> list[str]:
    """Return the folder's requirements. With no extras or groups named, those of all of them are included.

    `project` is the folder as it was built, if it is a package, and `provided` are the extras in its metadata.
    """
    document = pyproject(folder)
    table = document.get("project", {})
    optional = {str(canonicalize_name(name)): listed for name, listed in table.get("optional-dependencies", {}).items()}
    optional = {**{canonicalize_name(name): [] for name in provided}, **optional}
    tables = {str(canonicalize_name(name)): listed for name, listed in _groups(document).items()}
    chosen_extras, chosen_groups = (
        _chosen(asked, known, kind) if extras or groups else sorted(known)
        for asked, known, kind in ((extras, optional, "extra"), (groups, tables, "group"))
    )
    if project:
        found = [f"{project.name}[{','.join(chosen_extras)}]"]
    else:
        found = [*table.get("dependencies", ()), *(each for extra in chosen_extras for each in optional[extra])]
    found += [each for group in chosen_groups for each in _group(tables, group, ())]
    if not (project or table):
        found += next((list(_listed(folder / name)) for name in _REQUIREMENTS_FILES if (folder / name).is_file()), [])
    if not found:
        raise InputError(
            f"{folder}: a date stands for this folder's project, and it declares no dependencies in pyproject.toml, "
            "setup.py or requirements.txt"
        )
    try:
        parsed = list(map(Requirement, found))
    except InvalidRequirement as error:
        raise InputError(f"{folder / 'pyproject.toml'}: {str(error).splitlines()[0]}") from None
    own = None if project else canonicalize_name(table.get("name", ""))
    return [values.requirement(str(each)) for each in parsed if canonicalize_name(each.name) != own]


def resolve(
    day: Day, requirements: Sequence[str], local: tuple[Pin, ...], environments: Environments, python: Interpreter
) -> list[Pin]:
    """Return the packages of that day, without the `local` ones. Raises Uninstallable."""
    try:
        lock = environments.resolve(Request(tuple(sorted(set(requirements))), python, day.cutoff, local=local))
    except Uninstallable as error:
        advice = "--extra and --group choose among the project's"
        raise Uninstallable(f"the project cannot be resolved as of {day.source} ({advice}): {error}") from None
    for departure in lock.relaxed:
        log.info("as of %s: %s", day.source, departure)
    return [pin for pin in lock.pins if pin not in local]


def _chosen(asked: Sequence[str], known: Collection[str], kind: str) -> list[str]:
    names = [str(canonicalize_name(each)) for each in asked]
    for name in names:
        if name not in known:
            raise InputError(f'the project has no {kind} "{name}"{nearest(name, known)}')
    return names


def _groups(document: Table) -> dict[str, list[object]]:
    """Return the dependency groups, with uv's older list and Poetry's groups. Of Poetry's, only the names are read."""
    uv, poetry = (document.get("tool", {}).get(name, {}) for name in ("uv", "poetry"))
    older = {"dev": uv.get("dev-dependencies") or poetry.get("dev-dependencies", ())}
    older |= {name: group.get("dependencies", ()) for name, group in poetry.get("group", {}).items()}
    return {name: list(listed) for name, listed in (older | document.get("dependency-groups", {})).items() if listed}


def _group(groups: Mapping[str, list[object]], name: str, within: tuple[str, ...]) -> Iterator[str]:
    if name in within or name not in groups:
        raise InputError(f'pyproject.toml: the dependency group "{name}" includes itself, or does not exist')
    for each in groups[name]:
        if isinstance(each, dict):
            yield from _group(groups, canonicalize_name(each.get("include-group", "")), (*within, name))
        else:
            yield str(each)


def _listed(path: Path) -> Iterator[str]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line := re.sub(r"(^|\s)#.*", "", line).strip():
            try:
                yield str(Requirement(line))
            except InvalidRequirement:
                raise InputError(f"{path}:{number}: with a date, this file may hold only plain requirements") from None
