"""Answer one cell on a worker, with the worker's own cache, index settings and sandbox."""

import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

import msgspec

from harness.errors import HarnessError, InputError, Unavailable
from harness.ledger.result import Result
from harness.planning.plan import Planned
from harness.runs.driver import Driver, Options
from harness.spec.matrix import Matrix
from harness.spec.project import Project


class Order(msgspec.Struct, frozen=True):
    """All that a worker needs in order to answer one cell."""

    sweep: str
    matrix: Matrix
    options: Options
    planned: Planned
    files: dict[str, tuple[bytes, int] | None]  # `Repro.listed`, each with content and mode; None is an empty folder
    recorded: list[Result]  # what the worker may reuse, since only it can tell its lock, Python and platform


class Reply(msgspec.Struct, frozen=True):
    """A worker's result for a cell, or why it has none."""

    result: Result | None = None
    stored: bool = False
    log: bytes | None = None
    unable: str = ""  # why it can take no cell of this repro on this platform
    failure: str = ""
    bad_input: str = ""


class _Sweep:
    """Holds one driver for all of a sweep's cells, so that they share admission, GPUs and index pages."""

    def __init__(self, order: Order, threads: int) -> None:
        self.busy, self.ended, self.stack = 0, False, ExitStack()
        project = Project(results=Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="repro-"))))
        project.matrix = order.matrix
        options = msgspec.structs.replace(order.options, jobs=threads, require_platform=False)
        self.driver = self.stack.enter_context(Driver(project, options))


_sweeps: dict[str, _Sweep] = {}
_guard = threading.Lock()


def answer(order: Order, threads: int) -> Reply:
    with _guard:
        if order.sweep not in _sweeps:
            for name in [name for name, sweep in _sweeps.items() if not sweep.busy]:  # its client may have been killed
                _sweeps.pop(name).stack.close()
            _sweeps[order.sweep] = _Sweep(order, threads)
        sweep = _sweeps[order.sweep]
        sweep.busy += 1
    try:
        return _answer(order, sweep.driver)
    except InputError as error:
        return Reply(bad_input=str(error))
    except (HarnessError, OSError, KeyboardInterrupt) as error:  # Dask ends a worker whose task is interrupted
        return Reply(failure=str(error) or "it was interrupted")
    finally:
        with _guard:
            sweep.busy -= 1
            _close_if_over(order.sweep)


def end(name: str) -> None:
    """End a sweep, and stop the trials that it still has running."""
    with _guard:
        if name in _sweeps:
            _sweeps[name].ended = True
            _sweeps[name].driver.resources.cache.cancel.cancel()
            _close_if_over(name)


def _close_if_over(name: str) -> None:
    if _sweeps[name].ended and not _sweeps[name].busy:
        _sweeps.pop(name).stack.close()


def _answer(order: Order, driver: Driver) -> Reply:
    repro, cell = order.planned.repro, order.planned.cell
    try:
        driver.setups.platform(repro, cell.series.platform)
    except Unavailable as error:
        return Reply(unable=str(error))
    for result in order.recorded:
        driver.ledger.add(result)
    with driver.resources.cache.scratch() as folder:
        listed = {name: folder / name for name in order.files}
        for name, sent in order.files.items():
            (listed[name].parent if sent else listed[name]).mkdir(parents=True, exist_ok=True)
            if sent:
                listed[name].write_bytes(sent[0])
                listed[name].chmod(sent[1])
        found = driver.answer(msgspec.structs.replace(repro, path=folder / f"{repro.id}.py", listed=listed), cell)
    log = found.log.read_bytes() if found.log and found.log.exists() else None
    return Reply(found.result, found.stored, log)
