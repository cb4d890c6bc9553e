"""The folder that the jobs of one night pass on: `plan.json`, and a file of results from each shard."""

from pathlib import Path
from typing import Literal

import msgspec

from harness.errors import InputError
from harness.files import read_text, write_atomically
from harness.spec.cell import Cell

Reason = Literal["new", "changed", "today", "sample"]


class Task(msgspec.Struct, frozen=True):
    """A cell, and why it runs tonight."""

    cell: Cell
    reason: Reason


class Job(msgspec.Struct, frozen=True):
    """One shard: its runner's labels, and its cells."""

    runner: tuple[str, ...]
    tasks: tuple[Task, ...]


class Night(msgspec.Struct, frozen=True):
    """A night's plan. It names every cell, so a release that comes out while it runs moves nothing between shards."""

    jobs: tuple[Job, ...]  # the first is shard 1
    releases: dict[str, list[str]]  # by subject
    without_gpu: int = 0  # cells left out for want of a GPU runner
    coverage: tuple[str, ...] = ()  # what the whole suite covers, in words

    def save(self, folder: Path) -> None:
        for stale in folder.glob("shard-*.jsonl"):
            stale.unlink()
        write_atomically(folder / "plan.json", msgspec.json.encode(self))


def load_night(folder: Path) -> Night:
    path = folder / "plan.json"
    try:
        return msgspec.json.decode(read_text(path, 2**26), type=Night)
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: this is not a plan of `repro nightly plan`: {error}") from None


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"shard-{number}.jsonl"
