"""Pinned requirements, as pip freeze, pip-compile, uv and poetry export write them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from harness.errors import InputError
from harness.lockfiles.pins import Contents, Locked, Wanted
from harness.lockfiles.project import project_name
from harness.lockfiles.source import Source

_OPTION = re.compile(r"(?P<name>--[\w-]+|-\w)[=\s]*(?P<value>.*)")
_INCLUDES = {"-r", "--requirement"}
_EDITABLE = {"-e", "--editable"}
_INDEX = {"-i", "--index-url"}
_FIND_LINKS = {"-f", "--find-links"}
_IGNORED = {
    *("-c", "--constraint", "--no-binary", "--only-binary", "--prefer-binary", "--pre"),
    *("--require-hashes", "--trusted-host", "--use-feature", "--no-index"),
}
_LOCATION = re.compile(r"[./\\~]|[A-Za-z]:[\\/]|[\w+]+://|file:|[^\s@=]+\.(whl|tar\.gz)$")
# Debian's and Ubuntu's pip freeze lists this package, which does not exist.
_PHANTOM = Locked("pkg-resources", "0.0.0")


def read_requirements(source: Source, text: str, target: Wanted) -> Contents:
    reader = _Reader(target)
    reader.read(source, text, ())
    pins = frozenset(pin for pin, _ in reader.pins.values()) - {_PHANTOM}
    return Contents(pins, tuple(reader.projects), {}, reader.index, tuple(reader.extra), tuple(reader.find_links))


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines with their continuations joined and their comments gone, each with its first number."""
    start, parts = 0, list[str]()
    for number, line in enumerate([*text.split("\n"), ""], 1):
        content = re.sub(r"(^|\s)#.*", "", line).strip()
        start = start if parts else number
        parts.append(content.removesuffix("\\"))
        if not content.endswith("\\"):
            if joined := " ".join(parts).strip():
                yield start, joined
            parts = []


class _Reader:
    def __init__(self, target: Wanted) -> None:
        self._target = target
        self.pins: dict[str, tuple[Locked, str]] = {}
        self.projects: list[Path] = []
        self.index: str | None = None
        self.extra: list[str] = []
        self.find_links: list[str] = []

    def read(self, source: Source, text: str, including: tuple[Source, ...]) -> None:
        for number, line in _logical_lines(text):
            where = f"{source}:{number}"
            try:
                if option := _OPTION.fullmatch(line):
                    value = os.path.expandvars(option["value"].strip("\"'"))
                    self._option(option["name"], value, (*including, source), where)
                else:
                    self._requirement(re.split(r"\s--\w", line)[0].strip(), source, where)
            except ValueError as error:
                raise InputError(f"{where}: {str(error).splitlines()[0]}") from None

    def _option(self, name: str, value: str, including: tuple[Source, ...], where: str) -> None:
        source = including[-1]
        if name in _INCLUDES:
            included = source.beside(value)
            if included in including:
                raise ValueError(f"{value} includes itself")
            try:
                text = included.read()
            except InputError as error:
                raise ValueError(str(error)) from None
            self.read(included, text, including)
        elif name in _EDITABLE:
            self._location(value, source, where)
        elif name in _INDEX:
            self.index = value
        elif name == "--extra-index-url":
            self.extra.append(value)
        elif name in _FIND_LINKS:
            self.find_links.append(value if "://" in value else str(source.beside(value).path.resolve()))
        elif name not in _IGNORED:
            raise ValueError(f'unknown option "{name}"')

    def _requirement(self, line: str, source: Source, where: str) -> None:
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise ValueError("a git conflict marker; finish the merge first")
        if _LOCATION.match(line):
            return self._location(line, source, where)
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            raise ValueError(f'"{line[:80]}" is not a pin like name==1.2.3') from None
        if requirement.marker and not self._target.accepts(str(requirement.marker)):
            return None
        name = canonicalize_name(requirement.name)
        if requirement.url:
            return self._location(requirement.url, source, where, name)
        exact = [s.version for s in requirement.specifier if s.operator in ("==", "===")]
        if not exact or exact[0].endswith("*"):
            raise ValueError(f'"{line}" is not pinned to one version; give a lock, such as pip freeze writes')
        return self._add(Locked(name, str(Version(exact[0]))), where)

    def _location(self, text: str, source: Source, where: str, name: str | None = None) -> None:
        location, *marker = re.split(r"\s;|;\s", text, maxsplit=1)
        if marker and not self._target.accepts(marker[0]):
            return
        location = re.sub(r"\[[\w,.\s-]*\]$", "", location.strip())
        url = urlsplit(location)
        if url.scheme == "file" or "://" not in location:
            written = url2pathname(url.path) if url.scheme == "file" else location
            # pip reads a relative path from the working folder, wherever the file is.
            choices = [Path(written).expanduser(), source.beside(written).path]
            path = next((choice for choice in choices if choice.exists()), choices[0]).resolve()
            if not path.is_file():
                self.projects.append(path)
                return
            location = path.as_uri()

        file_name, version = _named_by_file(url.path.rpartition("/")[2])
        name = name or parse_qs(url.fragment).get("egg", [file_name])[0]
        if not name:
            raise ValueError(f'cannot tell which package this is; write "name @ {location}"')
        if canonicalize_name(name) == project_name(Path.cwd()):
            # pip freeze writes an editable checkout as its remote's address.
            self.projects.append(Path.cwd())
        else:
            self._add(Locked(canonicalize_name(name), version, location), where)

    def _add(self, pin: Locked, where: str) -> None:
        first, first_place = self.pins.setdefault(pin.name, (pin, where))
        if first != pin:
            raise ValueError(f"{pin} contradicts {first} at {first_place}")


def _named_by_file(file: str) -> tuple[str, str]:
    try:
        parsed = parse_wheel_filename(file) if file.endswith(".whl") else parse_sdist_filename(file)
    except ValueError:
        return "", ""
    return parsed[0], str(parsed[1])
