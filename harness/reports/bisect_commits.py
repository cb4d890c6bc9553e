"""Puts a bisection between two commits into words and JSON."""

from collections.abc import Iterator

import click
import msgspec

from harness.bisecting.commit_range import CommitBisection
from harness.errors import printable
from harness.ledger.timeline import Change
from harness.reports import json
from harness.reports.terminal import coloured

_COMMITS_SHOWN = 10


def as_text(found: CommitBisection) -> str:
    lines = [click.style(printable(f"{found.repro.id}: {_headline(found)}"), bold=True), ""]
    width = max(len(answer.result.outcome) for answer in found.answers.values())
    lines.append(click.style(printable(f"  commit      date        {found.series.platform}"), dim=True))
    for commit, answer in found.answers.items():
        outcome = coloured(answer.result.outcome, width if answer.result.detail else 0)
        lines.append(f"  {commit.id[:10]}  {commit.date}  {outcome}  {printable(answer.result.detail)}".rstrip())
    tested = f"  tested {len(found.answers)} of {found.size + 1} commits, with dependencies as of {found.series.as_of}"
    notes = [printable(f"  {each}") for each in _notes(found)]
    return "\n".join([*lines, click.style(tested, dim=True), *([""] if notes else []), *notes])


def as_json(found: CommitBisection) -> str:
    cells = [json.cell_fields(answer) | {"varied": commit.id} for commit, answer in found.answers.items()]
    changes = []
    if found.kind:
        newest, *undecided = (each.id for each in found.commits)
        before, after = (newest, found.before) if found.reverse else (found.before, newest)
        fields = json.change_fields(Change(found.series, found.kind, before, after, tuple(reversed(undecided))))
        changes.append(
            fields
            | {"cause": [found.repro.subject], "culprits": [], "crossings": 0, "confidence": found.confidence}
            | {"commits": msgspec.to_builtins(found.commits), "commits_problem": None, "release_commits": []}
            | {"commits_over": found.over, "commits_reversed": found.reverse}
        )
    return json.dumps(vary="commit", cells=cells, changes=changes, elsewhere=[], problem=found.problem or None)


def _headline(found: CommitBisection) -> str:
    subject, (old, new) = found.repro.subject, found.ends
    if not found.commits:
        return f"no commit was found in {old.id[:10]}..{new.id[:10]}: {found.problem}"
    which = f"commit {found.commits[0].id[:10]}" if len(found.commits) == 1 else f"one of {len(found.commits)} commits"
    return f"{found.kind} in {subject} {'for lack of' if found.reverse else 'by'} {which}"


def _notes(found: CommitBisection) -> Iterator[str]:
    yield from (f"{each.id[:10]}  {each.date}  {each.subject}" for each in found.commits[:_COMMITS_SHOWN])
    if len(found.commits) > 1:
        yield "All but the newest of these were neither reproduced nor clean, so they cannot be told apart."
    if found.reverse:
        yield f"That is on the branch of {found.ends[0].id[:10]} alone."
    if found.confidence is not None:
        yield f"The bug is flaky, and this has {min(found.confidence, 0.999):.1%} confidence."
    if found.over:
        yield f"Each commit's Python files ran over the wheel of {found.over}; nothing was compiled."
