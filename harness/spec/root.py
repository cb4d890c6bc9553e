"""Find the root of a project, and the folders that its pyproject.toml names."""

import re
from pathlib import Path

from harness.errors import InputError
from harness.files import parse_toml, read_text
from harness.spec.reading import Misread, Table, read


class Folders(Table, frozen=True):
    """The `[tool.repro]` table of `pyproject.toml`."""

    repros: str = "repros"
    results: str = "results"
    matrix: str = "matrix.yaml"


def find_root(start: Path) -> tuple[Path, Folders]:
    """Return the project at or above `start` and its folders, or `start` itself if there is none."""
    for folder in (start, *start.parents):
        folders = _configured(folder / "pyproject.toml")
        if folders or (folder / "repros").is_dir() or (folder / "matrix.yaml").is_file():
            return folder, folders or Folders()
        if (folder / ".git").exists():
            break
    return start, Folders()


def _configured(path: Path) -> Folders | None:
    text = read_text(path) if path.is_file() else ""
    table = re.search(r"^[ \t]*\[tool\.repro\]", text, re.MULTILINE)
    if not table:
        return None
    try:
        return read(parse_toml(text)["tool"]["repro"], Folders)
    except ValueError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except Misread as error:
        line = text.count("\n", 0, max(table.end(), text.find(str(error.path[0]), table.end()))) + 1
        raise InputError(f"{path}:{line}: {error}") from None
