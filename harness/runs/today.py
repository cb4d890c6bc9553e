"""Tries today's dependencies where the reported release is clean with those of its own time."""

from msgspec import Struct
from msgspec.structs import replace
from packaging.version import Version

from harness.ledger.result import Outcome
from harness.runs.driver import Answer, Driver


class Today(Struct, frozen=True):
    dated: Answer  # the clean one
    answer: Answer


def try_today(driver: Driver, dated: Answer) -> Today | None:
    """Run the cell as of today, if it is the reported release, dated and clean. Nothing is stored.

    A report often comes long after its release, from an environment in which a newer dependency broke it.
    """
    repro, cell = dated.repro, dated.result.cell
    is_reported = cell.is_published and Version(cell.release) == Version(repro.header.reported or "0!0.dev0")
    if not is_reported or cell.series.as_of != "release" or dated.result.outcome is not Outcome.CLEAN:
        return None
    series = replace(cell.series, as_of="today")
    answer = driver.answer(repro, series.at(cell.release), store=False)
    python = dated.result.python.rpartition(".")[0]
    if not answer.result.outcome.decided and not series.python and not answer.result.python.startswith(f"{python}."):
        answer = driver.answer(repro, replace(series, python=python).at(cell.release), store=False)
    return Today(dated, answer)
