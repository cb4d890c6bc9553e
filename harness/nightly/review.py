"""Write the composite action's summary of a pull request that changes a lock."""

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
    """Yield the sections of a pull request's summary, each with an exit status. Finding no culprit is success here."""
    known = check(resources.project, old, new, python=python, extras=extras, groups=groups)
    yield _part("Known bugs", check_report.as_text(known)), known.exit_status
    if not argv:
        return
    found = upgrade(resources, old, new, argv, python=python, with_=tools, extras=extras, groups=groups)
    if found.passes and not (found.failing_before or found.flaky):
        yield f"## The command\n\nIt passes with both {markdown.code(old)} and {markdown.code(new)}.\n", 0
    else:
        harmless = found.passes or (bool(found.python) and not found.moved)
        yield f"## The command\n\n{upgrade_report.as_markdown(found)}\n", 1 if found.breaks else 0 if harmless else 3


def _part(heading: str, report: str) -> str:
    return f"## {heading}\n\n{markdown.fence(click.unstyle(report)[:100_000])}\n"
