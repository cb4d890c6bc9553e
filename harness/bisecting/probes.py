"""Run a repro for a search: on cells, which go into the ledger, and on crossed locks, which do not."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from harness.errors import HarnessError, Uninstallable
from harness.ledger.result import Outcome, Result, tally
from harness.lockfiles.pins import Pins, by_name
from harness.runs.driver import Answer, Driver
from harness.runs.setup import Setup
from harness.search.catalog import IndexCatalog
from harness.search.evidence import P
from harness.search.explore import Explorer
from harness.search.repeats import Tally
from harness.spec.cell import Cell
from harness.spec.repro import Repro

log = logging.getLogger(__name__)
_MOST_ERRORS = 3  # more than this is an index or a disk that is down, which no search can step around


class _Prober:
    def __init__(self, driver: Driver, repro: Repro) -> None:
        self._driver, self._repro = driver, repro
        # A measured number is repeated inside its cell, and runs that disagree there are noise, not the bug.
        self._noisy = bool(repro.header.measure)

    def _explorer(self, run: Callable[[P, int], Tally], known: Iterable[tuple[P, Tally]] = ()) -> Explorer[P]:
        cancel = self._driver.resources.cache.cancel
        if self._noisy:
            return Explorer(run, known=known, noisy=True, cancel=cancel)
        repeat = self._driver.options.repeat or self._repro.header.repeat
        return Explorer(run, known=known, repeat=repeat, jobs=self._driver.resources.jobs, cancel=cancel)

    def _repeat(self, times: int) -> int | None:
        return None if self._noisy else times

    def _tally(self, answer: Answer) -> Tally:
        result = answer.result
        counts = Counter([result.outcome.value]) if self._noisy else _counts(result)
        reproduced, clean = counts[Outcome.REPRODUCED], counts[Outcome.CLEAN]
        return Tally(reproduced, clean, counts.total() - reproduced - clean, answer.stored)


class Cells(_Prober):
    """Runs the cells that a search asks for by their positions in `cells`."""

    def __init__(self, driver: Driver, repro: Repro, cells: Sequence[Cell], *, store_copies: bool = True) -> None:
        """Without `store_copies`, a cell whose lock has a result already adds no line to the ledger."""
        super().__init__(driver, repro)
        self._cells, self._store_copies = cells, store_copies
        self._errors: list[str] = []
        self.answers: dict[int, Answer] = {}
        self.explorer = self._explorer(self._run)

    def _run(self, position: int, times: int) -> Tally:
        driver, cell, earlier = self._driver, self._cells[position], self.answers.get(position)
        answer = None
        if not (earlier or self._store_copies or driver.options.fresh):
            with suppress(HarnessError):  # answering it will say so
                answer = driver.reused(self._repro, cell, driver.setups.of(self._repro, cell), self._repeat(times))
        answer = answer or driver.answer(self._repro, cell, repeat=self._repeat(times), fresh=True if earlier else None)
        if answer.result.outcome is Outcome.ERROR:
            self._errors.append(answer.result.detail)
            if len(self._errors) > _MOST_ERRORS:
                raise HarnessError(self._errors[0])
        self.answers[position] = _together(earlier, answer) if earlier else answer
        return self._tally(answer)


class Crossed(Struct, frozen=True):
    """A Python and the packages to run on it."""

    python: str  # exact
    pins: Pins


class Crossings(_Prober):
    """Runs a repro on locks that mix the packages of two cells. Their tallies are kept in the cache."""

    def __init__(self, driver: Driver, repro: Repro, ends: Sequence[tuple[Cell, Tally]]) -> None:
        """`ends` are the cells that are crossed, the one with the bug first."""
        super().__init__(driver, repro)
        self._cells: dict[Crossed, tuple[Cell, Setup]] = {}
        self._platform = driver.setups.of(repro, ends[0][0]).platform
        self._pythons: dict[str, str] = {}
        self.catalog = cache(
            lambda python: IndexCatalog(driver.resources.environments, self._platform.python(self._pythons[python]))
        )
        self.runs = 0
        self.ends = [self.of(cell) for cell, _ in ends]
        self.explorer = self._explorer(self._run, zip(self.ends, (each for _, each in ends), strict=True))

    def of(self, cell: Cell) -> Crossed:
        """Return a cell's own lock. Raises Uninstallable or Unavailable."""
        setup = self._driver.setups.of(self._repro, cell)
        self._pythons.setdefault(setup.python.version, cell.series.python or setup.python.minor)
        crossed = Crossed(setup.python.version, self.catalog(setup.python.version).learn(setup.lock.pins))
        self._cells[crossed] = cell, setup
        return crossed

    def moved(self, crossed: Crossed, python: str) -> Crossed | None:
        """Return the same packages on another Python, if they are to be had there."""
        catalog = self.catalog(python)
        catalog.learn(pin for pin in self.catalog(crossed.python).lock(crossed.pins).pins if pin.local)
        return Crossed(python, crossed.pins) if all(map(catalog.has, crossed.pins)) else None

    def _run(self, crossed: Crossed, times: int) -> Tally:
        driver, repro, catalog = self._driver, self._repro, self.catalog(crossed.python)
        subject = by_name(crossed.pins).get(repro.subject)
        nearest = min(self.ends, key=lambda end: (subject not in end.pins, len(end.pins ^ crossed.pins)))
        cell, setup = self._cells[nearest]
        try:
            setup = replace(setup, python=catalog.python, lock=catalog.lock(crossed.pins))
            name = f"crossings/{setup.content_key(repro)}.json"
            first = crossed not in self.explorer.tallies
            if first and not driver.options.fresh and (kept := driver.resources.cache.load(name, Tally)):
                return replace(kept, stored=True)
            answer = driver.examine(repro, cell, setup, self._repeat(times))
        except Uninstallable:
            return Tally(undecided=1)
        self.runs += 1
        changed = sorted(f"{pin.name} {pin.label[:12]}" for pin in crossed.pins - nearest.pins)
        changed += [f"Python {catalog.python.minor}"] if crossed.python != nearest.python else []
        what = ", ".join(changed) if len(changed) <= 3 else f"{len(changed)} other packages"
        log.info("the lock of %s %s with %s: %s", repro.subject, cell.release, what or "less", answer.result.outcome)
        counted = self._tally(answer)
        if counted.reproduced or counted.clean:
            driver.resources.cache.save(name, self.explorer.tallies.get(crossed, Tally()) + counted)
        return counted


def _counts(result: Result) -> Counter[str]:
    return Counter(result.counts or [result.outcome.value])


def _together(earlier: Answer, later: Answer) -> Answer:
    """Join two answers for one cell into one result."""
    if not later.result.outcome.storable:
        return earlier
    counts = _counts(earlier.result) + _counts(later.result)
    result = replace(earlier.result, counts=dict(counts))
    if len(counts) > 1:
        result = replace(result, outcome=Outcome.FLAKY, detail=tally(counts), symptom=None)
    return replace(earlier, result=result, stored=False)
