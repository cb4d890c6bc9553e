"""Work out what the tests in a folder of the user's project bring to a repro: files, packages and Pythons."""

import configparser
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from packaging.utils import canonicalize_name

from harness.errors import InputError
from harness.files import parse_toml, read_text
from harness.spec import values
from harness.spec.header import Header
from harness.spec.listing import LeadsOutside
from harness.spec.pytest_files import Tree, import_names_like, needed_files
from harness.spec.pytest_settings import pytest_requirements
from harness.spec.reading import Misread
from harness.spec.root import find_root

_PLUGGY = "pluggy>=0.5.2"  # 0.5.1, which the oldest pytest allows, stops it from starting
_LARGEST_COPY = 32 * 2**20


class FolderTests(msgspec.Struct, frozen=True):
    """What a repro gets from the folder that it points to."""

    files: Mapping[str, Path] = {}
    requirements: tuple[str, ...] = ()
    requires_python: str = ""
    large: Mapping[str, Path] = {}  # files to mount and not to copy


class Declared(msgspec.Struct, frozen=True):
    """What a project's pyproject.toml, setup.cfg or setup.py says of it."""

    name: str | None
    requires_python: str
    dependencies: tuple[str, ...]
    installable: bool


def folder_tests(repro_path: Path, header: Header) -> FolderTests:
    """Read the folder that a header points to. A pointer to a commit is not followed, and only brings pytest."""
    pointer = header.pytest
    if not pointer or not pointer.folder:
        return FolderTests(requirements=("pytest", _PLUGGY) if pointer else ())
    project, folders = find_root(repro_path.parent.resolve())
    root = (repro_path.parent / pointer.folder).resolve()
    try:
        if not root.is_relative_to(project):
            raise ValueError(f'"{pointer.folder}" leads outside the project that holds this repro')
        for name in (*pointer.test_files, *pointer.include):
            if not (root / name).exists():
                raise ValueError(f'there is no "{name}" in {root}')
        own = declared(root)
        is_subject = is_repository_of(root, header.subject)
        tree = Tree(root, [each.name for each in root.iterdir()], is_subject, ignored=[project / folders.results])
        files = needed_files(tree, pointer, header.subject)
    except LeadsOutside as error:
        raise Misread(("pytest",), f"pytest: {error} is a link that leads outside the tests' project") from None
    except (ValueError, OSError) as error:
        raise Misread(("pytest",), f"pytest: {error}") from None
    requirements = (*pytest_requirements(files, pointer.test_files[0]), _PLUGGY)
    large = {name: files.pop(name).resolve() for name in list(files) if files[name].stat().st_size > _LARGEST_COPY}
    if is_subject:  # each release declares its own needs
        return FolderTests(files, requirements, large=large)
    installed = (str(root),) if own.installable else own.dependencies
    return FolderTests(files, (*requirements, *installed), own.requires_python, large)


def is_repository_of(root: Path, subject: str) -> bool:
    """Return whether a project is the subject: by its name, or if it states none, by holding that package."""
    if name := declared(root).name:
        return name == subject
    has_package = any((root / folder / each).is_dir() for folder in ("", "src") for each in import_names_like(subject))
    return has_package and (root / "setup.py").is_file()


def pyproject_of(root: Path) -> dict[str, Any]:
    path = root / "pyproject.toml"
    try:
        return parse_toml(read_text(path)) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def declared(root: Path) -> Declared:
    """Read a project's name and needs without running its build."""
    document = pyproject_of(root)
    project, tools = document.get("project", {}), document.get("tool", {})
    name = project.get("name") or tools.get("poetry", {}).get("name") or _setup_value(root, "metadata", "name")
    python = project.get("requires-python") or _setup_value(root, "options", "python_requires")
    unpackaged = False in (tools.get("poetry", {}).get("package-mode"), tools.get("uv", {}).get("package"))
    has_build = "build-system" in document or (root / "setup.py").is_file() or bool(project and (root / "src").is_dir())
    listed = project.get("dependencies") or requirements_in(root / "requirements.txt")
    return Declared(
        canonicalize_name(name) if name else None,
        values.version_range(python),
        tuple(map(values.requirement, listed)),
        installable=has_build and bool(name or (root / "setup.py").is_file()) and not unpackaged,
    )


def requirements_in(path: Path) -> list[str]:
    """Return the lines of a requirements file that name a package on an index; none if there is no such file."""
    lines = (
        (re.split(r"\s[#\\]|\s--", line)[0].strip() for line in read_text(path).split("\n")) if path.is_file() else ()
    )
    return [line for line in lines if re.match(r"[A-Za-z0-9][\w.-]*\s*(?:$|[\[<>=!~;])", line)]


def _setup_value(root: Path, section: str, key: str) -> str:
    """Return a value from setup.cfg, or one that setup.py passes to `setup` as plain text."""
    parser = configparser.RawConfigParser(strict=False, allow_no_value=True)
    try:
        parser.read(root / "setup.cfg", "utf-8-sig")
    except configparser.Error as error:
        raise InputError(f"{root / 'setup.cfg'}: {error}") from None
    call = read_text(root / "setup.py").rpartition("setup(")[2] if (root / "setup.py").is_file() else ""
    passed = re.search(rf"""\b{key}\s*=\s*["']([^"']+)["']""", call)
    return parser.get(section, key, fallback="") or (passed[1] if passed else "")
