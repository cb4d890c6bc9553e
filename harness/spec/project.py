"""A project: where it keeps its repros, matrix and ledger, and what the package brings beneath them."""

import logging
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import InputError, nearest
from harness.files import decode
from harness.spec.repro import MAX_BYTES, Repro, Unfinished, has_header, load_repro
from harness.spec.root import find_root

if TYPE_CHECKING:
    from harness.spec.matrix import Matrix

log = logging.getLogger(__name__)
_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the repros, results and matrix inside the package; a checkout has them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


class Project:
    """The folder that holds a user's repros, matrix.yaml and ledger."""

    def __init__(self, start: Path | None = None, results: Path | None = None) -> None:
        """Open the project at or above `start` (the working folder), or `start` itself if there is none."""
        self.root, folders = find_root((start or Path.cwd()).resolve())
        self.repros_dir = self.root / folders.repros
        self.matrix_path = self.root / folders.matrix
        self.results_dir = results or self.root / folders.results
        # `--results DIR` means that ledger alone.
        self.bundled_results = None if results or self.root == BUNDLED else BUNDLED / "results"
        self._left_out: dict[str, InputError] = {}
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
        """Load a repro by its path, or by its id, where the project's own come before the packaged ones."""
        return self._named(name, partial(self._paths, bundled=True))

    def _named(self, name: str, scan: Callable[[], dict[str, list[Path]]]) -> Repro:
        if name in self._adopted:
            return self._adopted[name]
        if "::" in name:
            raise InputError(f"{name}: this command takes a repro; `repro new ID --test` makes one of a test")
        if name.endswith(".py") or Path(name).name != name:
            beside = Path(name).parent.glob("*.py")
            if not Path(name).exists():
                raise InputError(f"{name}: no such file{nearest(name, map(str, beside))}")
            return load_repro(Path(name))
        paths = scan()
        if name not in paths:
            raise InputError(f'unknown repro "{name}"{nearest(name, paths) or "; `repro list` shows them all"}')
        return _load_only(paths[name])

    def repros(self, names: Sequence[str] = (), *, bundled: bool = False) -> list[Repro]:
        """Load the named repros; else the project's own, with the packaged ones if it has none or `bundled` is set.

        One that cannot be loaded is an error if it was named. Otherwise it is warned of and left out.
        """
        if not names:
            paths = self._paths(bundled or not self.repros_dir.is_dir())
            return [repro for id, files in paths.items() if (repro := self._load_or_warn(id, files))]
        chosen: dict[str, Repro] = {}
        scan = cache(partial(self._paths, bundled=True))
        for repro in (self._named(name, scan) for name in names):
            other = chosen.setdefault(repro.id, repro)
            if other.path.resolve() != repro.path.resolve():
                raise InputError(f'{repro.path}: the id "{repro.id}" is also that of {other.path}; rename one')
        return list(chosen.values())

    def ids(self, *, bundled: bool = False) -> list[str]:
        """Return the ids of the repros that `repros()` looks at, whether or not they can be loaded."""
        return list(self._paths(bundled or not self.repros_dir.is_dir()))

    @property
    def broken(self) -> list[InputError]:
        """The faults of the repros that `repros()` has left out, other than being an unfinished draft."""
        return [error for error in self._left_out.values() if not isinstance(error, Unfinished)]

    def adopt(self, name: str, repro: Repro, words: str) -> None:
        """Let a repro that has no file be found by `name`. `words` are what makes it again, quoted for a shell."""
        self._adopted[name], self._adopted_names[repro.path] = repro, words

    def name_of(self, repro: Repro) -> str:
        """Return what to type for a repro: its id, its path, or for a test the words that were given to `adopt`."""
        if repro.path in self._adopted_names:
            return self._adopted_names[repro.path]
        by_id = any(repro.path.resolve().is_relative_to(folder) for folder in (self.repros_dir, BUNDLED / "repros"))
        return repro.id if by_id else str(repro.path)

    def _load_or_warn(self, id: str, paths: Sequence[Path]) -> Repro | None:
        try:
            return _load_only(paths)
        except InputError as error:
            if self._left_out.setdefault(id, error) is error:
                log.warning("%s is left out: %s", id, error)
            return None

    def _paths(self, bundled: bool) -> dict[str, list[Path]]:
        packaged = _files_by_id(BUNDLED / "repros") if bundled and self.root != BUNDLED else {}
        return dict(sorted((packaged | _files_by_id(self.repros_dir)).items()))


def repro_files(folder: Path) -> dict[str, Path]:
    """Return the file of each repro under a folder, by id."""
    return {id: paths[0] for id, paths in _files_by_id(folder).items()}


def _files_by_id(folder: Path) -> dict[str, list[Path]]:
    """Return for each id its file, then any others that have the same id on a disk that ignores case."""
    alike: dict[str, list[Path]] = {}
    for path in sorted(folder.rglob("*.py")):
        if not path.name.startswith(".") and _is_repro(path):
            shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
            alike.setdefault(path.stem.casefold(), []).append(shown)
    return {path.stem: [path, *(each for each in paths if each != path)] for paths in alike.values() for path in paths}


def _is_repro(path: Path) -> bool:
    """Return whether a file has a header. Those without one are the helpers that repros list in `files`."""
    try:
        with path.open("rb") as file:
            return has_header(decode(file.read(MAX_BYTES), errors="replace"))
    except OSError:  # loading it will say why
        return not path.is_dir()


def _load_only(paths: Sequence[Path]) -> Repro:
    if len(paths) > 1:
        raise InputError(f'{paths[0]}:1: the id "{paths[0].stem}" is also that of {paths[1]}; rename one')
    return load_repro(paths[0])
