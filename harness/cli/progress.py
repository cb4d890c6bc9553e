"""Shows progress on stderr: live on a terminal, a plain line for each cell elsewhere."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from harness.errors import printable
from harness.runs.driver import Answer, Progress
from harness.runs.record import public_cell
from harness.spec.cell import Cell
from harness.spec.repro import Repro

if TYPE_CHECKING:
    import rich.progress


@contextmanager
def show_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    live = _Live()
    try:
        yield live
    finally:
        live.display.stop()


def _label(repro: Repro, cell: Cell) -> str:
    series = public_cell(cell).series
    python = f"Python {series.python}" if series.python else ""
    as_of = series.as_of if series.as_of != "release" else ""
    return printable(
        "  ".join(
            filter(None, (repro.id, f"{repro.subject} {cell.release}", *series.with_, python, as_of, series.platform))
        )
    )


class _Lines:
    def __init__(self) -> None:
        self._done, self._total, self._guard = 0, 0, threading.Lock()

    def expect(self, cells: int) -> None:
        self._total += cells

    def started(self, repro: Repro, cell: Cell) -> None:
        pass

    def finished(self, answer: Answer) -> None:
        result = answer.result
        with self._guard:
            self._done += 1
            if not answer.stored:
                count = f"{self._done}/{self._total}" if self._total >= self._done else self._done
                took = f" ({result.seconds:.1f} s)" if result.seconds else ""
                print(f"[{count}] {_label(answer.repro, result.cell)}: {result.outcome}{took}", file=sys.stderr)


class _Live:
    def __init__(self) -> None:
        from rich import console, progress

        self.display = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._overall = self.display.add_task("starting")
        self._running: dict[Cell, rich.progress.TaskID] = {}
        self._counts: dict[str, int] = {}
        self._total, self._guard = 0, threading.Lock()

    def expect(self, cells: int) -> None:
        self._total += cells

    def started(self, repro: Repro, cell: Cell) -> None:
        with self._guard:
            self.display.start()
            if public_cell(cell) not in self._running:
                self._running[public_cell(cell)] = self.display.add_task(_label(repro, cell))
            self._describe()

    def finished(self, answer: Answer) -> None:
        with self._guard:
            if (task := self._running.pop(answer.result.cell, None)) is not None:
                self.display.remove_task(task)
            self._counts[answer.result.outcome] = self._counts.get(answer.result.outcome, 0) + 1
            self._describe()

    def _describe(self) -> None:
        done = sum(self._counts.values())
        counts = "".join(f", {count} {outcome}" for outcome, count in self._counts.items())
        total = f" of {self._total}" if self._total >= max(done, 1) else ""
        self.display.update(self._overall, description=f"{done}{total} cells{counts}")
