"""Compares two versions of Python files by their syntax trees, so that a change of layout or prose is no change."""

import ast
import warnings
from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from msgspec import Struct

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)

# "extended" keeps every assertion of the old test, and "rewritten" does not.
TestChange = Literal["new", "extended", "rewritten"]


class ChangedTest(Struct, frozen=True):
    """A test function that a commit added, or changed through its body, its parameters or what it uses."""

    id: str  # pytest's node id, without parameters
    change: TestChange
    names: frozenset[str]  # the variables, attributes and keywords in its own body


class _Behaviour(ast.NodeTransformer):
    """Removes docstrings and annotations."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return ast.Assign([node.target], self.visit(node.value)) if node.value else None


def parse(source: bytes) -> ast.Module:
    """Return a file's tree without docstrings and annotations. It is empty if the file is not valid Python."""
    try:
        with warnings.catch_warnings(action="ignore"):  # old escapes in strings
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])
    _Behaviour().visit(tree)
    return tree


def changed_tests(
    path: str, tree: ast.Module, earlier: Collection[ast.Module], changed_elsewhere: Collection[str] = ()
) -> Iterator[ChangedTest]:
    """Yield the tests of a file that differ from all tests in the `earlier` files, whatever their names and places.

    `changed_elsewhere` names the fixtures, helpers and data files that changed outside this file.
    """
    old = {name: (test, used) for module in earlier for name, test, used in _tests(module)}
    known = {_fingerprint(test, used) for module in earlier for _, test, used in _tests(module)}
    for name, test, used in _tests(tree):
        if _fingerprint(test, used) in known and _mentioned([test, *used]).isdisjoint(changed_elsewhere):
            continue
        change: TestChange = "new"
        if name in old:
            change = "extended" if _assertions(old[name][0]) <= _assertions(test) else "rewritten"
        body = [node for statement in test.body for node in ast.walk(statement)]
        names = {node.attr for node in body if isinstance(node, ast.Attribute)}
        names |= {node.id for node in body if isinstance(node, ast.Name)}
        names |= {node.arg for node in body if isinstance(node, ast.keyword) and node.arg}
        yield ChangedTest(f"{path}::{name}", change, frozenset(names))


def changed_definitions(old: ast.Module, new: ast.Module) -> set[str]:
    """Return the top-level names whose statements differ, or that use a name whose statements do."""
    before, after = _definitions(old), _definitions(new)
    return {name for name in after if _dumps(_used_by({name}, after)) != _dumps(_used_by({name}, before))}


def public_names(tree: ast.Module) -> set[str]:
    """Return a module's public functions, classes, methods and parameters, as in `Box.sample.mask`."""

    def inside(body: list[ast.stmt], prefix: str) -> Iterator[str]:
        for node in body:
            if isinstance(node, _DEFINITIONS) and (not node.name.startswith("_") or node.name == "__init__"):
                yield prefix + node.name
                if isinstance(node, ast.ClassDef):
                    yield from inside(node.body, f"{prefix}{node.name}.")
                else:
                    parameters = (*node.args.args, *node.args.kwonlyargs)
                    yield from (f"{prefix}{node.name}.{each.arg}" for each in parameters)

    return set(inside(tree.body, ""))


def top_level_imports(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Yield the imports that always run, each as its number of leading dots and its dotted name."""
    for node in tree.body:
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, ".".join(filter(None, (node.module, alias.name)))) for alias in node.names)


def _tests(tree: ast.Module) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef, list[ast.AST]]]:
    """Yield each test's name in the file, its function, and the other statements of the file that it depends on."""
    definitions = _definitions(tree)

    def inside(
        body: list[ast.stmt], prefix: str, around: list[ast.AST]
    ) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef, list[ast.AST]]]:
        for node in body:
            if _is_test(node) and isinstance(node, _FUNCTIONS):
                yield prefix + node.name, node, around + _used_by(_mentioned([node, *around]), definitions)
            elif isinstance(node, ast.ClassDef) and (node.name.startswith("Test") or node.bases):
                shared = [*node.decorator_list, *(each for each in node.body if not _is_test(each))]
                yield from inside(node.body, f"{prefix}{node.name}::", around + shared)

    return inside(tree.body, "", [])


def _is_test(node: ast.AST) -> bool:
    if not isinstance(node, _FUNCTIONS) or not node.name.startswith("test"):
        return False
    return not any("fixture" in ast.unparse(each).partition("(")[0] for each in node.decorator_list)


def _definitions(tree: ast.Module) -> dict[str, list[ast.AST]]:
    """Return the top-level statements that give each name its value, tests and imports aside."""
    found: dict[str, list[ast.AST]] = {}
    for node in tree.body:
        if isinstance(node, _DEFINITIONS):
            names = [] if _is_test(node) else [node.name]
        else:
            names = [
                each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
            ]
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):  # such as `CASES.append(...)`
                names = [name] if name in found else []
        for name in names:
            found.setdefault(name, []).append(node)
    return found


def _used_by(names: set[str], definitions: dict[str, list[ast.AST]]) -> list[ast.AST]:
    """Return the statements that define these names, and those that they use in turn."""
    reached = sorted(names & definitions.keys())
    for name in reached:
        reached += sorted((_mentioned(definitions[name]) & definitions.keys()).difference(reached))
    return [node for name in reached for node in definitions[name]]


def _mentioned(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the names in these nodes. A parameter may name a fixture, and a string a fixture or a data file."""
    found = set()
    for node in (each for top in nodes for each in ast.walk(top)):
        match node:
            case ast.Name(name) | ast.arg(name) | ast.Attribute(attr=name):
                found.add(name)
            case ast.Constant(str(text)):
                found.add(text.rpartition("/")[2])
    return found


def _fingerprint(test: ast.FunctionDef | ast.AsyncFunctionDef, used: list[ast.AST]) -> tuple[object, ...]:
    return *map(ast.dump, (*test.decorator_list, test.args, *test.body)), _dumps(used)


def _dumps(nodes: Iterable[ast.AST]) -> frozenset[str]:
    return frozenset(map(ast.dump, nodes))


def _assertions(test: ast.AST) -> set[str]:
    """Return what a test expects: its asserted conditions, and its calls such as `raises` or `assertEqual`."""
    found = set()
    for node in ast.walk(test):
        match node:
            case ast.Assert(condition):
                found.add(ast.dump(condition))
            case ast.Call(ast.Attribute(attr=name) | ast.Name(name)) if name.startswith(("assert", "raises", "warns")):
                found.add(ast.dump(node))
    return found
