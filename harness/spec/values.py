"""The kinds of value that users type, each with the function that checks it and gives it one spelling."""

import math
import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache
from typing import Annotated, Any

from msgspec import Meta
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import InvalidName, canonicalize_name
from packaging.version import InvalidVersion, Version


def package_name(text: str) -> str:
    try:
        return canonicalize_name(text.strip(), validate=True)
    except InvalidName:
        raise ValueError(f'"{text}" is not a package name') from None


def version(text: str) -> str:
    try:
        return str(Version(text))
    except InvalidVersion:
        raise ValueError(f'"{text}" is not a version, such as "2.0.0"') from None


def version_range(text: str) -> str:
    """Return the text as a PEP 440 range. A bare version stands for itself."""
    text = text.strip()
    try:
        if re.match(r"[vV]?\d", text):
            return f"=={Version(text)}"
        SpecifierSet(text)
    except (InvalidSpecifier, InvalidVersion):
        raise ValueError(f'"{text}" is not a range of versions, such as ">=1.2,<2"') from None
    return text


@lru_cache(maxsize=8192)
def in_range(release: str, versions: str) -> bool:
    return not versions or SpecifierSet(versions).contains(release, prereleases=True)


def requirement(text: str) -> str:
    if is_path(text):
        return text
    try:
        parsed = Requirement(text.strip())
    except InvalidRequirement:
        raise ValueError(f'"{text}" is not a requirement, such as "numpy<2"') from None
    parsed.name = canonicalize_name(parsed.name)
    return str(parsed)


def is_path(text: str) -> bool:
    """Return whether a requirement names a local project or wheel rather than a package on an index."""
    return bool(re.match(r"\.|/|[A-Za-z]:[\\/]", text))


def python_version(text: str) -> str:
    match = re.fullmatch(r"(?:python|py)?\s*(3\.(\d+)(?:\.\d+)?)", text.strip().lower())
    if not match or int(match[2]) < 6:
        raise ValueError(f'"{text}" is not a Python from 3.6 on, such as "3.10"')
    return match[1]


def as_of(text: str) -> str:
    text = text.strip().lower()
    try:
        return text if text in ("release", "today") else date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError(f'"{text}" is not "release", "today" or a date such as 2024-03-31') from None


def size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([kmgt])(i?)b?", text.strip().lower())
    if not match or not float(match[1]):
        raise ValueError(f'"{text}" is not a size with a unit, such as "4GiB" or "500MB"')
    return int(float(match[1]) * (1024 if match[3] else 1000) ** ("kmgt".index(match[2]) + 1))


def pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"this is not a regular expression ({error}); escape brackets meant as text") from None
    # The engine that searches writes out each counted repeat, and those of groups multiply.
    counts = [(bool(group), int(count)) for group, count in re.findall(r"(\)\s*)?\{(\d+)", text)]
    copies = sum(math.log10(count) for of_group, count in counts if of_group and count)
    if copies + math.log10(len(text) + 1 + sum(count for of_group, count in counts if not of_group)) > 6:
        raise ValueError("this regular expression repeats too much; use + or * in place of a large count")
    return text


def cleaned(by: Callable[[str], Any]) -> Meta:
    """Return the mark of a field whose text `spec.reading` passes through this function."""
    return Meta(extra={"clean": by})


PackageName = Annotated[str, cleaned(package_name)]
VersionText = Annotated[str, cleaned(version)]
Range = Annotated[str, cleaned(version_range)]
RequirementText = Annotated[str, cleaned(requirement)]
PythonVersion = Annotated[str, cleaned(python_version)]
AsOf = Annotated[str, cleaned(as_of)]
Size = Annotated[int, cleaned(size)]
Pattern = Annotated[str, cleaned(pattern)]
Count = Annotated[int, Meta(ge=1, le=10_000)]
