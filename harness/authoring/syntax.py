"""Inspect and amend Python source without running it."""

import ast
import builtins
import re
import warnings
from collections.abc import Collection, Sequence
from functools import lru_cache

_ALWAYS_DEFINED = {*dir(builtins), "__file__", "__class__"} - {"_"}


@lru_cache(maxsize=256)
def parse(code: str) -> ast.Module | SyntaxError:
    """Return the code's syntax tree, or the reason that it has none. The tree is shared, so do not change it."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError) as error:
            return SyntaxError(str(error))


def statements(code: str) -> list[ast.stmt]:
    """Return the top-level statements, or none if the code is not Python."""
    tree = parse(code)
    return [] if isinstance(tree, SyntaxError) else tree.body


def defined_names(code: str) -> set[str]:
    """Return every name that the code binds, in any scope."""
    names: set[str] = set()
    for node in ast.walk(ast.Module(statements(code), [])):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
            case _ if isinstance(bound := getattr(node, "name", None), str):
                names.add(bound)
    return names


def undefined_names(code: str) -> list[str]:
    """Return the names that the code uses and never binds, in the order of the text."""
    known = defined_names(code) | _ALWAYS_DEFINED
    used = [node for node in ast.walk(ast.Module(statements(code), [])) if isinstance(node, ast.Name)]
    used.sort(key=lambda node: (node.lineno, node.col_offset))
    return list(dict.fromkeys(node.id for node in used if node.id not in known))


def with_first_lines(code: str, lines: Sequence[str]) -> str:
    """Return the code with these lines at its top, below a shebang and any `__future__` imports."""
    if not lines:
        return code
    futures = [each for each in statements(code) if isinstance(each, ast.ImportFrom) and each.module == "__future__"]
    at = (futures[-1].end_lineno or 0) if futures else int(code.startswith("#!"))
    own = code.split("\n")
    gap = [] if re.match(r"(?:import|from) |$", own[at]) else [""]
    return "\n".join([*own[:at], *lines, *gap, *own[at:]])


def with_values_printed(code: str, lines: Collection[int]) -> str:
    """Return the code with the top-level expressions that start on these lines printed, as a prompt shows them."""
    for each in reversed(statements(code)):
        if isinstance(each, ast.Expr) and each.lineno in lines and not _is_print(each.value):
            form = "print(repr(({})))" if isinstance(each.value, ast.Tuple) else "print(repr({}))"
            code = _replaced(code, each, form.format(ast.get_source_segment(code, each)))
    return code


def with_awaits_run(code: str) -> str:
    """Return the code with each `await` outside a function, which only a notebook allows, run on an event loop."""
    outside = [each for each in statements(code) if isinstance(each, ast.Expr | ast.Assign | ast.Assert)]
    awaits = [next((node for node in ast.walk(each) if isinstance(node, ast.Await)), None) for each in outside]
    for node in filter(None, reversed(awaits)):
        code = _replaced(code, node, f"loop.run_until_complete({ast.get_source_segment(code, node.value)})")
    return with_first_lines(code, ["import asyncio", "", "loop = asyncio.new_event_loop()"] if any(awaits) else [])


def with_functions_called(code: str) -> str:
    """Return the code with a call to each test or `main` function that takes no arguments and is never used."""
    body = statements(code)
    used = {node.id for node in ast.walk(ast.Module(body, [])) if isinstance(node, ast.Name)}
    calls = [
        f"{each.name}()" if isinstance(each, ast.FunctionDef) else f"await {each.name}()"
        for each in body
        if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)
        if re.match(r"test|main$|repro", each.name) and each.name not in used and not each.args.args
    ]
    return "\n".join([code, "", *calls, ""]) if calls else code


def _replaced(code: str, node: ast.expr | ast.stmt, text: str) -> str:
    lines = code.encode().split(b"\n")  # columns count bytes
    first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
    lines[first : last + 1] = [lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]]
    return b"\n".join(lines).decode()


def _is_print(expression: ast.expr) -> bool:
    match expression:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name in ("print", "pprint", "echo")
    return False
