"""Commands that run no trial: starting up, and reading large ledgers."""

import json
import shutil
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from pathlib import Path

import click
import msgspec
from msgspec.structs import replace

from benchmarks.speed.measure import ROOT, Row, Timing, repro, without_network
from benchmarks.speed.sweeps import Sweep
from harness.ledger.result import Result
from harness.ledger.store import Ledger

HEADING = ("command", "on", "time", "memory")
_CELLS, _PINS = 1000, 60


def startup(work: Path, rounds: int) -> list[Row]:
    count = len(json.loads(repro("list", "--json", project=ROOT, cache=work).out)["repros"])
    return [
        _row(word, on, rounds * 3, lambda word=word: repro(word, project=ROOT, cache=work))  # type: ignore[misc]
        for word, on in (("--help", ""), ("list", f"{count} repros"))
    ]


class Stored:
    """A project of 1,000 stored cells: one real sweep under many ids, since an id is no part of a result's key."""

    def __init__(self, sweep: Sweep, work: Path, rounds: int) -> None:
        self._swept = sweep.cold
        self._work, self._project, self._cache, self._rounds = work, work / "stored", sweep.cache, rounds
        self._real = list(Ledger(sweep.project / "results").read(sweep.script.stem))
        self._ids = [f"copy-{number}" for number in range(-(-_CELLS // len(self._real)))]
        shutil.rmtree(self._project, ignore_errors=True)
        shutil.copytree(sweep.project / "results" / "releases", self._project / "results" / "releases")
        (self._project / "repros").mkdir()
        for name in self._ids:
            source = next((sweep.project / "repros").glob("*.py"))
            shutil.copy(source, self._project / "repros" / f"{name}.py")
        self._fill(0)

    def unchanged(self) -> list[Row]:
        on = f"{len(self._ids) * len(self._real):,} stored cells"
        return [
            _row("matrix", f"{len(self._real)} cells to run, empty caches", 1, lambda: self._swept),
            _row("matrix", on, self._rounds, self._matrix),
            _row("matrix", f"{on}, no network", self._rounds, lambda: self._matrix(without_network(self._work))),
        ]

    def ledger(self) -> list[Row]:
        first = next(each for each in self._real if each.outcome == "reproduced")
        (self._project / "lock.txt").write_text(first.lock.replace(" ", "\n"))
        rows = []
        for size in (10_000, 100_000):
            on = f"{self._fill(size):,} results"
            for words in ("report", "report --format html", "check lock.txt", "merge results --results merged"):
                rows.append(_row(words, on, self._rounds, lambda words=words: self._repro(*words.split())))  # type: ignore[misc]
            rows.append(_row("matrix", on, self._rounds, self._matrix))
        return rows

    def _repro(self, *args: str, within: Sequence[str] = ()) -> Timing:
        shutil.rmtree(self._project / "merged", ignore_errors=True)
        return repro(*args, project=self._project, cache=self._cache, within=within)

    def _matrix(self, within: Sequence[str] = ()) -> Timing:
        timing = self._repro("matrix", "--json", within=within)
        if sum(cell["stored"] for cell in json.loads(timing.out)["cells"]) != len(self._ids) * len(self._real):
            raise click.ClickException("not every cell came from the ledger")
        return timing

    def _fill(self, size: int) -> int:
        """Write about `size` results: the sweep again as of other dates, with locks as long as Ray's."""

        def dated(result: Result, day: int) -> Result:
            series = replace(result.cell.series, as_of=str(date(2025, 1, 1) + timedelta(day)))
            lock = " ".join([result.lock, *(f"package-{number}==1.{day}.0" for number in range(_PINS))])
            return replace(result, cell=series.at(result.cell.release), key=f"{result.key[:16]}{day:04}", lock=lock)

        days = range(-(-size // (len(self._ids) * len(self._real))) - 1)
        results = [*self._real, *(dated(result, day) for day in days for result in self._real)]
        for name in self._ids:
            own = (replace(each, cell=replace(each.cell.series, repro=name).at(each.cell.release)) for each in results)
            (self._project / "results" / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(own))
        return len(results) * len(self._ids)


def _row(words: str, on: str, rounds: int, run: Callable[[], Timing]) -> Row:
    best = min(run() for _ in range(rounds))
    return f"`repro {words}`", on, best, f"{best.memory / 1e6:.0f} MB"
