"""Work out which packages a script imports and which a traceback passes through."""

import ast
import re
import sys
import tomllib
from collections.abc import Collection, Iterable
from functools import cache
from importlib.resources import files

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.authoring.paste import parse
from harness.failures.tracebacks import Frame

_INSTALLED = ("site-packages", "dist-packages")


def imported_modules(code: str) -> list[str]:
    """The dotted names that the code imports from outside the standard library, in its order."""
    tree = parse(code)
    if isinstance(tree, SyntaxError):
        lines = (parse(line.strip()) for line in code.split("\n") if "import " in line)
        tree = ast.Module([s for t in lines if isinstance(t, ast.Module) for s in t.body], [])
    names: list[str] = []
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(str(module), aliases, 0):
                names += [f"{module}.{alias.name}" for alias in aliases]
    return [name for name in dict.fromkeys(names) if name.partition(".")[0] not in sys.stdlib_module_names]


def requirements_for(modules: Iterable[str]) -> dict[str, str]:
    """A requirement for each package behind the modules, by the package's name."""
    extras: dict[str, set[str]] = {}
    for module in dict.fromkeys(modules):
        parts = module.split(".")
        known = _known()["modules"]
        text = known.get(".".join(parts[:2])) or known.get(parts[0]) or parts[0].strip("_")
        if re.fullmatch(r"[A-Za-z0-9][\w\[\]-]*", str(text), re.ASCII):
            requirement = Requirement(str(text))
            extras.setdefault(canonicalize_name(requirement.name), set()).update(requirement.extras)
    return {name: f"{name}[{','.join(sorted(wanted))}]" if wanted else name for name, wanted in extras.items()}


def spellings(package: str) -> list[str]:
    """The names under which a report may state the package's version."""
    return [package, *_known()["aliases"].get(package, [])]


def library_module(frame: Frame, imported: Collection[str]) -> str | None:
    """The dotted name of the frame's module, if it is a library's and not the reporter's own."""
    *folders, file = re.split(r"[\\/]+", frame.path)
    tops = {module.partition(".")[0] for module in imported}
    starts = [index + 1 for index, folder in enumerate(folders) if folder in _INSTALLED]
    # A library may also run from a checkout, whose folder often has the library's name too.
    starts = starts or [index for index, folder in enumerate(folders) if folder in tops]
    return ".".join([*folders[starts[-1] :], file.partition(".")[0]]) if starts else None


def own_modules(frames: Iterable[Frame], imported: Collection[str]) -> set[str]:
    """The imported modules that a traceback shows to be files of the reporter's."""
    outside = (frame.path for frame in frames if not library_module(frame, imported))
    stems = {re.split(r"[\\/]", path)[-1].removesuffix(".py") for path in outside}
    return stems & {module.partition(".")[0] for module in imported}


@cache
def _known() -> dict[str, dict[str, str | list[str]]]:
    return tomllib.loads(files(__package__).joinpath("distributions.toml").read_text("utf-8"))
