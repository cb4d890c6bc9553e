"""Sums up a set of answers: each repro's timelines and surprises, and the exit status."""

from collections.abc import Iterable, Sequence

import msgspec

from harness.ledger.releases import known_releases
from harness.ledger.result import Outcome
from harness.ledger.store import Ledger
from harness.ledger.timeline import Timeline, current, depends_on_lock, expected, timelines
from harness.runs.driver import Answer
from harness.spec.project import Project
from harness.spec.repro import Repro


class Summary(msgspec.Struct, frozen=True):
    repro: Repro
    answers: tuple[Answer, ...]
    timelines: tuple[Timeline, ...]
    surprises: tuple[Answer, ...]
    name: str  # by which a command finds the repro: its id, or its path


def summarise(project: Project, answers: Iterable[Answer], *, strict: bool = False) -> list[Summary]:
    """Summarise each repro's answers. With `strict`, `other` where the bug was expected is a surprise too."""
    by_repro: dict[str, list[Answer]] = {}
    for answer in answers:
        by_repro.setdefault(answer.repro.id, []).append(answer)
    return [_summary(project, own[0].repro, own, strict) for own in by_repro.values()]


def from_ledger(project: Project, repro: Repro, *, tails: bool = True) -> Summary:
    """Summarise a repro's stored results, without the index and without running anything."""
    stored = Ledger(project.results_dir, project.bundled_results).read(repro.id, tails=tails)
    return _summary(project, repro, [Answer(repro, result, stored=True) for result in current(repro, stored)], False)


def exit_status(summaries: Sequence[Summary]) -> int:
    outcomes = {answer.result.outcome for summary in summaries for answer in summary.answers}
    if any(summary.surprises for summary in summaries):
        return 1
    unshown = any(
        answer.expected and answer.result.outcome is Outcome.UNINSTALLABLE
        for each in summaries
        for answer in each.answers
    )
    return 3 if unshown or Outcome.ERROR in outcomes or not any(outcome.decided for outcome in outcomes) else 0


def _summary(project: Project, repro: Repro, answers: Sequence[Answer], strict: bool) -> Summary:
    by_lock = depends_on_lock(repro)
    known: dict[tuple[str, str, str, str], Outcome | None] = {}  # a large ledger has few distinct cases

    def surprising(answer: Answer) -> bool:
        result, outcome = answer.result, answer.result.outcome
        if answer.expected:
            return bool(result.python) and outcome is not answer.expected
        case = result.cell.release, result.python, result.cell.series.platform, result.lock if by_lock else ""
        if case not in known:
            known[case] = expected(repro, result, project.matrix.labels(case[2]))
        if known[case] in (None, outcome):
            return False
        return outcome.decided or (strict and outcome is Outcome.OTHER and known[case] is Outcome.REPRODUCED)

    published = known_releases(repro.subject, project.results_dir, project.bundled_results)
    found = timelines((answer.result for answer in answers), published)
    return Summary(repro, tuple(answers), tuple(found), tuple(filter(surprising, answers)), project.name_of(repro))
