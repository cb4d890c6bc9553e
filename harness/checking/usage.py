"""Ranks known bugs by how much of what they concern is imported and used by the user's code. Nothing is run."""

import ast
import os
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from harness.errors import InputError
from harness.failures.known import subject_modules
from harness.files import read_text
from harness.spec.repro import Repro

MAX_FOLDERS = 5000  # `check` may be run in a home folder
_NOT_OWN_CODE = re.compile(r"\..*|(site|dist)-packages|node_modules|__pycache__|build|dist")
# A word of a title that is spelt as code: with_underscore, Dotted.name, called(), or Capitalised inside the sentence.
_CODE_WORDS = re.compile(r"\w+(?:[._]\w+)+|\w+(?=\()|\w*[a-z][A-Z]\w*|(?<=.)\b[A-Z]\w+|^[A-Z]{2,}\w*")
_HEADER_WEIGHT = 2


class Usage(Struct, frozen=True):
    """What the user's code has in common with one bug."""

    imported: bool = False  # whether it imports the subject
    names: tuple[str, ...] = ()  # the names that it uses and that set this bug apart, the most telling first
    score: float = 0


class _Names(Struct, frozen=True):
    """The names in some code, each by its spelling in lower case without underscores."""

    reached: dict[str, str]  # through an import of the subject
    members: dict[str, str]  # any attribute or keyword argument


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(Struct):
    cells: list[_Cell]


def usage_of(repros: Sequence[Repro], root: Path, skipped: Collection[Path]) -> dict[str, Usage]:
    """Return the usage of each repro, by id, in the Python files and notebooks under `root`.

    A name counts for more if the repro's header has it, and for less the more repros of the subject have it.
    """
    modules = {repro.id: subject_modules(repro) for repro in repros}
    if not modules:
        return {}
    wanted = re.compile(rf"\b(?:{'|'.join(map(re.escape, frozenset().union(*modules.values())))})\b", re.IGNORECASE)
    trees = [tree for source in _sources(root, skipped) if wanted.search(source) and (tree := _parsed(source))]
    used = {each: _names_in(trees, each) for each in set(modules.values())}
    concerned = {repro.id: _concerned(repro) for repro in repros if used[modules[repro.id]].reached}
    counts = Counter((repro.subject, name) for repro in repros for name in concerned.get(repro.id, ()))

    def usage(repro: Repro) -> Usage:
        own = used[modules[repro.id]]
        weights = {
            spelt: _HEADER_WEIGHT * in_header + 1 / counts[repro.subject, name]
            for name, in_header in concerned.get(repro.id, {}).items()
            if (spelt := own.reached.get(name) or (own.members.get(name) if in_header else None))
        }
        telling = [name for name, weight in weights.items() if weight > 1 or (weight == 1 and name[0].isupper())]
        return Usage(bool(own.reached), tuple(sorted(telling, key=lambda name: -weights[name])), sum(weights.values()))

    return {repro.id: usage(repro) for repro in repros}


def _concerned(repro: Repro) -> dict[str, bool]:
    """Return the names that a bug concerns, each with whether the header spells it as code."""
    header = repro.header
    words = [part for word in _CODE_WORDS.findall(repro.title) for part in word.split(".")]
    words += [PurePosixPath(each.frame).stem for each in header.symptom if each.frame]
    for test in header.pytest.tests if header.pytest else ():
        words += [PurePosixPath(part).stem.removeprefix("test_") for part in test.partition("[")[0].split("::")]
    tree = _parsed(repro.source)
    script = _names_in([tree] if tree else [], subject_modules(repro))
    # A plain word of the title, such as "flatten", counts only where the user takes that name from the subject.
    plain = map(_key, re.findall(r"\w+", repro.title))
    names = dict.fromkeys([*script.reached, *plain], False) | dict.fromkeys(map(_key, words), True)
    return {name: in_header for name, in_header in names.items() if name not in map(_key, subject_modules(repro))}


def _names_in(trees: Sequence[ast.AST], modules: frozenset[str]) -> _Names:
    """Return the names in those files that import one of the modules."""
    reached, members = list[str](), list[str]()
    for tree in trees:
        nodes, bound = list(ast.walk(tree)), set()
        for node in nodes:
            if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
                for alias in node.names:
                    path = f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".").split(".")
                    if path[0].lower() in modules:
                        reached += path
                        bound.add(alias.asname or alias.name.partition(".")[0])
        for node in nodes if bound else ():
            if isinstance(node, ast.Attribute):
                (reached if _first_name(node) in bound else members).append(node.attr)
            elif isinstance(node, ast.keyword) and node.arg:
                members.append(node.arg)
    return _Names(*({_key(name): name for name in names} for names in (reached, members)))


def _first_name(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _key(name: str) -> str:
    return name.replace("_", "").lower()


def _parsed(source: str) -> ast.AST | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # it may be unfinished, or for another Python
        return None


def _sources(root: Path, skipped: Collection[Path]) -> Iterator[str]:
    """Yield the text of each Python file and notebook. One that cannot be read only ranks nothing."""
    for folder, folders, files in islice(os.walk(root), MAX_FOLDERS):
        if folder != str(root) and ("pyvenv.cfg" in files or "conda-meta" in folders or Path(folder) in skipped):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not _NOT_OWN_CODE.fullmatch(name))
        for path in (Path(folder, name) for name in sorted(files) if name.endswith((".py", ".ipynb"))):
            try:
                text = read_text(path) if path.is_file() else ""
                yield text if path.suffix == ".py" else _code_cells(text)
            except (InputError, msgspec.MsgspecError):
                continue


def _code_cells(notebook: str) -> str:
    cells = msgspec.json.decode(notebook, type=_Notebook).cells
    code = "\n".join("".join(cell.source) for cell in cells if cell.cell_type == "code")
    return re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", code)
