"""The end of a night: its shards' results go into the ledger, and it is judged."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from pathlib import Path

import msgspec

from harness.ledger.releases import note_releases
from harness.ledger.result import Result, tally
from harness.ledger.store import Ledger, parse_lines
from harness.ledger.timeline import current, is_surprise, release_order
from harness.nightly.night import Job, Night, load_night, shard_path
from harness.reports import markdown
from harness.reports.news import News, differs, news
from harness.reports.sentence import counted, surprise_words
from harness.reports.terminal import rerun
from harness.runs.summary import Summary, from_ledger
from harness.spec.cell import Cell
from harness.spec.project import Project
from harness.spec.repro import Repro

log = logging.getLogger(__name__)
# Today's lock differs almost every night. While the outcome stays the same, one this old is near enough.
_REFRESH = timedelta(days=30)


class NightSummary(msgspec.Struct):
    """What a night found, and whether it is red."""

    outcomes: Counter[str] = msgspec.field(default_factory=Counter)
    recorded: int = 0
    surprises: list[str] = []  # these three in Markdown
    unanswered: list[str] = []
    undecided: list[str] = []  # new cells that say nothing, where no answer was lost
    coverage: tuple[str, ...] = ()
    news: list[News] = []
    without_gpu: int = 0

    @property
    def exit_status(self) -> int:
        return 1 if self.surprises else 3 if self.unanswered else 0

    def as_markdown(self) -> str:
        trouble = [counted(len(self.surprises), "surprise")] if self.surprises else []
        trouble += ["some cells got no answer"] if self.unanswered else []
        ran = f"Ran {counted(self.outcomes.total(), 'cell')}{': ' if self.outcomes else ''}{tally(self.outcomes)}."
        blocks = [
            f"## {', and '.join(trouble).capitalize() or 'No surprises'}",
            f"{ran} The ledger gained {counted(self.recorded, 'result')}.",
        ]
        if self.without_gpu:
            blocks += [f"Left out for want of a GPU runner: {counted(self.without_gpu, 'cell')}."]
        for heading, own in (
            ("Surprises", self.surprises),
            ("No answer", self.unanswered),
            ("What is new", markdown.news_blocks(self.news)),
            ("Undecided on their first run", self.undecided),
            ("What the suite covers", [markdown.fence("\n".join(self.coverage))] if self.coverage else []),
        ):
            blocks += [f"### {heading}", *own] if own else []
        return markdown.fitted(blocks)


def finish(project: Project, folder: Path) -> NightSummary:
    """Add the shards' new results to the ledger, and judge the night."""
    night = load_night(folder)
    report = NightSummary(without_gpu=night.without_gpu, coverage=night.coverage)
    changed = {task.cell for job in night.jobs for task in job.tasks if task.reason == "changed"}
    repros = {repro.id: repro for repro in project.repros(_ids(night))} if night.jobs else {}
    tonight = defaultdict(list)
    for number, job in enumerate(night.jobs, 1):
        delivered = {each.cell: each for each in _delivered(shard_path(folder, number), job, repros)}
        for result in delivered.values():
            tonight[result.cell.series.repro].append(result)
        if lost := [task.cell for task in job.tasks if task.cell not in delivered]:
            whose = ", ".join(map(markdown.code, sorted({cell.series.repro for cell in lost})))
            report.unanswered.append(f"- Shard {number} lost {len(lost)} of its {len(job.tasks)} cells, of {whose}.")
    ledger = Ledger(project.results_dir, project.bundled_results)
    ledger.create()
    for subject in {repro.subject for repro in repros.values()} & night.releases.keys():
        note_releases(subject, ledger.folder, night.releases[subject])
    for id, results in sorted(tonight.items()):
        _add_and_judge(
            project,
            ledger,
            repros[id],
            sorted(results, key=lambda each: release_order(each.cell.release)),
            changed,
            report,
        )
    return report


def is_worth_keeping(known: Result | None, result: Result) -> bool:
    """Say whether a result adds to the ledger. Another patch of Python or another image alone does not."""
    due = known and result.cell.series.as_of == "today" and result.at - known.at >= _REFRESH
    return result.outcome.storable and (differs(known, result) or bool(due))


def lacks_answer(known: Result | None, result: Result, last_decided: Result | None, *, must_decide: bool) -> bool:
    """Say whether a result is an answer lost, rather than a cell that nobody had an answer for.

    It is lost if the cell could not run, if it was decided before, or if a release that came out after its series'
    `last_decided` result is undecided. A series with no decided result counts only if it `must_decide`.
    """
    if result.outcome.decided or not result.outcome.storable:
        return not result.outcome.decided
    if known:
        return known.outcome.decided
    if not last_decided:
        return must_decide
    is_later = release_order(result.cell.release) > release_order(last_decided.cell.release)
    return is_later and (must_decide or not result.cutoff or result.cutoff > last_decided.at)


def _ids(night: Night) -> list[str]:
    return sorted({task.cell.series.repro for job in night.jobs for task in job.tasks})


def _delivered(path: Path, job: Job, repros: dict[str, Repro]) -> Iterator[Result]:
    """Yield a shard's results. It ran strangers' code, so it is believed only about its own cells."""
    own = {task.cell for task in job.tasks}
    for _, result in parse_lines(path.read_bytes().split(b"\n") if path.is_file() else (), str(path)):
        if result.cell in own and result.script == repros[result.cell.series.repro].hash:
            yield result
        else:
            log.warning("%s: ignored a result that is not of this shard's cells and scripts", path)


def _add_and_judge(
    project: Project,
    ledger: Ledger,
    repro: Repro,
    results: Sequence[Result],
    changed: Collection[Cell],
    report: NightSummary,
) -> None:
    earlier = ledger.recorded([repro.id])
    before = {(each.cell, each.via): each for each in current(repro, earlier)}
    for result in results:
        report.outcomes[result.outcome.value] += 1
        report.recorded += is_worth_keeping(before.get((result.cell, result.via)), result) and ledger.add(result)
    summary = from_ledger(project, repro)
    report.news.append(news(summary, earlier))
    last_decided = {
        (line.series, line.via): each for line in summary.timelines for each in line.results if each.outcome.decided
    }
    for result in results:
        known = before.get((result.cell, result.via))
        if is_surprise(repro, result, project.matrix.labels(result.cell.series.platform)):
            report.surprises.append(_item(summary, result, markdown.text(surprise_words(result, repro.subject))))
        elif not result.outcome.decided:
            last, must = last_decided.get((result.cell.series, result.via)), result.cell in changed or not last_decided
            was = f", and was {known.outcome}" if known else ""
            words = markdown.text(f"{repro.subject} {result.cell.release} is {result.outcome}{was}")
            if lacks_answer(known, result, last, must_decide=must):
                report.unanswered.append(_item(summary, result, words))
            elif not known:
                report.undecided.append(_item(summary, result, words))


def _item(summary: Summary, result: Result, words: str) -> str:
    parts = (markdown.code(result.detail), markdown.code(rerun(result, summary.name)))
    return "<br>".join([f"- {markdown.code(summary.repro.id)}: {words}", *filter(None, parts)])
