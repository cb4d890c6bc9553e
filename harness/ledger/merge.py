"""Joins ledgers. The files that come out depend only on the set of lines that went in."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import msgspec

from harness.environments.cache import Cache
from harness.errors import InputError
from harness.files import write_atomically
from harness.ledger.releases import known_releases, note_releases
from harness.ledger.result import Result
from harness.ledger.store import Ledger, parse_lines

log = logging.getLogger(__name__)
_FILE_NAME = re.compile(r"[^./\\:\x00][^/\\:\x00]*")


class Merged(msgspec.Struct, frozen=True):
    added: int
    total: int
    repros: int


def merge(sources: Sequence[Path], into: Path, cache: Cache) -> Merged:
    """Add files of results, or folders with ledgers at any depth, to a ledger. Nothing changes if one is refused."""
    ledger = Ledger(into, cache=cache)
    files = [path for source in sources for path in _files(source)]
    with cache.scratch() as incoming:  # sorted by repro on disk, so that only one is in memory at a time
        for path in files:
            _sort_out(path, incoming)
        ledger.create()
        repros = sorted({path.stem for folder in (incoming, into) for path in folder.glob("*.jsonl")})
        counts = [_join(ledger.path(repro), incoming / f"{repro}.jsonl", cache) for repro in repros]
    for folder in {path.parent for path in files}:
        for subject in (path.stem for path in folder.glob("releases/*.txt")):
            note_releases(subject, into, known_releases(subject, folder))
    return Merged(sum(added for added, _ in counts), sum(total for _, total in counts), len(repros))


def _files(source: Path) -> list[Path]:
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    if not source.is_dir():
        return [source]
    found = sorted(filter(Path.is_file, source.rglob("*.jsonl")))
    if not found:
        log.warning("%s holds no results", source)
    return found


def _lines(path: Path) -> Iterator[tuple[bytes, Result]]:
    with path.open("rb") as file:
        yield from (pair for pair in parse_lines(file, str(path)) if pair[1].outcome.storable)


def _sort_out(path: Path, folder: Path) -> None:
    repro = None
    for repro, pairs in groupby(_lines(path), lambda pair: pair[1].cell.series.repro):
        if not _FILE_NAME.fullmatch(repro):
            raise InputError(f"{path}: {repro!r} cannot be the id of a repro")
        with (folder / f"{repro}.jsonl").open("ab") as file:
            file.writelines(line + b"\n" for line, _ in pairs)
    if repro is None and path.suffix != ".jsonl":
        raise InputError(f"{path}: this is not a ledger; give a results folder, or a .jsonl file from one")


def _join(path: Path, incoming: Path, cache: Cache) -> tuple[int, int]:
    """Add lines to a file, oldest first so that git shows additions. Return how many are new, and the total."""

    def times(source: Path) -> dict[bytes, float]:
        return {line: result.at.timestamp() for line, result in _lines(source)} if source.exists() else {}

    with cache.locked(str(path.resolve())):  # as a run does to append
        lines = times(path)
        before = len(lines)
        lines |= times(incoming)
        if lines:
            write_atomically(path, b"\n".join([*sorted(lines, key=lambda line: (lines[line], line)), b""]))
    return len(lines) - before, len(lines)
