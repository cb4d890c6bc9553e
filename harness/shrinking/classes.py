"""The edit that takes apart a class of which the script makes one object."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from harness.shrinking.inlining import arguments_by_name, bound_body
from harness.shrinking.names import is_read
from harness.shrinking.recording import Recording
from harness.shrinking.syntax import Edit, altered, ancestry, assign, called_name, mark, parents, rewrite, statements


def dissolved_classes(tree: ast.Module, _: Recording) -> Iterator[Edit]:
    """Turn a plain class's attributes into variables and its methods into functions, all under their own names."""
    above = parents(tree)
    for node in statements(tree):
        if not isinstance(node, ast.ClassDef) or any(ast.unparse(each) != "object" for each in node.bases):
            continue
        calls = [each for each in ast.walk(tree) if isinstance(each, ast.Call) and called_name(each) == node.name]
        methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
        init = methods.pop("__init__", None)
        if len(calls) != 1 or any(name.startswith("__") or not each.args.args for name, each in methods.items()):
            continue
        made = _construction(node, init, calls[0])
        aliases = _names_of(calls[0], tree, above)
        inside = {each for part in (node, *made) for each in ast.walk(part)}
        changes: dict[ast.AST, ast.AST | Sequence[ast.AST]] = {
            each: ast.Name(each.attr, each.ctx)
            for each in (*ast.walk(tree), *inside)
            if isinstance(each, ast.Attribute)
            if _last_name(each.value) in aliases or (each in inside and _last_name(each.value) == "self")
        }
        for name, method in methods.items():
            if any(ast.unparse(each) == "property" for each in method.decorator_list):
                reads = [old for old in changes if _last_name(old) == name]
                changes.update(dict.fromkeys(reads, ast.Call(ast.Name(name, ast.Load()), [], [])))
        statement = ancestry(calls[0], above)[-1]
        changes[node] = [_as_function(each, changes) for each in methods.values()]
        changes[statement], changes[calls[0]] = [*made, statement], ast.Constant(None)
        yield Edit(("dissolve", mark(node)), changes)


def _construction(node: ast.ClassDef, init: ast.FunctionDef | None, call: ast.Call) -> list[ast.stmt]:
    """Return the statements that give the object its attributes, by `__init__` or as a dataclass does."""
    fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
    given = {ast.unparse(field.target): each for field, each in zip(fields, call.args, strict=False)}
    given = {} if init else given | {each.arg or "": each.value for each in call.keywords}
    block: list[ast.stmt] = [each for each in node.body if isinstance(each, ast.Assign)]
    for field in fields:
        value = given.get(ast.unparse(field.target), field.value)
        if isinstance(value, ast.Call) and called_name(value) == "field":
            options = {each.arg: each.value for each in value.keywords}
            factory = options.get("default_factory")
            value = ast.Call(factory, [], []) if factory else options.get("default")
        if value:
            block.append(assign(field.target, value))
    return [*block, *(bound_body(init, call, [ast.Name("self", ast.Load())]) if init else ())]


def _names_of(call: ast.Call, tree: ast.Module, above: Mapping[ast.AST, ast.AST]) -> set[str]:
    """Return the variables, attributes and parameters to which the new object is passed on, going by names alone."""
    flows: list[tuple[ast.expr, str]] = []
    functions = {
        getattr(above[each], "name", "") if each.name == "__init__" else each.name: each
        for each in statements(tree)
        if isinstance(each, ast.FunctionDef)
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            flows += [(node.value, _last_name(each)) for each in node.targets]
        elif isinstance(node, ast.Call) and (function := functions.get(called_name(node))):
            receiver: list[ast.expr] = [ast.Constant(None)] if isinstance(above[function], ast.ClassDef) else []
            flows += [(value, name) for name, value in arguments_by_name(function, node, receiver).items()]
    names: set[str] = set()
    while new := {name for value, name in flows if value is call or _last_name(value) in names} - names - {""}:
        names |= new
    return names


def _as_function(method: ast.FunctionDef, changed: Mapping[ast.AST, object]) -> ast.stmt:
    stored = sorted({_last_name(each) for each in ast.walk(method) if each in changed and not is_read(each)})
    body = [ast.Global(stored), *method.body] if stored else method.body
    static = any(ast.unparse(each) == "staticmethod" for each in method.decorator_list)
    arguments = method.args if static else rewrite(method.args, {method.args.args[0]: []})
    return altered(method, args=arguments, body=body, decorator_list=[])


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
