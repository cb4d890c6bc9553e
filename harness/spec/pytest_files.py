"""Choose the files of a project that some of its tests need, and leave out its copy of the subject."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path, PurePosixPath

import msgspec

from harness.files import stamp
from harness.spec.header import Pointer
from harness.spec.listing import walk
from harness.spec.pytest_settings import SETTINGS_FILES, read_settings

# Top-level names that are not a library's own code, even where its wheel or repository has them.
NOT_LIBRARY = re.compile(r"(?i).*(test|helper|fixture|support|example|bench).*|docs?|scripts|tools|utils?|setup")
_SOURCE_FOLDERS = ("src", "lib", "python")
_GENERATED = re.compile(
    r"\.(git|hg|tox|nox|\w+_cache|hypothesis|coverage|DS_Store)|.*\.(egg-info|pyc|swp)|node_modules"
)
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., ]+))", re.MULTILINE)
_QUOTED = re.compile(r"""["'](?:\.{0,2}/|\{[^{}"'\s]{0,80}\}/){0,9}([\w.*-]{1,200})(?=["'/])""")


class Tree(msgspec.Struct, frozen=True):
    """A project's folder, whose top-level entries may have to be fetched before they are read."""

    root: Path
    entries: Collection[str]
    is_subject: bool  # whether it is the subject's own repository
    fetch: Callable[[Sequence[str]], object] = lambda entries: None
    ignored: Collection[Path] = ()


def needed_files(tree: Tree, pointer: Pointer, subject: str) -> dict[str, Path]:
    """Return the files to run the tests with, by their paths in the project.

    They are the top-level folders that hold the tests, the settings, and each top-level file or folder that the
    Python files among those import or name in a string.
    """

    def skip(path: Path) -> bool:
        is_venv = (path / "pyvenv.cfg").exists()
        return bool(_GENERATED.fullmatch(path.name)) or is_venv or path in tree.ignored or _is_repro(path)

    files: dict[str, Path] = {}
    packages = import_names_like(subject)
    wanted = {*(name.split("/")[0] for name in (*pointer.test_files, *pointer.include)), "conftest.py", *SETTINGS_FILES}
    taken: set[str] = set()
    while new := sorted(wanted.intersection(tree.entries) - taken):
        taken.update(new)
        tree.fetch(new)
        found = {
            path.relative_to(tree.root).as_posix(): path
            for entry in new
            for path in walk(tree.root / entry, tree.root, skip)
        }
        packages |= _library_names(found, pointer) if tree.is_subject else set()
        found = without_copies(found, packages, pointer.test_files, pointer.include)
        files |= found
        settings = read_settings(files, pointer.test_files[0])[1]
        words = set(re.findall(r"[\w-]+", f"{settings.get('pythonpath', '')} {settings.get('addopts', '')}"))
        words.update(*(_mentioned(path, stamp(path)) for name, path in found.items() if name.endswith(".py")))
        patterns = [word for word in words if re.fullmatch(r"[\w-]*\*[\w-]*\.(?!py$)\w+", word)]
        modules = {word.partition(".")[0] for word in words}
        wanted.update(
            entry
            for entry in tree.entries
            if entry in words or entry.removesuffix(".py") in modules or any(fnmatch(entry, each) for each in patterns)
            if not entry.startswith(".") and entry not in packages  # hidden files may hold secrets
        )
    return files


def import_names_like(distribution: str) -> set[str]:
    """Return the top-level names that a distribution has if it is named after its package."""
    return {distribution.replace("-", "_")}


def copy_holding(name: str, files: Collection[str], packages: Collection[str]) -> str | None:
    """Return the folder or module that is a copy of one of these top-level packages and holds the file, if any."""
    parts = name.split("/")
    for depth, part in enumerate(parts):
        if part.partition(".")[0].lower() in packages:
            parent, copy = "/".join(parts[:depth]), "/".join(parts[: depth + 1])
            is_code = part.endswith((".py", ".so", ".pyd")) if copy == name else f"{copy}/__init__.py" in files
            is_namespace = copy != name and parent in ("", *_SOURCE_FOLDERS)
            if is_namespace or (is_code and (not parent or f"{parent}/__init__.py" not in files)):
                return copy
    return None


def without_copies(
    files: Mapping[str, Path], packages: Collection[str], test_files: Sequence[str], kept: Sequence[str] = ()
) -> dict[str, Path]:
    """Return the files less those of any copy of these packages. Tests that lie inside such a copy stay."""
    test_folders = {
        str(folder) for name in test_files for folder in PurePosixPath(name).parents if folder.name == "test"
    }

    def stays(name: str) -> bool:
        copy = copy_holding(name, files, packages)
        if copy is None or name in test_files:
            return True
        *folders, file = name[len(copy) :].split("/")
        named = any(f"{name}/".startswith(f"{each}/") for each in (*kept, *test_folders))
        return named or file in ("conftest.py", *SETTINGS_FILES) or "tests" in folders or "_tests" in folders

    return {name: path for name, path in files.items() if stays(name)}


def _library_names(files: Collection[str], pointer: Pointer) -> set[str]:
    """Return the names of the packages and modules that look like the project's own code and not its tests'."""

    def names() -> Iterator[str]:
        for name in files:
            parts = name.split("/")
            inner = parts[1:] if parts[0] in _SOURCE_FOLDERS and len(parts) > 1 else parts
            is_module = len(inner) == 1 and len(parts) == 2 and name.endswith(".py")
            holds_tests = any(test.split("/")[: len(parts) - 1] == parts[:-1] for test in pointer.test_files)
            if (inner[1:] == ["__init__.py"] or is_module) and not holds_tests:
                yield inner[0].removesuffix(".py").lower()

    return {name for name in names() if not NOT_LIBRARY.fullmatch(name)}


def _is_repro(path: Path) -> bool:
    """Return whether a file has a repro's header. Accepting its results rewrites it, and must not change a hash."""
    return path.suffix == ".py" and path.is_file() and "[tool.repro]" in _mentioned(path, stamp(path))


@lru_cache(maxsize=50_000)
def _mentioned(path: Path, stamp: tuple[int, ...]) -> frozenset[str]:
    """Return the top-level modules that a Python file imports, and the first parts of the paths that it quotes."""
    text = path.read_text("utf-8", "replace")
    imports = [word for found in _IMPORT.findall(text) for word in re.findall(r"[\w.]+", " ".join(found))]
    return frozenset((*imports, *_QUOTED.findall(text), *re.findall(r"(?m)^# (\[tool\.repro\])", text)))
