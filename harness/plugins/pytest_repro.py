"""The hooks that every pytest run loads. They import the harness only for a repro that was asked for.

The wheel installs this file as the top-level module `pytest_repro`, since a test suite may have its own `harness`.
"""

from __future__ import annotations

import re
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("repro-harness")
    group.addoption(
        "--repro-matrix", action="store_true", help="Make a test of each cell, in its own environment, not in this one."
    )
    group.addoption(
        "--repro-suite", metavar="NAME", help="As --repro-matrix, with the cells of a suite of matrix.yaml."
    )


@pytest.hookimpl(hookwrapper=True)  # the older kind of wrapper, so that it loads under pytest 7 too
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, None]:
    """Collect a repro in place of the other collectors, which would import the script and so run it here."""
    outcome = yield
    if file_path.suffix == ".py" and (named := _named(file_path, parent.session)) and _has_header(file_path):
        from harness.plugins.pytest_items import collector_for

        if collector := collector_for(file_path, named, parent):
            outcome.force_result([collector])


def _named(path: Path, session: pytest.Session) -> Path | None:
    """Return the argument or the entry of `testpaths` that brought this file in. A bare `pytest` names nothing."""
    found = next((each for each in (path, *path.parents) if session.isinitpath(each)), None)
    bare = session.config.args_source.name in ("INVOCATION_DIR", "INCOVATION_DIR")  # as pytest 7 spells it
    return None if bare and found == session.config.rootpath else found


def _has_header(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.search(rb"(?m)^#\s*\[+tool\.repro", file.read(16_384).replace(b"\0", b"")))  # UTF-16 too
