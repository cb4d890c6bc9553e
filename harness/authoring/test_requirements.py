"""Work out which packages a project's tests need besides the project itself."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from harness.authoring.packages import requirements_for
from harness.spec.pytest_folder import pyproject_of, requirements_in

# What gives away a test's use of a plugin that it does not import.
_PLUGIN_SIGNS = {
    "pytest-mock": r"\bmocker\b",
    "pytest-httpx": r"\bhttpx_mock\b",
    "pytest-django": r"\bdjango_db\b",
    "pytest-freezer": r"\bfreezer\b",
    "pytest-subtests": r"\bsubtests\b",
}


def requirements_of_tests(root: Path, files: Mapping[str, Path], test_files: Sequence[str], subject: str) -> list[str]:
    """Return what the project declares, in any group, extra or requirements file, and these tests use.

    A whole test group often holds large packages that one test has no use for. Lower bounds are dropped, since they
    are today's, and an old release is run with the packages of its own time.
    """
    sources = dict(_reached(files, test_files))
    imported = [name for file, text in sources.items() for name in _imports(text, everywhere=file in test_files)]
    used, text = requirements_for(name for name in imported if not name.startswith(".")), "\n".join(sources.values())
    wanted = {}
    for requirement in _declared(root):
        name = requirement.name = canonicalize_name(requirement.name)
        sign = _PLUGIN_SIGNS.get(name) or rf"\b{name.removeprefix('pytest-').replace('-', '_')}\b"
        is_plugin = name.startswith("pytest-") or name in ("anyio", "requests-mock")
        if name not in (subject, "pytest") and (name in used or (is_plugin and re.search(sign, text))):
            kept = (str(clause) for clause in requirement.specifier if clause.operator in ("<", "<=", "!="))
            requirement.specifier, requirement.url = SpecifierSet(",".join(kept)), None
            wanted[name] = str(requirement)
    return sorted(wanted.values())


def _reached(files: Mapping[str, Path], test_files: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield the name and text of the test files, their conftest files, and the helpers that those import."""
    folders = [folder for name in test_files for folder in PurePosixPath(name).parents]
    around = (str(folder / name) for folder in folders for name in ("conftest.py", "__init__.py"))
    pending = list(dict.fromkeys(name for name in (*test_files, *around) if name in files))
    for name in pending:
        text = files[name].read_text("utf-8", "replace")
        yield name, text
        for module in _imports(text, everywhere=True):
            parts = module.lstrip(".").split(".")
            for folder in PurePosixPath(name).parents:
                stems = (str(folder.joinpath(*parts[:end])) for end in range(1, len(parts) + 1))
                helpers = (stem + ending for stem in stems for ending in (".py", "/__init__.py"))
                pending += [each for each in helpers if each in files and each not in pending]


def _imports(text: str, *, everywhere: bool) -> Iterator[str]:
    """Yield the dotted names that the code imports: at its top level, or `everywhere` also in any block."""
    try:
        tree = ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError):  # pytest will say so
        return
    for node in ast.walk(tree) if everywhere else tree.body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names)
    yield from re.findall(r"""importorskip\(\s*["']([\w.]+)""", text) if everywhere else ()


def _declared(root: Path) -> Iterator[Requirement]:
    document = pyproject_of(root)
    tools = document.get("tool", {})
    poetry: dict[str, Any] = tools.get("poetry", {})
    lists = [
        *document.get("project", {}).get("optional-dependencies", {}).values(),
        *document.get("dependency-groups", {}).values(),
        tools.get("uv", {}).get("dev-dependencies", ()),
        poetry.get("dev-dependencies", ()),
        *(group.get("dependencies", ()) for group in poetry.get("group", {}).values()),
        *(requirements_in(path) for place in ("*", "test*/*", "requirements/*") for path in _lists(root, place)),
        _setup_extras(root),
    ]
    for text in (each for texts in lists for each in texts if isinstance(each, str)):
        try:
            yield Requirement(text)
        except InvalidRequirement:
            continue


def _lists(root: Path, place: str) -> list[Path]:
    return sorted(path for path in root.glob(f"{place}.txt") if "requirements" in str(path.relative_to(root)))


def _setup_extras(root: Path) -> list[str]:
    """Return the strings of setup.py and the indented lines of setup.cfg, among which are their extras."""
    patterns = {"setup.py": r"""["']([A-Za-z][\w.\[\]<>=!~, -]*)["']""", "setup.cfg": r"(?m)^[ \t]+([A-Za-z].*)"}
    texts = {name: (root / name).read_text("utf-8", "replace") for name in patterns if (root / name).is_file()}
    return [found for name, text in texts.items() for found in re.findall(patterns[name], text)]
