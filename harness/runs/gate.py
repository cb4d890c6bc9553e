"""Sets what is expected of cells whose headers cannot say: by `--expect`, and for a working tree."""

from collections.abc import Sequence

from msgspec.structs import replace

from harness.errors import HarnessError
from harness.ledger.result import Outcome
from harness.ledger.timeline import is_tree
from harness.planning.plan import choose
from harness.runs.driver import Answer, Driver


def with_expectations(driver: Driver, answers: Sequence[Answer], expect: str | None = None) -> list[Answer]:
    """Return the answers with `expected` set: to `expect`, else to clean where a working tree must be."""
    if expect:
        return [replace(each, expected=Outcome(expect)) for each in answers]
    if not any(is_tree(each.result.cell.release) for each in answers):
        return list(answers)
    return driver.resources.map(lambda each: _against_newest_release(driver, each), answers)


def _against_newest_release(driver: Driver, answer: Answer) -> Answer:
    """Expect a working tree to be clean if the newest release is, by the header or else by a run."""
    repro, result, index = answer.repro, answer.result, driver.resources.index
    if not is_tree(result.cell.release) or result.outcome is Outcome.CLEAN or not result.outcome.storable:
        return answer
    releases = choose(repro.subject, ["latest"], index) if index.releases(repro.subject) else []
    if not releases:
        return answer
    newest, series = releases[-1], result.cell.series
    labels = driver.project.matrix.labels(series.platform)
    if result.outcome is Outcome.REPRODUCED and repro.expects(newest, result.python, labels, result.versions) is False:
        return replace(answer, expected=Outcome.CLEAN, because=f"the header says that {newest} does not have the bug")
    # With the tree's own dependencies first, so that the tree is not blamed for what a newer one does.
    for as_of in ("today", "release") if series.as_of == "release" else (series.as_of,):
        found = driver.answer(repro, replace(series, as_of=as_of).at(newest), store=False).result
        if found.outcome is Outcome.ERROR:
            raise HarnessError(
                f"{repro.id} is {result.outcome} on the tree, and {newest} could not be run: {found.detail}"
            )
        if found.outcome is Outcome.CLEAN:
            return replace(answer, expected=Outcome.CLEAN, because=f"the newest release, {newest}, is clean")
        if found.outcome in (Outcome.REPRODUCED, result.outcome):
            break
    return answer
