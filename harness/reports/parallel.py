"""Shares the repros of a large ledger among processes, since reading and writing up each one is pure computation."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from harness.runs.summary import Summary, from_ledger
from harness.spec.project import Project
from harness.spec.repro import Repro

T = TypeVar("T")

LARGE_LEDGER_BYTES = 8 * 2**20  # below this, starting processes costs more than it saves
_MAX_PROCESSES = 8


def for_each_summary(write_up: Callable[[Summary], T], project: Project, repros: Sequence[Repro]) -> Iterator[T]:
    """Yield in order what `write_up` returns for each repro's summary. It and its result must be picklable."""
    job = partial(_write_up, write_up, project)
    paths = [project.results_dir / f"{repro.id}.jsonl" for repro in repros]
    processes = min(os.cpu_count() or 1, len(repros), _MAX_PROCESSES)
    if processes < 2 or sum(path.stat().st_size for path in paths if path.is_file()) < LARGE_LEDGER_BYTES:
        yield from map(job, repros)
        return
    import multiprocessing

    project.matrix  # noqa: B018  # read once here, and sent along with the project
    with multiprocessing.Pool(processes, _leave_signals_to_parent) as pool:
        yield from pool.imap(job, repros)


def _write_up(write_up: Callable[[Summary], T], project: Project, repro: Repro) -> T:
    return write_up(from_ledger(project, repro))


def _leave_signals_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
