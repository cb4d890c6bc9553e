"""Where a project keeps its repros, matrix and ledger, and what the package brings beneath them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import InputError, nearest
from harness.files import read_text
from harness.spec.repro import Repro, has_header, load_repro
from harness.spec.root import find_root

if TYPE_CHECKING:
    from harness.spec.matrix import Matrix

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the repros, results and matrix inside the package; a checkout has them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


class Project:
    def __init__(self, start: Path | None = None, results: Path | None = None) -> None:
        """The project at or above `start` (the working folder), or `start` itself if there is none."""
        self.root, folders = find_root((start or Path.cwd()).resolve())
        self.repros_dir = self.root / folders.repros
        self.matrix_path = self.root / folders.matrix
        self.results_dir = results or self.root / folders.results
        # `--results DIR` means that ledger alone.
        self.bundled_results = None if results or self.root == BUNDLED else BUNDLED / "results"
        self._adopted: dict[str, Repro] = {}
        self._adopted_names: dict[Path, str] = {}

    @cached_property
    def matrix(self) -> "Matrix":
        from harness.spec.matrix import BUILT_IN, Matrix, load_matrix  # `repro list` does without YAML

        own = load_matrix(self.matrix_path) if self.matrix_path.exists() else Matrix()
        if self.matrix_path == BUNDLED / "matrix.yaml":
            return own.over(BUILT_IN)
        return own.over(load_matrix(BUNDLED / "matrix.yaml").over(BUILT_IN))

    def repro(self, name: str) -> Repro:
        """By id, the project's own before the packaged ones, or by path."""
        if name in self._adopted:
            return self._adopted[name]
        if "::" in name:
            raise InputError(f"{name}: this command takes a repro; `repro new ID --test` makes one of a test")
        if name.endswith(".py") or Path(name).name != name:
            beside = Path(name).parent.glob("*.py")
            if not Path(name).exists():
                raise InputError(f"{name}: no such file{nearest(name, map(str, beside))}")
            return load_repro(Path(name))
        paths = self._paths(bundled=True)
        if name not in paths:
            raise InputError(f'unknown repro "{name}"{nearest(name, paths) or "; `repro list` shows them all"}')
        return load_repro(paths[name])

    def repros(self, names: Sequence[str] = (), *, bundled: bool = False) -> list[Repro]:
        """Those named; else the project's own, with the packaged ones if it has none or `bundled` is set."""
        if not names:
            return [load_repro(path) for path in self._paths(bundled or not self.repros_dir.is_dir()).values()]
        chosen: dict[str, Repro] = {}
        for repro in map(self.repro, names):
            other = chosen.setdefault(repro.id, repro)
            if other.path.resolve() != repro.path.resolve():
                raise InputError(f'{repro.path}: the id "{repro.id}" is also that of {other.path}; rename one')
        return list(chosen.values())

    def adopt(self, name: str, repro: Repro, words: str) -> None:
        """Let a repro that has no file be found by `name`. `words` are what makes it again, quoted for a shell."""
        self._adopted[name], self._adopted_names[repro.path] = repro, words

    def name_of(self, repro: Repro) -> str:
        """Return what to type for a repro: its id, its path, or for a test the words that were given to `adopt`."""
        if repro.path in self._adopted_names:
            return self._adopted_names[repro.path]
        by_id = any(repro.path.resolve().is_relative_to(folder) for folder in (self.repros_dir, BUNDLED / "repros"))
        return repro.id if by_id else str(repro.path)

    def _paths(self, bundled: bool) -> dict[str, Path]:
        own = repro_files(self.repros_dir)
        packaged = repro_files(BUNDLED / "repros") if bundled and self.root != BUNDLED else {}
        return dict(sorted((packaged | own).items()))


def repro_files(folder: Path) -> dict[str, Path]:
    """By id. Python files without a header are the helpers that repros list in `files`."""
    found: dict[str, Path] = {}
    for path in sorted(folder.rglob("*.py")):
        if not path.name.startswith(".") and has_header(read_text(path)):
            shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
            other = found.setdefault(path.stem.casefold(), shown)
            if other != shown:
                raise InputError(f'{shown}:1: the id "{path.stem}" is also that of {other}; rename one')
    return {path.stem: path for path in found.values()}
