"""Which of a repro's dependencies its script no longer imports, and its header without them."""

import ast
import re
import tomllib
from collections.abc import Collection
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.authoring.header import assignment, split_block
from harness.environments.venv import Environment
from harness.shrinking.names import imported
from harness.spec.values import is_path


def top_level_modules(environment: Environment) -> dict[str, set[str]]:
    """Map each installed package to the top-level modules that it holds."""
    return {
        canonicalize_name(each.name): {each.name, *re.findall(r"(?m)^\w+", each.read_text("RECORD") or "")}
        for each in metadata.distributions(path=[str(environment.site_packages)])
    }


def unimported(header: str, tree: ast.Module, subject: str, environment: Environment) -> list[str]:
    """Return the header's dependencies, as it spells them, of which the script imports no module."""
    modules = set(imported(tree).values())
    used = {subject} | {name for name, own in top_level_modules(environment).items() if own & modules}
    declared = _declared(header)
    return [each for each in declared if not is_path(each) and canonicalize_name(Requirement(each).name) not in used]


def without(header: str, dropped: Collection[str]) -> str:
    """Return the header with these dependencies left out, and every other line as it was."""
    lines, declared = header.splitlines(keepends=True), _declared(header)
    start = next((at for at, line in enumerate(lines) if re.match(r"""#\s*["']?dependencies["']?\s*=""", line)), 0)
    for end in range(start + 1, len(lines)) if start else ():
        try:
            tomllib.loads("".join(line[1:] for line in lines[start:end]))
        except tomllib.TOMLDecodeError:
            continue  # the list goes on in the next line
        written = assignment("dependencies", [each for each in declared if each not in dropped])
        return "".join([*lines[:start], *(f"# {line}\n" for line in written), *lines[end:]])
    return header


def _declared(header: str) -> list[str]:
    return list(tomllib.loads(split_block(header)[0]).get("dependencies", ()))
