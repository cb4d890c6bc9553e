"""Reads pinned requirements, as pip freeze, pip-compile, uv and poetry export write them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from harness.errors import InputError
from harness.lockfiles.pins import Contents, Locked, Wanted, expand_variables
from harness.lockfiles.project import project_name
from harness.lockfiles.source import Source

_OPTION = re.compile(r"(?P<name>--[\w-]+|-\w)[=\s]*(?P<value>.*)")
_LONG_NAMES = {"-r": "--requirement", "-e": "--editable", "-i": "--index-url", "-f": "--find-links"}
_IGNORED = {
    *("-c", "--constraint", "--no-binary", "--only-binary", "--prefer-binary", "--pre"),
    *("--require-hashes", "--use-feature", "--config-settings"),
}
_LOCATION = re.compile(r"[./\\~]|[A-Za-z]:[\\/]|[\w+]+://|file:|[^\s@=]+\.(whl|tar\.gz)$")
_REMOTE_URL = re.compile(r"((?<!file)://\S+)")
# Debian's and Ubuntu's pip freeze lists this package, which does not exist.
_PHANTOM = Locked("pkg-resources", "0.0.0")


def read_requirements(source: Source, text: str, target: Wanted) -> Contents:
    reader = _Reader(target)
    reader.read(source, text, ())
    return reader.contents()


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines with their continuations joined and their comments gone, each with its first number."""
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
    """Gathers what a requirements file and the files that it includes say."""

    def __init__(self, target: Wanted) -> None:
        self._target = target
        self._pins: dict[str, tuple[Locked, str]] = {}  # each with the file and line that has it
        self._hashes: dict[str, set[str]] = defaultdict(set)
        self._projects: dict[Path, str | None] = {}  # each with the name of its package
        self._options: dict[str, list[str]] = defaultdict(list)
        self._included: set[Source] = set()
        self._project_name = cache(project_name)

    def contents(self) -> Contents:
        return Contents(
            frozenset(pin for pin, _ in self._pins.values()) - {_PHANTOM},
            tuple(self._projects),
            index=next(reversed(self._options["--index-url"]), None),
            extra_indexes=tuple(self._options["--extra-index-url"]),
            find_links=tuple(self._options["--find-links"]),
            no_index=bool(self._options["--no-index"]),
            trusted_hosts=tuple(self._options["--trusted-host"]),
            folders={name: folder for folder, name in self._projects.items() if name},
            hashes={name: frozenset(hashes) for name, hashes in self._hashes.items()},
        )

    def read(self, source: Source, text: str, including: tuple[Source, ...]) -> None:
        for number, line in _logical_lines(text):
            where = f"{source}:{number}"
            try:
                if line.startswith("-"):
                    for option in re.split(r"\s(?=--\w)", line):
                        self._option(option.strip(), (*including, source), where)
                else:
                    requirement = _expanded_outside_urls(re.split(r"\s--\w", line, maxsplit=1)[0].strip())
                    if (pin := self._requirement(requirement, source)) is not None:
                        self._add(pin, re.findall(r"\s--hash[=\s]++(\S+)", line), where)
            except ValueError as error:
                raise InputError(f"{where}: {str(error).splitlines()[0]}") from None

    def _option(self, text: str, including: tuple[Source, ...], where: str) -> None:
        option, source = _OPTION.fullmatch(text), including[-1]
        if not option:
            raise ValueError(f'unknown option "{text[:80]}"')
        name, written = _LONG_NAMES.get(option["name"], option["name"]), option["value"].strip("\"'")
        value = expand_variables(written)
        if name == "--requirement":
            self._include(value, including)
        elif name == "--editable":
            if pin := self._location(_expanded_outside_urls(written), source):
                self._add(pin, [], where)
        elif name == "--find-links":
            self._options[name].append(value if "://" in value else str(source.beside(value).path.resolve()))
        elif name in ("--index-url", "--extra-index-url", "--no-index", "--trusted-host"):
            self._options[name].append(value)
        elif name not in _IGNORED:
            raise ValueError(f'unknown option "{name}"')

    def _include(self, name: str, including: tuple[Source, ...]) -> None:
        included = including[-1].beside(name)
        if included in including:
            raise ValueError(f"{name} includes itself")
        if included not in self._included:
            self._included.add(included)
            try:
                text = included.read()
            except InputError as error:
                raise ValueError(str(error)) from None
            self.read(included, text, including)

    def _requirement(self, line: str, source: Source) -> Locked | None:
        """Return the line's pin; None if it is for another platform, or names a folder."""
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise ValueError("a git conflict marker; finish the merge first")
        if _LOCATION.match(line):
            return self._location(line, source)
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            raise ValueError(f'"{line[:80]}" is not a pin like name==1.2.3') from None
        if requirement.marker and not self._target.accepts(str(requirement.marker)):
            return None
        name = canonicalize_name(requirement.name)
        if requirement.url:
            return self._location(requirement.url, source, name)
        exact = [clause.version for clause in requirement.specifier if clause.operator in ("==", "===")]
        if not exact or exact[0].endswith("*"):
            raise ValueError(f'"{line[:80]}" is not pinned to one version; give a lock, such as pip freeze writes')
        return Locked(name, str(Version(exact[0])))

    def _location(self, text: str, source: Source, name: str | None = None) -> Locked | None:
        """Return the pin of a file or a repository. A folder is noted as a project instead."""
        location, *marker = re.split(r"\s;|;\s", text, maxsplit=1)
        if marker and not self._target.accepts(marker[0]):
            return None
        if named := re.fullmatch(r"([\w.-]++)(?:\[[^\]]*+\])?\s*+@\s*+(.+)", location):  # after -e
            name, location = name or named[1], named[2]
        location = re.sub(r"\[[\w,.\s-]*\]$", "", location.strip())
        url = urlsplit(expand_variables(location))
        name = name or parse_qs(url.fragment).get("egg", [""])[0].partition("[")[0]
        if url.scheme == "file" or "://" not in location:
            written = url2pathname(url.path) if url.scheme == "file" else location.partition("#egg=")[0]
            # pip reads a relative path from the working folder, wherever the file is.
            choices = [Path(os.path.expanduser(written)), source.beside(written).path]
            path = next(filter(os.path.exists, choices), choices[0]).resolve()
            if not os.path.isfile(path) and not _named_by_file(path.name)[0]:
                named_itself = self._project_name(path) if os.path.isdir(path) else None
                self._projects[path] = canonicalize_name(name) if name else self._projects.get(path) or named_itself
                return None
            location = path.as_uri()

        file_name, version = _named_by_file(unquote(url.path).rpartition("/")[2])
        if not (name := canonicalize_name(name or file_name)):
            raise ValueError(f'cannot tell which package this is; write "name @ {location}"')
        if name == self._project_name(Path.cwd()):
            # pip freeze writes an editable checkout as its remote's address.
            self._projects[Path.cwd().resolve()] = name
            return None
        return Locked(name, version, location)

    def _add(self, pin: Locked, hashes: list[str], where: str) -> None:
        first, first_place = self._pins.setdefault(pin.name, (pin, where))
        if first != pin:
            raise ValueError(f"{pin} contradicts {first} at {first_place}")
        in_url = re.findall(r"[#&](md5|sha1|sha224|sha256|sha384|sha512)=(\w+)", pin.url)
        for each in hashes or map(":".join, in_url):
            if not re.fullmatch(r"\w+:[0-9a-fA-F]+", each):
                raise ValueError(f'"{each[:80]}" is not a hash like sha256:0123abcd')
            self._hashes[pin.name].add(each.lower())


def _expanded_outside_urls(line: str) -> str:
    """Expand `${NAME}`, but not in a remote URL, where its value is a secret that must not be shown."""
    return "".join(
        part if number % 2 else expand_variables(part) for number, part in enumerate(_REMOTE_URL.split(line))
    )


def _named_by_file(file: str) -> tuple[str, str]:
    """Return the package and the version in the name of a wheel or an sdist, or two empty strings."""
    try:
        parsed = parse_wheel_filename(file) if file.endswith(".whl") else parse_sdist_filename(file)
    except ValueError:
        return "", ""
    return parsed[0], str(parsed[1])
