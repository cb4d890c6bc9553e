"""Rewrites a test file so that an import which an old release lacks fails only the tests that use it."""

import ast
import copy
import re
import sys
import warnings


def guard_imports(source: str) -> str:
    """Return the source, with the same line numbers, in which a top-level import that fails leaves its name unbound.

    An import whose name the file never uses is there for its side effect, and stays as it is. So do all imports of
    a file that expects any exception at all, since a test there would pass by its NameError.
    """
    try:
        with warnings.catch_warnings(action="ignore"):  # old escapes in strings
            tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return source
    if re.search(r"[rR]aises\w*\(\s*(Base)?Exception\b", source):
        return source
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    lines = re.split(r"\r\n|\r|\n", source)
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom) and not _is_standard(node):
            start, end = node.lineno - 1, node.end_lineno or node.lineno
            if not any(";" in line.partition("#")[0] for line in lines[start:end]):
                guarded = "; ".join(_one_import(node, alias, used) for alias in node.names)
                lines[start:end] = [guarded] + [""] * (end - start - 1)
    return "\n".join(lines)


def _is_standard(node: ast.Import | ast.ImportFrom) -> bool:
    modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
    return all(module.partition(".")[0] in {*sys.stdlib_module_names, "pytest"} for module in modules)


def _one_import(node: ast.Import | ast.ImportFrom, alias: ast.alias, used: set[str]) -> str:
    single = copy.copy(node)
    single.names = [alias]
    statement = ast.unparse(single)
    if (alias.asname or alias.name) not in used:  # also `import *`, and `import a.b`, whose name is not its own
        return statement
    guarded = f"try: {statement}\nexcept Exception: pass"
    return f"exec({guarded!r})"
