"""What the composite action says of a pull request that changes a lock."""

from collections.abc import Iterator, Sequence

import click

from harness.checking.check import check
from harness.reports import check as check_report
from harness.reports import markdown
from harness.reports import upgrade as upgrade_report
from harness.trials.resources import Resources
from harness.upgrades.upgrade import upgrade


def review(
    resources: Resources,
    old: str,
    new: str,
    argv: Sequence[str],
    python: str | None,
    tools: Sequence[str],
    *,
    extras: Sequence[str] = (),
    groups: Sequence[str] = (),
) -> Iterator[tuple[str, int]]:
    """Parts of a summary, each with an exit status. Unlike a search, a review is glad to find no culprit."""
    known = check(resources.project, old, new, python=python, extras=extras, groups=groups)
    yield _part("Known bugs", check_report.as_text(known)), known.exit_status
    if not argv:
        return
    found = upgrade(resources, old, new, argv, python=python, with_=tools, extras=extras, groups=groups)
    runs = found.runs.get(found.bad, ())
    if runs and not any(run.failures for run in runs):
        yield f"## The command\n\nIt passes with both {markdown.code(old)} and {markdown.code(new)}.\n", 0
    else:
        unchanged = bool(found.python) and found.good == found.bad
        yield _part("The command", upgrade_report.as_text(found)), 1 if found.breakages else 0 if unchanged else 3


def _part(heading: str, report: str) -> str:
    return f"## {heading}\n\n{markdown.fence(click.unstyle(report)[:100_000])}\n"
