"""The files that set a project up for repros and for the nightly."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from harness import __version__
from harness.errors import InputError, redact
from harness.files import read_text
from harness.spec.project import BUNDLED, Project

_STARTER = Path(__file__).parent / "starter"
_NIGHT = Path(".github", "workflows", "repro-night.yml")


def adopt(project: Project) -> Iterator[tuple[Path, str | None]]:
    """Each file, with None if it was written. One that exists is kept, and comes with what is left to do in it."""
    root = project.root
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    tox = _tox_configuration(root)
    caller = read_text(_STARTER / "repros.yml").replace("HARNESS", json.dumps(requirement()))
    files = {
        project.repros_dir / "README.md": read_text(_STARTER / "README.md"),
        project.matrix_path: read_text(_STARTER / "matrix.yaml"),
        tox: read_text(_STARTER / "tox.ini"),
    }
    if top == root:  # GitHub reads no workflow below the top, and runs the steps there
        files |= {root / _NIGHT.with_name("repros.yml"): caller, root / _NIGHT: read_text(BUNDLED / _NIGHT)}
    if project.matrix_path.exists():
        _ = project.matrix  # another tool's matrix.yaml is refused before anything is written
    for path, text in files.items():
        if not path.exists() and not path.is_symlink():
            _create(path, text)
            yield path, None
        elif path == tox and "repro-harness" not in read_text(path):
            yield path, "add repro-harness to tox's `requires` there"
        elif path == project.matrix_path and "nightly" not in project.matrix.suites:
            yield path, 'the workflow needs a suite "nightly" there'
        else:
            yield path, ""


def requirement() -> str:
    """What gives a runner this very harness: the git address that it was installed from, or else its version."""
    with suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("repro-harness").read_text("direct_url.json") or "{}")
        if origin.get("vcs_info", {}).get("vcs") == "git" and origin["url"].startswith("https://"):
            return f"repro-harness @ git+{redact(origin['url'])}@{origin['vcs_info']['commit_id']}"
    return f"repro-harness=={__version__}"


def _tox_configuration(root: Path) -> Path:
    """A new tox.ini would hide the configuration that a project keeps in another file."""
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
