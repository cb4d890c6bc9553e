"""One sweep done three ways: by the harness, by tox-uv on the harness's pins, and by the scripts alone."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import click
from uv import find_uv_bin

from benchmarks.speed.measure import ROOT, Row, Timing, repro, timed, without_network
from harness.environments.cache import Cache
from harness.environments.pythons import Pythons
from harness.environments.settings import load_settings
from harness.spec.repro import load_repro

SWEEPS = {
    "click": (ROOT / "benchmarks/cases/click-repeated-flag.py", ()),
    "gymnasium": (ROOT / "benchmarks/cases/gymnasium-dict-order.py", ()),
    # One torch for all five, and a gym whose metadata uv accepts.
    "her": (
        ROOT / "repros/her-dict-buffer.py",
        ("--releases=1.1.0,1.2.0,1.3.0,1.4.0,2.0.0", "--python=3.8", "--with=torch==1.11.0", "--with=gym==0.17.3"),
    ),
}
_RAN = ("clean", "reproduced", "other")
HEADING = ("sweep", "caches", "harness", "tox-uv", "scripts alone", "tox-uv / harness", "harness / scripts")


class Sweep:
    """One repro's sweep, with a project and a cache for the harness and a folder for tox."""

    def __init__(self, name: str, work: Path, jobs: int) -> None:
        source, self._options = SWEEPS[name]
        self._work, self._jobs = work, jobs
        self.project, self.cache = work / name / "project", work / name / "cache"
        self._tox = work / name / "tox"
        (self.project / "repros").mkdir(parents=True, exist_ok=True)
        self._tox.mkdir(exist_ok=True)
        self.script = Path(shutil.copy(source, self.project / "repros"))
        self._controls = list(load_repro(self.script).header.controls.values())
        self.cells: list[dict[str, Any]] = []

    @cached_property
    def cold(self) -> Timing:
        """Return the harness's first run, from empty caches."""
        return self.harness(empty=True)

    def rows(self, rounds: int) -> list[Row]:
        """Time the tools in turns, and give each its best round. There are at most two rounds from empty caches."""
        first = [(self.cold, self._with_tox(empty=True))]
        first += [(self.harness(empty=True), self._with_tox(empty=True))] if rounds > 1 else []
        empty = [min(each) for each in zip(*first, strict=True)]
        later = [(self.harness(), self._with_tox(), self._alone()) for _ in range(rounds)]
        harness, tox, alone = map(min, zip(*later, strict=True))
        _delete(self._tox / ".tox", self._tox / "uv")
        name = f"`{self.script.stem}`, {len(self.cells)} releases"
        return [
            (name, "empty", *empty, "", _ratio(*empty[::-1]), ""),
            ("", "kept", harness, tox, alone, _ratio(tox, harness), _ratio(harness, alone)),
        ]

    def harness(self, *, empty: bool = False) -> Timing:
        """Time the harness on a changed script, with no results."""
        if empty:
            self._fetch_pythons()
            _delete(*(path for path in self.cache.iterdir() if path.name not in ("tools", "pythons")))
        _delete(self.project / "results")
        with self.script.open("a") as file:
            file.write("# a new script\n")
        command = ("matrix", *self._options, "--jobs", self._jobs, "--require-isolation", "--json")
        timing = repro(*command, project=self.project, cache=self.cache)
        self.cells = json.loads(timing.out)["cells"]
        if odd := [each for each in self.cells if each["stored"] or each["outcome"] not in _RAN]:
            raise click.ClickException(f"a cell did not run: {odd[0]}")
        return timing

    def _fetch_pythons(self) -> None:
        """Find or fetch the sweep's Pythons, so that neither tool is timed doing that."""
        plan = repro("matrix", *self._options, "--dry-run", "--json", project=self.project, cache=self.cache)
        with closing(Cache(self.cache)) as own:
            for minor in {cell["python"] for cell in json.loads(plan.out)["cells"]}:
                Pythons(own).get(minor)

    def _with_tox(self, *, empty: bool = False) -> Timing:
        tox, pythons = _install_tox(self._work), Pythons(Cache(self.cache))
        sections = [f"[tox]\nno_package = true\nenv_list = {','.join(f'e{n}' for n in range(len(self.cells)))}"]
        for number, cell in enumerate(self.cells):
            python = pythons.get(cell["python"].rpartition(".")[0]).executable
            pins = "".join(f"\n  {name}=={version}" for name, version in cell["lock"].items())
            commands = "".join(f"\n  {shlex.join(each)}" for each in self._commands(number))
            sections.append(
                f"[testenv:e{number}]\nbase_python = {python}\nallowlist_externals = bwrap\nignore_errors = true\n"
                f"deps ={pins}\ncommands ={commands}"
            )
        (self._tox / "tox.ini").write_text("\n".join(sections))
        _delete(self._tox / ".tox", *([self._tox / "uv"] if empty else []))
        command = (tox, "run-parallel", "--parallel", self._jobs, "--parallel-no-spinner", "--result-json", "ran.json")
        timing = timed(command, self._tox, {"UV_CACHE_DIR": str(self._tox / "uv"), **_same_indexes()}, allowed=None)
        ran = json.loads((self._tox / "ran.json").read_text())["testenvs"]
        statuses = [[each["retcode"] for each in ran[f"e{n}"].get("test", ())] for n in range(len(self.cells))]
        self._check("tox-uv", statuses, timing.out)
        return timing

    def _alone(self) -> Timing:
        """Time the scripts in the environments that tox has left, whose bytecode is written."""

        def run(number: int) -> list[Timing]:
            return [timed(command, self._tox, allowed=None) for command in self._commands(number)]

        start = time.perf_counter()
        with ThreadPoolExecutor(self._jobs) as pool:
            runs = list(pool.map(run, range(len(self.cells))))
        wall = time.perf_counter() - start
        self._check("the scripts alone", [[each.status for each in cell] for cell in runs])
        return Timing(wall, sum(each.cpu for cell in runs for each in cell))

    def _commands(self, number: int) -> list[list[str]]:
        python = self._tox / ".tox" / f"e{number}" / "bin" / "python"
        return [[*without_network(self._tox), str(python), str(self.script), *args] for args in ((), *self._controls)]

    def _check(self, who: str, statuses: list[list[int]], said: str = "") -> None:
        """Stop unless the scripts ended as they did for the harness, since the times could not be compared."""
        for cell, seen in zip(self.cells, statuses, strict=True):
            if seen != [int(cell["outcome"] != "clean"), *(0 for _ in self._controls)]:
                raise click.ClickException(
                    f"{cell['release']} is {cell['outcome']}, but {who} gave {seen}\n{said[-3000:]}"
                )


def _ratio(slow: Timing, fast: Timing) -> str:
    return f"{slow.wall / fast.wall:.2f}x ({slow.cpu / fast.cpu:.2f})"


def _delete(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    os.sync()  # or the next tool would wait for the last one's writes


@cache
def _install_tox(work: Path) -> Path:
    """Install tox-uv apart from the harness, since each is a plugin that would change the other's tox."""
    uv, venv, env = find_uv_bin(), work / "tox-uv", os.environ | _same_indexes()
    subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, venv], check=True)
    subprocess.run([uv, "pip", "install", "--quiet", "--compile", "--python", venv, "tox-uv"], check=True, env=env)
    return venv / "bin" / "tox"


def _same_indexes() -> dict[str, str]:
    """Return the variables that give uv the harness's indexes, since uv reads none of pip's settings."""
    settings = load_settings()
    variables = {
        "UV_DEFAULT_INDEX": settings.default,
        "UV_INDEX": " ".join((*settings.first, *settings.extra)),
        "UV_INDEX_STRATEGY": settings.extra and "unsafe-best-match",
        "UV_FIND_LINKS": ",".join(settings.find_links),
    }
    return {name: value for name, value in variables.items() if value}
