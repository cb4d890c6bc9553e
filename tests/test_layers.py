"""Imports go one way: down the table of docs/architecture.md."""

import ast
import re

from tests.support.project import ROOT

SOURCE = ROOT / "harness"


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{each.name}" for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


def test_no_package_imports_one_beside_or_above_it():
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs" / "architecture.md").read_text("utf-8"), re.MULTILINE)
    depth = {name: at for at, row in enumerate(rows) for name in re.findall(r"`(\w+)`", row)}
    parts = {path: path.relative_to(SOURCE).parts[0].removesuffix(".py") for path in SOURCE.rglob("*.py")}
    assert set(parts.values()) - {"__init__", "__main__"} == depth.keys()
    wrong = {
        (own, other)
        for path, own in parts.items()
        for other in re.findall(r"^harness\.(\w+)", "\n".join(imported(path)), re.MULTILINE)
        if own in depth and other in depth and other != own and depth[other] <= depth[own]
    }
    assert not wrong
