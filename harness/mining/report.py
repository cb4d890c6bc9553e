"""Puts what `repro mine` found into words, or into JSON."""

from collections.abc import Iterator
from pathlib import Path

from harness.errors import printable
from harness.mining.mine import Bug, Mined
from harness.reports import json


def as_json(mined: Mined) -> str:
    return json.dumps(
        candidates=len(mined.bugs) + len(mined.rejected),
        bugs=[_fields(bug) for bug in mined.bugs],
        rejected=[{"commit": each.commit, "why": each.why} for each in mined.rejected],
    )


def as_text(mined: Mined) -> str:
    return printable("\n".join(_lines(mined)))


def _fields(bug: Bug) -> dict[str, object]:
    assert bug.repro.header.pytest
    timeline = bug.timeline
    return {
        "repro": bug.repro.id,
        "path": _shown(bug.repro.path),
        "commit": bug.commit,
        "tests": bug.repro.header.pytest.tests,
        "before": bug.before,
        "after": bug.after,
        "since_at_least": timeline.since if timeline else bug.before,
        "began_in": timeline.since if timeline and timeline.start_is_known else None,
        "back_in": timeline and timeline.back_in,
    }


def _lines(mined: Mined) -> Iterator[str]:
    total = len(mined.bugs) + len(mined.rejected)
    if not total:
        yield f"{mined.subject}: no commit there changes both source and tests"
        return
    yield f"{mined.subject}: {_counted(len(mined.bugs), 'bug')} among {_counted(total, 'candidate')}"
    for bug in mined.bugs:
        yield ""
        yield f"  {bug.repro.id}: {_history(bug)} by {bug.commit[:10]}"
        yield f"    {bug.repro.title}"
        yield f"    {_shown(bug.repro.path)}"
    if mined.rejected:
        yield ""
        yield "rejected (`--keep COMMIT` overrules the signs of a feature):"
        yield from (f"  {each.commit[:10]}  {each.why}" for each in mined.rejected)


def _history(bug: Bug) -> str:
    timeline, fixed = bug.timeline, f"fixed in {bug.after}"
    if not timeline:
        return f"in {bug.before}, {fixed}"
    start = f"since {timeline.since}" if timeline.start_is_known else f"since at least {timeline.since}"
    return f"{start}, " + (f"BACK in {timeline.back_in} after it was {fixed}" if timeline.back_in else fixed)


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def _shown(path: Path) -> str:
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
