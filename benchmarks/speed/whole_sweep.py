"""What a sweep over a heavy library's releases costs a newcomer, in time and disk."""

import json
import shutil
import subprocess
from pathlib import Path

import click

from benchmarks.speed.measure import ROOT, Row, repro
from harness.environments.budget import readable

HEADING = ("sweep", "from an empty cache", "again, with `--fresh`", "disk", "as the budget counts it")
_SCRIPT = ROOT / "repros" / "tune-qrandint-bounds.py"


def ray(work: Path, jobs: int) -> Row:
    """Sweep all the releases of Ray that a light repro runs on, fetching any Python that the machine lacks."""
    project, cache = work / "project", work / "cache"
    shutil.rmtree(work, ignore_errors=True)
    (project / "repros").mkdir(parents=True)
    shutil.copy(_SCRIPT, project / "repros")
    command = ("matrix", _SCRIPT.stem, "--fresh", "--jobs", jobs, "--require-isolation", "--json")
    first, again = (repro(*command, project=project, cache=cache) for _ in range(2))
    cells = json.loads(first.out)["cells"]
    if odd := [each for each in cells if each["outcome"] not in ("clean", "reproduced")]:
        raise click.ClickException(f"a cell was not decided: {odd[0]}")
    disk = int(subprocess.check_output(["du", "--summarize", "--block-size=1", cache]).split()[0])
    counted = json.loads(repro("gc", "--dry-run", "--json", project=project, cache=cache).out)["size"]
    return f"`{_SCRIPT.stem}`, {len(cells)} releases of Ray", first, again, readable(disk), readable(counted)
