"""Reads what a user's project says that its lock file does not."""

import re
from pathlib import Path

from packaging.utils import canonicalize_name

from harness.errors import InputError
from harness.files import read_text
from harness.lockfiles.source import Source
from harness.lockfiles.toml import Table, parse_toml

_NAME = r"([A-Za-z0-9][\w.-]*+)"
_NAMED_IN = {
    "PKG-INFO": rf"(?m)^Name: *{_NAME}",
    "setup.cfg": rf"(?m)^\[metadata\][ \t]*\n(?:(?!\[).*\n)*?name[ \t]*[=:][ \t]*{_NAME}[ \t]*$",
    # Only a literal that is setup()'s first argument, since other calls take a `name` too.
    "setup.py": rf"""\bsetup\(\s*+name\s*+=\s*+["']{_NAME}["']\s*+[,)]""",
}


def pyproject(folder: Path) -> Table:
    """Return the folder's pyproject.toml, or an empty table if it has none."""
    path = folder / "pyproject.toml"
    return parse_toml(read_text(path), path) if path.is_file() else {}


def pyproject_beside(lock: Source) -> Table:
    """Return the pyproject.toml next to a lock file, of the lock's own revision if that has one."""
    beside = lock.beside("pyproject.toml")
    try:
        text = beside.read()
    except InputError:
        return pyproject(lock.path.parent)
    return parse_toml(text, beside)


def project_name(folder: Path) -> str | None:
    """Return the name of the package in a folder, if it can be told without running the folder's code."""
    document = pyproject(folder)
    if name := document.get("project", {}).get("name") or _tool(document, "poetry").get("name"):
        return canonicalize_name(name)
    for file, pattern in _NAMED_IN.items():
        if (folder / file).is_file() and (found := re.search(pattern, (folder / file).read_text("utf-8", "replace"))):
            return canonicalize_name(found[1])
    return None


def is_package(folder: Path) -> bool:
    """Say whether the folder is meant to be installed, and not only to be worked in."""
    document = pyproject(folder)
    if False in (_tool(document, "poetry").get("package-mode"), _tool(document, "uv").get("package")):
        return False
    return "build-system" in document or (folder / "setup.py").is_file()


def _tool(document: Table, name: str) -> Table:
    return dict(document.get("tool", {}).get(name, {}))
