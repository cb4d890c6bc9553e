"""One job of a night. It leaves the ledger alone, and writes down every result, errors included."""

import threading
from pathlib import Path

import msgspec

from harness.errors import HarnessError, InputError
from harness.ledger.store import Ledger
from harness.nightly.night import load_night, shard_path
from harness.planning.plan import Planned
from harness.planning.shard import longest_first
from harness.runs.driver import Answer, Driver
from harness.runs.record import record_failure


def run_shard(driver: Driver, folder: Path, number: int) -> list[Answer]:
    """Run a shard's cells, and write each result as it comes, so that a job that is killed keeps what it finished."""
    jobs = load_night(folder).jobs
    if not 1 <= number <= len(jobs):
        raise InputError(f"{folder}: there is no shard {number}; the plan has {len(jobs)}")
    cells = [task.cell for task in jobs[number - 1].tasks]
    repros = {each.id: each for each in driver.project.repros(sorted({cell.series.repro for cell in cells}))}
    planned = longest_first(
        [Planned(repros[cell.series.repro], cell) for cell in cells], driver.ledger.recorded(repros)
    )
    writing = threading.Lock()

    with driver.resources.cache.scratch() as scratch, shard_path(folder, number).open("wb") as file:
        driver.ledger = Ledger(scratch, driver.project.results_dir, driver.resources.cache)

        def run(each: Planned) -> Answer:
            try:
                answer = driver.answer(each.repro, each.cell, fresh=True)
            except InputError as error:  # such as an old release that has left the index
                answer = Answer(each.repro, record_failure(each.repro, each.cell, HarnessError(str(error)), {}))
            with writing:
                file.write(msgspec.json.encode(answer.result) + b"\n")
                file.flush()
            return answer

        if driver.progress:
            driver.progress.expect(len(planned))
        return driver.resources.map(run, planned)
