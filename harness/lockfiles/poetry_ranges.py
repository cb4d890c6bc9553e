"""Translates Poetry's version constraints, such as `^1.2`, `~3.10` and `>=2.7 <2.8 || >=3.5`, into PEP 440 ranges."""

import re
from functools import lru_cache

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from harness.environments.metadata import lenient_range

_CLAUSE = re.compile(r"(\^|~=|~|===|[<>=!]=|[<>=])?\s*+v?(\d[\w.+!*-]*+)")


@lru_cache(maxsize=4096)
def poetry_ranges(constraint: str) -> tuple[SpecifierSet, ...]:
    """Return a range for each of the constraint's alternatives."""
    return tuple(
        lenient_range(",".join(_clause(operator, version) for operator, version in _CLAUSE.findall(alternative)))
        for alternative in re.split(r"\|\|?", constraint)
    )


def allows(constraint: str, version: str) -> bool:
    return any(each.contains(version, prereleases=True) for each in poetry_ranges(constraint))


def python_constraint(constraint: str) -> str:
    """Rewrite a constraint on Python so that a bare `3.10` allows its patch releases, as Poetry's markers do."""
    return re.sub(r"(^|[|=]\s?)(?<![<>!~]=)(?<![<>!~]=\s)(\d+\.\d+)(?=\s*+(?:$|[|,]))", r"\1\2.*", constraint.strip())


def _clause(operator: str, version: str) -> str:
    if operator not in ("^", "~"):
        return f"{'==' if operator in ('', '=') else operator}{version}"
    lowest = version.removesuffix(".*")
    parts = Version(lowest).release
    # `^` holds the first part that is not 0, and `~` the first two.
    held = (
        next((n for n, part in enumerate(parts) if part), len(parts) - 1) if operator == "^" else min(len(parts) - 1, 1)
    )
    return f">={lowest},<{'.'.join(map(str, (*parts[:held], parts[held] + 1)))}"
