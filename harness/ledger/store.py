"""The ledger: a folder with one file of JSON lines for each repro. Lines are only ever added."""

import logging
import os
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from harness.environments.cache import Cache
from harness.errors import HarnessError, InputError
from harness.ledger.result import FORMAT, Result, combined
from harness.spec.cell import Cell

log = logging.getLogger(__name__)
_DECODER = msgspec.json.Decoder(Result)


class Ledger:
    def __init__(self, folder: Path, beneath: Path | None = None, cache: Cache | None = None) -> None:
        """`beneath` is a second ledger that is only read: the packaged one."""
        self.folder, self._beneath, self._cache = folder, beneath, cache or Cache()
        self._by_key: dict[str, dict[str, list[Result]]] = {}
        self._latest: dict[tuple[Cell, str, str], Result] = {}
        self._guard = threading.RLock()

    def path(self, repro: str) -> Path:
        return self.folder / f"{repro}.jsonl"

    def read(self, repro: str, *, tails: bool = True) -> Iterator[Result]:
        """Yield every stored result of a repro. Without `tails`, a large ledger takes far less memory."""
        for folder in filter(None, (self._beneath, self.folder)):
            path = folder / f"{repro}.jsonl"
            if path.is_file():
                with path.open("rb") as file:
                    for _, result in parse_lines(file, str(path)):
                        yield (
                            result if tails else msgspec.structs.replace(result, tail="", lock=sys.intern(result.lock))
                        )

    def under(self, repro: str, key: str) -> list[Result]:
        with self._guard:
            if repro not in self._by_key:
                by_key = defaultdict(list)
                for result in map(_compact, self.read(repro)):
                    by_key[result.key].append(result)
                    self._note_latest(result)
                self._by_key[repro] = by_key
            return self._by_key[repro][key]

    def find(self, repro: str, key: str, files: str = "", changed: datetime | None = None) -> Result | None:
        """Return what is stored for these packages, whose newest file was uploaded or written at `changed`."""
        results = self._standing_for(repro, key, files, changed)
        return combined(results) if results else None

    def latest(self, cell: Cell, via: str, script: str) -> Result | None:
        with self._guard:
            self.under(cell.series.repro, "")
            return self._latest.get((cell, via, script))

    def recorded(self, repros: Iterable[str]) -> list[Result]:
        """Return the stored results of these repros, reading each file only once."""
        with self._guard:
            for repro in (repros := set(repros)):
                self.under(repro, "")
            return [each for repro in repros for results in self._by_key[repro].values() for each in results]

    def add(self, result: Result, changed: datetime | None = None) -> bool:
        """Store a result, unless the ledger says as much of its cell already. `changed` is as for `find`."""
        assert result.outcome.storable
        repro = result.cell.series.repro
        with self._guard:
            alike = self._standing_for(repro, result.key, result.files, changed)
            latest = self._latest.get((result.cell, result.via, result.script))
            if latest in alike and any(_covers(known, result) for known in alike):
                return False
            self.append(repro, [msgspec.json.encode(result)])
            self.under(repro, result.key).append(result)
            self._note_latest(result)
            return True

    def create(self) -> None:
        if not self.folder.is_dir():
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / ".gitattributes").write_bytes(b"*.jsonl merge=union\n*.txt merge=union\n")

    def append(self, repro: str, lines: Sequence[bytes]) -> None:
        path = self.path(repro)
        try:
            self.create()
            with self._cache.locked(str(path.resolve())), path.open("a+b", buffering=0) as file:
                size = file.seek(0, os.SEEK_END)
                file.seek(max(size - 1, 0))
                data = (b"" if file.read(1) in (b"", b"\n") else b"\n") + b"\n".join(lines) + b"\n"  # past a torn line
                if file.write(data) != len(data):
                    file.truncate(size)
                    raise HarnessError(f"{path}: the disk is full")
        except OSError as error:
            raise HarnessError(f"{path}: cannot store the result: {error.strerror}") from None

    def _standing_for(self, repro: str, key: str, files: str, changed: datetime | None) -> list[Result]:
        """Return the results of these very files, or else those that name no files, if nothing says theirs differed.

        A result that names other files shows that the versions are ambiguous, and so does a file newer than the result.
        """
        results = self.under(repro, key)
        if not files or any(each.files for each in results):
            return [each for each in results if each.files == files]
        return [each for each in results if not changed or each.at >= changed]

    def _note_latest(self, result: Result) -> None:
        place = result.cell, result.via, result.script
        if place not in self._latest or result.at >= self._latest[place].at:
            self._latest[place] = result


def parse_lines(lines: Iterable[bytes], name: str) -> Iterator[tuple[bytes, Result]]:
    """Yield each line with its result. A damaged line is reported and skipped; a newer format is an error."""
    for number, raw in enumerate(lines, 1):
        line = raw.removeprefix(b"\xef\xbb\xbf").strip()
        if not line:
            continue
        try:
            result = _DECODER.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            stated = re.search(rb'"format":\s*(\d+)', line)
            _refuse_newer(int(stated[1]) if stated else FORMAT, name, number)
            conflict = line.startswith((b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"))
            reason = (
                "a git conflict marker (keep both sides, delete the markers)"
                if conflict
                else f"not a whole result ({error})"
            )
            log.warning("%s:%d: ignored: %s", name, number, reason)
        else:
            _refuse_newer(result.format, name, number)
            yield line, result


def _compact(result: Result) -> Result:
    """Return the result with its common texts interned, so that many take little memory."""
    return msgspec.structs.replace(
        result,
        lock=sys.intern(result.lock),
        tail=sys.intern(result.tail),
        detail=sys.intern(result.detail),
        script=sys.intern(result.script),
        python=sys.intern(result.python),
        fingerprint={name: sys.intern(value) for name, value in result.fingerprint.items()},
    )


def _refuse_newer(stated: int, name: str, number: int) -> None:
    if stated > FORMAT:
        raise InputError(
            f"{name}:{number}: this result has format {stated}, newer than {FORMAT}; upgrade repro-harness"
        )


def _covers(known: Result, new: Result) -> bool:
    return (known.cell, known.outcome, known.symptom) == (new.cell, new.outcome, new.symptom) and (
        known.runs >= new.runs and known.isolated >= new.isolated
    )
