"""Timing a command, with everything that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import click

ROOT = Path(__file__).resolve().parents[2]
Row = tuple[object, ...]


@dataclass(frozen=True, order=True)
class Timing:
    """What one command took, and what it printed."""

    wall: float
    cpu: float  # user and system
    memory: int = 0  # of the largest process; only the harness's is measured
    status: int = 0
    out: str = field(default="", repr=False)

    def __str__(self) -> str:
        digits = 2 if self.wall < 10 else 1
        return f"{self.wall:.{digits}f} s ({self.cpu:.{digits}f})"


def timed(
    command: Sequence[object], cwd: Path, env: Mapping[str, str] | None = None, allowed: Sequence[int] | None = (0,)
) -> Timing:
    """Run and time a command, which must exit with an `allowed` status if any are given."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        words = list(map(str, command))
        process = subprocess.Popen(words, cwd=cwd, env={**variables, **(env or {})}, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if allowed and process.returncode not in allowed:
            said = f"{out.read()[-2000:]}\n{err.read()[-2000:]}"
            raise click.ClickException(f"{' '.join(words)} exited with {process.returncode}:\n{said}")
        return Timing(wall, usage.ru_utime + usage.ru_stime, status=process.returncode, out=out.read())


def harness_variables(cache: Path) -> dict[str, str]:
    """Return the variables that select the harness of this checkout, on this cache with the default budget."""
    return {"PYTHONPATH": str(ROOT), "REPRO_CACHE_DIR": str(cache), "REPRO_CACHE_BUDGET": ""}


def repro(*args: object, project: Path, cache: Path, within: Sequence[str] = ()) -> Timing:
    """Run and time the harness of this checkout."""
    env = harness_variables(cache)
    with tempfile.NamedTemporaryFile("r") as figures:
        stopwatch = (sys.executable, "-S", "-I", Path(__file__).with_name("stopwatch.py"), figures.name)
        outer = timed([*stopwatch, *within, sys.executable, "-m", "harness", *args], project, env)
        wall, cpu, memory = figures.read().split()
    return Timing(float(wall), float(cpu), int(memory), out=outer.out)


def without_network(writable: Path) -> list[str]:
    """Return the words that give a command loopback only, 8 GiB of data, and one folder to write to."""
    return [
        *("bwrap", "--unshare-net", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
        *("--bind", str(writable), str(writable), "--setenv", "TMPDIR", str(writable)),
        *("--setenv", "HOME", str(writable), "prlimit", f"--data={8 * 2**30}"),
    ]


def table(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (heading, ["---"] * len(heading), *rows))
