"""The files that set a project up for repros and for the nightly."""

import json
import tomllib
from collections.abc import Iterator
from pathlib import Path

from harness.errors import InputError
from harness.files import read_text
from harness.nightly.source import NAME, for_runner, requirement
from harness.spec.project import BUNDLED, Project

SOURCE_VARIABLE = "REPRO_HARNESS"  # of the repository, where the workflow cannot name the source itself
_STARTER = Path(__file__).parent / "starter"
_NIGHT = Path(".github", "workflows", "repro-night.yml")


def adopt(project: Project, source: str | None = None) -> Iterator[tuple[Path, str | None]]:
    """Write the missing files, and yield each file with None if it was written, else with what is left to do in it.

    `source` is the address from which tox and the workflow install the harness, if one is known.
    """
    root = project.root
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    tox = _tox_configuration(root)
    on_runner = for_runner(source, root)
    harness = json.dumps(on_runner) if on_runner else f"${{{{ vars.{SOURCE_VARIABLE} }}}}"
    caller = read_text(_STARTER / "repros.yml").replace("HARNESS", harness)
    wanted = requirement(source or "ADDRESS")
    # tox reads an unescaped "#" as a comment.
    requires = f"{'' if source else '# '}requires = " + wanted.replace("#", "\\#")
    files = {
        project.repros_dir / "README.md": read_text(_STARTER / "README.md"),
        project.matrix_path: read_text(_STARTER / "matrix.yaml"),
        tox: read_text(_STARTER / "tox.ini").replace("REQUIRES", requires),
    }
    if top == root:  # GitHub reads no workflow below the top, and runs the steps there
        files |= {root / _NIGHT.with_name("repros.yml"): caller, root / _NIGHT: read_text(BUNDLED / _NIGHT)}
    if project.matrix_path.exists():
        _ = project.matrix  # another tool's matrix.yaml is refused before anything is written
    for path, text in files.items():
        if not path.exists() and not path.is_symlink():
            _create(path, text)
            yield path, None
        elif path == tox and NAME not in read_text(path):
            yield path, f'add "{wanted}" to `requires` there'
        elif path == project.matrix_path and "nightly" not in project.matrix.suites:
            yield path, 'the workflow needs a suite "nightly" there'
        else:
            yield path, ""


def _tox_configuration(root: Path) -> Path:
    """Return the file that configures tox, since a new tox.ini would hide one of another name."""
    ini, cfg, pyproject, toml = (root / name for name in ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"))
    if ini.exists():
        return ini
    if cfg.is_file() and "[tox:tox]" in read_text(cfg):
        return cfg
    try:
        if pyproject.is_file() and "tox" in tomllib.loads(read_text(pyproject)).get("tool", {}):
            return pyproject
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{pyproject}: not valid TOML: {error}") from None
    return toml if toml.exists() else ini


def _create(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        file.write(text.encode())
