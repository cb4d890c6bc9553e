"""What a user's pyproject.toml says that their lock file does not."""

import tomllib
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from harness.errors import InputError
from harness.files import read_text


def pyproject(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    try:
        return tomllib.loads(read_text(path)) if path.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: {error}") from None


def project_name(folder: Path) -> str | None:
    document = pyproject(folder)
    name = document.get("project", {}).get("name") or _tool(document, "poetry").get("name")
    return canonicalize_name(name) if name else None


def is_package(folder: Path) -> bool:
    """Whether the folder is meant to be installed, and not only to be worked in."""
    document = pyproject(folder)
    if False in (_tool(document, "poetry").get("package-mode"), _tool(document, "uv").get("package")):
        return False
    return "build-system" in document or (folder / "setup.py").is_file()


def _tool(document: dict[str, Any], name: str) -> dict[str, Any]:
    return dict(document.get("tool", {}).get(name, {}))
