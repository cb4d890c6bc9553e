"""A repro file: its PEP 723 block, and the script below it."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from packaging.version import InvalidVersion, Version

from harness import files
from harness.errors import InputError
from harness.spec.header import Header
from harness.spec.reading import KeyPath, Misread, Table, lookalike, read
from harness.spec.values import Range, RequirementText, is_path

MAX_BYTES = 2**20
BLOCK = re.compile(r"^\ufeff?# /// script[ \t]*\r?\n(?P<lines>(?:#.*\n)*?)# ///[ \t]*\r?$", re.MULTILINE)


class _Tool(Table, frozen=True):
    repro: Header


class _Metadata(Table, frozen=True):
    tool: _Tool
    requires_python: Range = ""
    dependencies: tuple[RequirementText, ...] = ()


class Repro(msgspec.Struct, frozen=True):
    id: str
    path: Path
    source: str
    header: Header
    requires_python: str
    dependencies: tuple[str, ...]
    hash: str  # of all that can change an outcome, so not of titles or expectations

    @property
    def subject(self) -> str:
        return self.header.subject

    @property
    def title(self) -> str:
        return " ".join(self.header.title.split())

    def expects(self, release: str, python: str, labels: frozenset[str], lock: Mapping[str, str]) -> bool | None:
        """Whether the bug should show there, or None if the header does not say."""
        try:
            parsed = Version(release)
        except InvalidVersion:  # a wheel or a git ref
            return None
        if self.header.affected is None:
            return True if self.header.reported and parsed == Version(self.header.reported) else None
        return any(entry.fits(release, python, labels, lock) for entry in self.header.affected)


def has_header(source: str) -> bool:
    return bool(re.search(r"^#\s*(/// script|\[+tool\.repro)", source, re.MULTILINE))


def load_repro(path: Path) -> Repro:
    return parse_repro(files.read_text(path, MAX_BYTES), path)


def parse_repro(source: str, path: Path) -> Repro:
    """`path` gives the id, and the folder in which the listed files are looked for."""
    block = BLOCK.search(source)
    if not block:
        raise InputError(
            f'{path}:1: no header: a repro has an unbroken block of comments from "# /// script" to "# ///"; '
            "`repro new` drafts one"
        )
    first = source.count("\n", 0, block.start(1)) + 1
    lines = [line.removeprefix("#").removeprefix(" ") for line in block[1].split("\n")]
    try:
        metadata = read(_own_tables(tomllib.loads("\n".join(lines))), _Metadata)
        listed = _listed_files(path.parent, metadata.tool.repro)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r" \(at line (\d+).*", str(error))
        line = first + (int(place[1]) - 1 if place else len(lines) - 2)
        reason = str(error)[: place.start() if place else None]
        advice = "write a regular expression in 'single quotes'" if "\\" in reason else lookalike(source, line)
        raise InputError(f"{path}:{line}: the header is not valid TOML: {reason}{advice and '; '}{advice}") from None
    except Misread as error:
        raise InputError(f"{path}:{first + _line_of(error.path, lines)}: {error}") from None
    header = metadata.tool.repro
    described = ("title", "source", "reported", "releases", "affected", "as-of", "needs", "repeat")
    behaviour = {key: value for key, value in msgspec.to_builtins(header).items() if key not in described}
    body = source[: block.start()] + source[block.end() :]
    return Repro(
        id=path.stem,
        path=path,
        source=source,
        header=header,
        requires_python=metadata.requires_python,
        dependencies=tuple(
            str((path.parent / each).resolve()) if is_path(each) else each for each in metadata.dependencies
        ),
        hash=files.digest(body.strip("\n"), behaviour, sorted(metadata.dependencies), listed),
    )


def _own_tables(data: dict[str, Any]) -> dict[str, Any]:
    """Other tools may keep their tables in the same block."""
    tools = data.get("tool")
    if not isinstance(tools, dict) or "repro" not in tools:
        raise Misread((), "the header has no [tool.repro] table")
    return {**data, "tool": {"repro": tools["repro"]}}


def _listed_files(folder: Path, header: Header) -> dict[str, str]:
    hashes = {}
    for name in header.files:
        listed = folder / name
        if not listed.exists():
            raise Misread(("files",), f'files: there is no "{name}" beside the script')
        for path in [listed, *listed.rglob("*")]:
            # A stranger's repro must not be able to list its way to the caller's other files.
            if (
                Path(name).is_absolute()
                or ".." in Path(name).parts
                or not path.resolve().is_relative_to(folder.resolve())
            ):
                raise Misread(("files",), f'files: "{name}" leads outside the folder of the script')
            if path.is_file() and "__pycache__" not in path.parts:
                hashes[path.relative_to(folder).as_posix()] = files.sha256(path)
    return hashes


def _line_of(path: KeyPath, lines: list[str]) -> int:
    """Follow the keys down the text, since tomllib keeps no positions."""
    at, key = 0, ""
    for part in path:
        if isinstance(part, str):
            key = re.escape(part)
            found = [
                n for n in range(at, len(lines)) if re.search(rf"""(^|[\[.{{,])\s*["']?{key}["']?\s*[=.\]]""", lines[n])
            ]
        else:
            found = [n for n in range(at, len(lines)) if re.match(rf"\s*\[\[.*\b{key}\s*\]\]", lines[n])][part:]
        at = found[0] if found else at
    return at
