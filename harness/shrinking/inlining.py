"""Edits that move code to where it is used, so that its function or variable can go. None invents a name."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from harness.shrinking.names import bound_by, is_read, variables
from harness.shrinking.recording import Recording
from harness.shrinking.syntax import (
    Definition,
    Edit,
    altered,
    ancestry,
    assign,
    called_name,
    is_docstring,
    is_literal,
    mark,
    own_nodes,
    parents,
    rewrite,
    statements,
)

_READABLE = 88  # characters of a statement into which a variable may still be folded
_Above = Mapping[ast.AST, ast.AST]


def inlined_calls(tree: ast.Module, _: Recording) -> Iterator[Edit]:
    """Replace the calls of a function or method by its body, unless that makes the script longer."""
    above = parents(tree)
    for function in statements(tree):
        if not isinstance(function, ast.FunctionDef) or function.name.startswith("__"):
            continue
        if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(function)):
            continue
        is_method = isinstance(above[function], ast.ClassDef)
        calls = [
            each
            for each in ast.walk(tree)
            if isinstance(each, ast.Call) and called_name(each) == function.name
            if isinstance(each.func, ast.Attribute) == is_method
        ]
        inner = set(ast.walk(function))
        size = sum(not isinstance(each, ast.Return | ast.Global) for each in statements(function))
        if calls and not inner.intersection(calls) and (len(calls) - 1) * size <= 2:
            parts = [_inlined(function, call, above, _receiver(function, call)) for call in calls]
            if all(parts):
                changes = {old: new for part in parts for old, new in part.items()}
                yield Edit(("inline", mark(function)), changes | {function: []})


def unused_parameters(tree: ast.Module, _: Recording) -> Iterator[Edit]:
    """Remove a parameter that its function does not read, together with the arguments for it."""
    above = parents(tree)
    for (function, name), uses in variables(tree).items():
        if not isinstance(function, ast.FunctionDef) or len(uses) > 1 or uses[0] not in function.args.args:
            continue
        owner, names = above[function], [each.arg for each in function.args.args]
        position = names.index(name) - isinstance(owner, ast.ClassDef)
        callee = owner.name if isinstance(owner, ast.ClassDef) and function.name == "__init__" else function.name
        calls = [each for each in ast.walk(tree) if isinstance(each, ast.Call) and called_name(each) == callee]
        if calls and position >= 0:
            default = _defaults(function).get(name)
            gone: list[ast.AST] = [uses[0], *filter(None, [default])]
            for call in calls:
                gone += [*call.args[position : position + 1], *(each for each in call.keywords if each.arg == name)]
            yield Edit(("parameter", mark(uses[0])), {each: [] for each in gone})


def split_assignments(tree: ast.Module, _: Recording) -> Iterator[Edit]:
    """Turn `a, b = x, y` into two statements, so that each can go by itself."""
    for node in statements(tree):
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                yield Edit(("split", mark(node)), {node: list(map(assign, targets, values))})


def merged_displays(tree: ast.Module, _: Recording) -> Iterator[Edit]:
    """Move an item that is added to a list or a dict right after it is written out into the display itself."""
    for holder in (tree, *statements(tree)):
        for first, second in pairwise(ast.iter_child_nodes(holder)):
            match first, second:
                case (
                    ast.Assign([ast.Name(name)], ast.List(items) as display),
                    ast.Expr(ast.Call(ast.Attribute(ast.Name(same), "append"), [item])),
                ) if name == same:
                    yield Edit(("merge", mark(second)), {display: altered(display, elts=[*items, item]), second: []})
                case (
                    ast.Assign([ast.Name(name)], ast.Dict(keys, items) as table),
                    ast.Assign([ast.Subscript(ast.Name(same), key)], item),
                ) if name == same:
                    longer = altered(table, keys=[*keys, key], values=[*items, item])
                    yield Edit(("merge", mark(second)), {table: longer, second: []})


def folded_variables(tree: ast.Module, _: Recording) -> Iterator[Edit]:
    """Replace a variable by its value where it is another name, or is read once and the line stays short."""
    above = parents(tree)
    for (scope, _name), uses in reversed(variables(tree).items()):
        for at, use in enumerate(uses):
            node = above[use]
            if isinstance(scope, ast.ClassDef) or not isinstance(node, ast.Assign) or node.targets != [use]:
                continue
            end = next((n for n in range(at + 1, len(uses)) if bound_by(uses[n])), len(uses))
            reads, value = uses[at + 1 : end], node.value
            changes: dict[ast.AST, ast.AST | Sequence[ast.AST]] = dict.fromkeys(reads, value)
            if len(reads) == 1 and not isinstance(value, ast.Name):
                reader, block = ancestry(reads[0], above)[-1], list(ast.iter_child_nodes(above[node]))
                follows = reader in block and block.index(reader) == block.index(node) + 1
                line = ast.unparse(rewrite(reader, changes)).strip().partition("\n")[0]
                fits = (follows or is_literal(value)) and len(line) <= _READABLE
                fits = fits and not isinstance(above[reads[0]], ast.Attribute | ast.FormattedValue)
            else:
                fits = bool(reads) and isinstance(value, ast.Name)
            if fits:
                yield Edit(("fold", mark(node)), changes | {node: []})


def _receiver(function: ast.FunctionDef, call: ast.Call) -> list[ast.expr]:
    static = any(ast.unparse(each) == "staticmethod" for each in function.decorator_list)
    return [call.func.value] if isinstance(call.func, ast.Attribute) and not static else []


def _inlined(
    function: ast.FunctionDef, call: ast.Call, above: _Above, receiver: list[ast.expr]
) -> dict[ast.AST, ast.AST | Sequence[ast.AST]]:
    body = bound_body(function, call, receiver)
    if not body:
        return {}
    last, statement = body[-1], ancestry(call, above)[-1]
    result = (last.value if isinstance(last, ast.Return) else None) or ast.Constant(None)
    before = body[:-1] if isinstance(last, ast.Return) else body
    if any(isinstance(each, ast.Return) for each in _outside_definitions(before)):
        return {}
    if isinstance(statement, ast.Expr) and statement.value is call:
        return {statement: [*before, *([] if is_literal(result) else [ast.Expr(result)])]}
    return {call: result, statement: [*before, statement]} if before else {call: result}


def bound_body(function: ast.FunctionDef, call: ast.Call, receiver: list[ast.expr]) -> list[ast.stmt]:
    """Return the function's statements for this call, or nothing if its arguments cannot be matched by sight."""
    given, own = arguments_by_name(function, call, receiver), function.args
    names = {each.arg for each in (*own.posonlyargs, *own.args, *own.kwonlyargs)}
    if own.vararg or own.kwarg or given.keys() != names or any(isinstance(each, ast.Starred) for each in call.args):
        return []
    body = [
        each for each in function.body if not is_docstring(each) and not isinstance(each, ast.Global | ast.Nonlocal)
    ]
    mentions = [each for node in body for each in ast.walk(node) if isinstance(each, ast.Name)]
    assigned = {each.id for each in mentions if not is_read(each)}
    alone = len(body) == 1 and isinstance(body[0], ast.Return)
    bindings: list[ast.stmt] = []
    changes: dict[ast.AST, ast.AST] = {}
    for name, value in given.items():
        reads = [each for each in mentions if each.id == name]
        if isinstance(value, ast.Name) and value.id == name:
            continue
        if name not in assigned and (alone or value in receiver) and (len(reads) < 2 or not _calls_in(value)):
            changes |= dict.fromkeys(reads, value)
        else:
            bindings.append(assign(ast.Name(name, ast.Store()), value))
    return [*bindings, *(rewrite(each, changes) for each in body)] or [ast.Pass()]


def arguments_by_name(function: ast.FunctionDef, call: ast.Call, receiver: list[ast.expr]) -> dict[str, ast.expr]:
    """Map the function's parameters to what this call gives them, or to their defaults."""
    names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    positional = dict(zip(names, [*receiver, *call.args], strict=False))
    return _defaults(function) | positional | {each.arg or "": each.value for each in call.keywords}


def _calls_in(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Call) for each in (node, *own_nodes(node)))


def _defaults(function: ast.FunctionDef) -> dict[str, ast.expr]:
    own = function.args
    pairs = [
        *zip(reversed([*own.posonlyargs, *own.args]), reversed(own.defaults), strict=False),
        *zip(own.kwonlyargs, own.kw_defaults, strict=True),
    ]
    return {parameter.arg: value for parameter, value in pairs if value}


def _outside_definitions(nodes: Sequence[ast.AST]) -> Iterator[ast.AST]:
    for node in nodes:
        if not isinstance(node, Definition):
            yield node
            yield from _outside_definitions(list(ast.iter_child_nodes(node)))
