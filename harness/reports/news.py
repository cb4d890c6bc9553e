"""What the ledger says now that it did not say before."""

import io
from collections.abc import Iterable, Iterator

import msgspec

from harness.git import commit_of, git
from harness.ledger.result import Result
from harness.ledger.store import Ledger, parse_lines
from harness.ledger.timeline import current, timelines
from harness.reports.sentence import change_words, listed, series_name
from harness.runs.summary import Summary
from harness.spec.project import Project
from harness.spec.repro import Repro


class News(msgspec.Struct, frozen=True):
    """What is new about one repro."""

    summary: Summary  # with the new answers, changes and surprises alone
    lines: tuple[str, ...]  # the same in words, the weightiest first


def news(summary: Summary, earlier: Iterable[Result]) -> News:
    """Return what the summary says that the earlier results did not. A new lock alone is not news."""
    before = {(each.cell, each.via): each for each in current(summary.repro, earlier)}
    old_changes = {
        (line.via, each.series, each.kind, each.before, each.after)
        for line in timelines(before.values())
        for each in line.changes
    }

    def is_new(result: Result) -> bool:
        return differs(before.get((result.cell, result.via)), result)

    surprises = tuple(each for each in summary.surprises if is_new(each.result))
    surprising = {(each.result.cell, each.result.via) for each in surprises}
    subject, narrowed = summary.repro.subject, []
    weighed: list[tuple[int, str]] = []
    for line in summary.timelines:
        where = series_name(line, summary.timelines)
        changes = tuple(
            each
            for each in line.changes
            if (line.via, each.series, each.kind, each.before, each.after) not in old_changes
        )
        narrowed.append(msgspec.structs.replace(line, changes=changes))
        weighed += [(0, f"{change_words(each, subject)} ({where})") for each in changes]
        alike: dict[tuple[int, str], list[str]] = {}
        for result in filter(is_new, line.results):
            was, surprise = before.get((result.cell, result.via)), (result.cell, result.via) in surprising
            past = (
                "" if not was else ", with another symptom" if was.outcome is result.outcome else f", was {was.outcome}"
            )
            words = f"{result.outcome}{past}{': a surprise' if surprise else ''}"
            alike.setdefault((1 if surprise else 2 if was else 3, words), []).append(result.cell.release)
        weighed += [(weight, f"{subject} {listed(own)} ({where}): {words}") for (weight, words), own in alike.items()]
    answers = tuple(each for each in summary.answers if is_new(each.result))
    return News(
        msgspec.structs.replace(summary, answers=answers, timelines=tuple(narrowed), surprises=surprises),
        tuple(text for _, text in sorted(weighed, key=lambda pair: pair[0])),
    )


def differs(known: Result | None, result: Result) -> bool:
    """Say whether a result is its cell's first, or has another outcome or symptom than the known one."""
    return not known or (known.outcome, known.symptom) != (result.outcome, result.symptom)


class Revision:
    """The project's ledger as it was committed."""

    def __init__(self, project: Project, name: str) -> None:
        self._project, folder = project, project.results_dir.resolve()
        self._cwd = next(each for each in (folder, *folder.parents) if each.is_dir())
        self._prefix = folder.relative_to(self._cwd)
        self._commit = commit_of(name, self._cwd)

    def results(self, repro: Repro) -> Iterator[Result]:
        if self._project.bundled_results:
            yield from Ledger(self._project.bundled_results).read(repro.id, tails=False)
        path = f"./{(self._prefix / f'{repro.id}.jsonl').as_posix()}"
        if git(self._cwd, "--literal-pathspecs", "ls-tree", self._commit, "--", path):
            name = f"{self._commit}:{path}"
            for _, result in parse_lines(io.BytesIO(git(self._cwd, "cat-file", "blob", name)), name):
                yield msgspec.structs.replace(result, tail="", lock="")
