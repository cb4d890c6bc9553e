"""List the files under a folder, through the links that stay inside it and no others."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from harness.spec.reading import Misread

MAX_FILES = 200_000  # links to folders can make a small tree endless


class LeadsOutside(ValueError):
    """A path or a link leads out of the folder that it must stay in."""


def walk(start: Path, boundary: Path, skip: Callable[[Path], bool] = lambda path: False) -> Iterator[Path]:
    """Yield the files and empty folders at or under `start`, by their paths through any links.

    Raises LeadsOutside for one that is not really inside `boundary`: a stranger's repro must not be able to list its
    way to the caller's other files.
    """
    boundary = boundary.resolve()
    pending: list[tuple[Path, tuple[Path, ...]]] = [(start, ())]
    for _ in range(MAX_FILES):
        if not pending:
            return
        path, above = pending.pop()
        if path.name == "__pycache__" or skip(path) or not path.exists():
            continue
        real = above[-1] / path.name if above and not path.is_symlink() else path.resolve()
        if not real.is_relative_to(boundary):
            raise LeadsOutside(path)
        if path.is_file():
            yield path
        elif path.is_dir() and real not in above:
            real = path.resolve()  # a Windows junction is no symlink
            inner = sorted(path.iterdir(), reverse=True)
            pending += [(each, (*above, real)) for each in inner]
            if not inner:
                yield path
    raise ValueError(f'"{start.name}" holds more than the limit of {MAX_FILES} files')


def listed_files(folder: Path, names: Sequence[str]) -> dict[str, Path]:
    """Return the files that a header's `files` stands for, by their paths from the script's folder."""
    found: dict[str, Path] = {}
    for name in dict.fromkeys(names):
        try:
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise LeadsOutside(name)
            if not (folder / name).exists():
                raise ValueError(f'there is no "{name}" beside the script')
            found |= {path.relative_to(folder).as_posix(): path for path in walk(folder / name, folder)}
        except LeadsOutside:
            raise Misread(("files",), f'files: "{name}" leads outside the folder of the script') from None
        except (ValueError, OSError) as error:
            raise Misread(("files",), f"files: {error}") from None
    return found
