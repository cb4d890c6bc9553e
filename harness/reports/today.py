"""Says what today's dependencies showed, where the reported release was clean with its own."""

import shlex
from collections.abc import Iterator

from harness.ledger.result import Outcome
from harness.reports import json
from harness.reports.sentence import listed
from harness.runs.today import Today


def today_fields(today: Today | None) -> dict[str, object] | None:
    return json.cell_fields(today.answer) if today else None


def today_lines(today: Today | None, name: str) -> Iterator[str]:
    """Yield the lines that go below the answer. `name` is what the user types for the repro."""
    if not today:
        return
    dated, result = today.dated.result, today.answer.result
    subject = f"{today.answer.repro.subject} {result.cell.release}"
    if result.outcome is Outcome.CLEAN:
        yield f"With today's dependencies, {subject} is clean too"
        return
    yield f"With today's dependencies, {subject} is {result.outcome}: {result.detail}"
    if result.outcome is Outcome.REPRODUCED:
        moved = [f"{each} {now}" for each, now in result.versions.items() if dated.versions.get(each) != now]
        moved += [f"Python {result.python}"] if result.python != dated.python else []
        yield f"  newer there:  {listed(moved)}"
        yield f"  rerun:        {result.cell.command(name)}"
        yield f"  find the day: {shlex.join(['repro', 'bisect', name, '--vary', 'date'])}"
