"""What a wheel declares, repaired where the pip of its day accepted what today's tools reject."""

import re
import zipfile
from email.parser import BytesHeaderParser
from pathlib import Path
from typing import IO

import msgspec
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, Specifier, SpecifierSet
from packaging.utils import canonicalize_name

from harness.errors import Uninstallable


class Metadata(msgspec.Struct, frozen=True):
    requires: tuple[str, ...] = ()
    requires_python: str = ""
    repaired: tuple[str, ...] = ()  # the requirements that were invalid, as written


def read_wheel(wheel: Path | IO[bytes], filename: str) -> Metadata:
    try:
        with zipfile.ZipFile(wheel) as archive:
            member = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
            return parse_metadata(archive.read(member))
    except (zipfile.BadZipFile, StopIteration):
        raise Uninstallable(f"{filename} is not a valid wheel") from None


def parse_metadata(data: bytes) -> Metadata:
    message = BytesHeaderParser().parsebytes(data)
    requires, repaired = [], []
    for text in (" ".join(str(line).split()) for line in message.get_all("Requires-Dist", [])):
        try:
            parsed = Requirement(text)
        except InvalidRequirement:
            repaired.append(text)
            try:
                parsed = _repair(text)
            except InvalidRequirement:
                continue
        parsed.name = canonicalize_name(parsed.name)
        requires.append(str(parsed))
    return Metadata(tuple(requires), str(lenient_range(str(message.get("Requires-Python", "")))), tuple(repaired))


def lenient_range(text: str) -> SpecifierSet:
    """`>=3.` and `>=2011k` mean their leading number; a clause without one says nothing."""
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
    return Requirement(f"{name[0]}{lenient_range(declared[name.end() :])}{separator}{marker}")
