"""Read a selection of releases, in `--releases` or `matrix.yaml`: comma-separated ranges, versions and words."""

from collections.abc import Sequence

from packaging.version import Version

from harness.errors import nearest
from harness.spec import values

WORDS = ("all", "minors", "latest", "pre", "reported")


def selection(text: str) -> str:
    terms = []
    for term in filter(None, map(str.strip, text.split(","))):
        if term.lower() in WORDS:
            terms.append(term.lower())
        elif term[0] in "<>=!~":
            terms.append(values.version_range(term))
        elif term.endswith(".*"):
            terms.append(values.version_range(f"=={term}"))
        elif term.lstrip("vV")[:1].isdigit():
            terms.append(values.version(term))
        else:
            raise ValueError(f'"{term}" is not a version, a range or one of {", ".join(WORDS)}{nearest(term, WORDS)}')
    if not terms:
        raise ValueError('no releases are named; put a range that starts with ">" in quotes')
    return ",".join(terms)


def named(terms: str, reported: str | None) -> list[str]:
    """Return the releases that a selection names one by one."""
    listed = [term for term in terms.split(",") if term[:1].isdigit()]
    return [*listed, reported] if reported and "reported" in terms.split(",") else listed


def select(terms: str, available: Sequence[str], within: str, reported: str | None) -> list[str]:
    """Return the releases that a selection describes rather than names. `available` is in PEP 440 order.

    Its own ranges replace `within`, the range that the repro thinks worth running.
    """
    parts = set(filter(None, terms.split(",")))
    ranges = ",".join(part for part in parts if part[0] in "<>=!~")
    if named(terms, reported) and not ranges and not parts & {"all", "minors", "latest", "pre"}:
        return []
    inside = [release for release in available if values.in_range(release, ranges or within)]
    chosen = [release for release in inside if not Version(release).is_prerelease]
    early = [release for release in inside if Version(release).is_prerelease and ("pre" in parts or not chosen)]
    if parts & {"minors", "latest", "reported"} and "all" not in parts:
        if "minors" in parts:
            chosen = list({Version(release).release[:2]: release for release in chosen}.values())
        elif "latest" in parts or not reported:
            chosen = chosen[-1:]
        else:
            chosen = []
        early = [release for release in early if release == inside[-1]]
    return sorted([*chosen, *early], key=Version)
