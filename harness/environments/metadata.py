"""Reads what a wheel declares, repaired where the pip of its day accepted what today's tools reject."""

import hashlib
import re
import zipfile
from email.parser import BytesHeaderParser
from pathlib import Path
from typing import IO

import msgspec
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, Specifier, SpecifierSet
from packaging.utils import canonicalize_name

from harness.environments.http import Http, Refused
from harness.environments.lock import Distribution
from harness.errors import Uninstallable


class Metadata(msgspec.Struct, frozen=True):
    requires: tuple[str, ...] = ()
    requires_python: str = ""
    repaired: tuple[str, ...] = ()  # the requirements that were invalid, as written
    unreadable: tuple[str, ...] = ()  # those that are past repair, as written


def read_wheel(wheel: Path | IO[bytes], filename: str) -> Metadata:
    try:
        with zipfile.ZipFile(wheel) as archive:
            member = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
            return parse_metadata(archive.read(member))
    except (zipfile.BadZipFile, StopIteration):
        raise Uninstallable(f"{filename} is not a valid wheel") from None


def listed_metadata(http: Http, file: Distribution) -> Metadata | None:
    """Return the metadata that the index serves beside a wheel (PEP 658); None if it is missing or not genuine."""
    address, mark, query = file.url.partition("?")
    try:
        data = http.get(f"{address}.metadata{mark}{query}", lambda response: response.content)
    except Refused as error:
        if error.status in (403, 404, 410):
            return None
        raise
    if file.metadata_sha256:
        genuine = hashlib.sha256(data).hexdigest() == file.metadata_sha256
    else:
        genuine = data.endswith(b"\n") and {"Name", "Version"} <= set(BytesHeaderParser().parsebytes(data).keys())
    return parse_metadata(data) if genuine else None


def parse_metadata(data: bytes) -> Metadata:
    message = BytesHeaderParser().parsebytes(data)
    requires, repaired, unreadable = [], [], []
    for text in (" ".join(str(line).split()) for line in message.get_all("Requires-Dist", [])):
        try:
            parsed = Requirement(text)
        except InvalidRequirement:
            try:
                parsed = _repair(text)
            except InvalidRequirement:
                unreadable.append(text)
                continue
            repaired.append(text)
        parsed.name = canonicalize_name(parsed.name)
        requires.append(str(parsed))
    pythons = str(lenient_range(str(message.get("Requires-Python", ""))))
    return Metadata(tuple(requires), pythons, tuple(repaired), tuple(unreadable))


def lenient_range(text: str) -> SpecifierSet:
    """Parse a range of versions. `>=3.` and `>=2011k` mean their leading number; a clause without one is dropped."""
    clauses = []
    for operator, version in re.findall(r"(===|[<>=!~]=|[<>])\s*([^\s,<>=!~()'\"]+)", text):
        number = re.match(r"\d+(\.\d+)*", version)
        for clause in (operator + version, *((operator + number[0], ">=" + number[0]) if number else ())):
            try:
                clauses.append(str(Specifier(clause)))
                break
            except InvalidSpecifier:
                continue
    return SpecifierSet(",".join(clauses))


def _repair(text: str) -> Requirement:
    declared, separator, marker = text.partition(";")
    name = re.match(r"[\w.-]*\s*(\[[^\]]*\])?", declared)
    assert name
    if url := re.fullmatch(r"\s*\(?\s*@\s*(\S+?)\)?\s*", declared[name.end() :]):
        return Requirement(f"{name[0]} @ {url[1]} {separator}{marker}")
    if "://" in declared:  # a bare URL, which names no package
        raise InvalidRequirement(text)
    return Requirement(f"{name[0]}{lenient_range(declared[name.end() :])}{separator}{marker}")
