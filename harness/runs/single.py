"""Runs one cell: as planned, from its stored lock, or as a shell."""

import logging
import os
import shutil

import msgspec
from packaging.version import Version

from harness.errors import InputError
from harness.ledger.result import Result
from harness.planning.plan import choose, default_platform
from harness.runs.driver import Answer, Driver
from harness.runs.examine import Examination, trial_of, with_tests
from harness.runs.record import public_cell
from harness.runs.setup import Setup
from harness.spec import values
from harness.spec.cell import Cell, Series
from harness.spec.matrix import Matrix
from harness.spec.repro import Repro
from harness.trials.resources import Resources
from harness.trials.unpublished import is_unpublished

log = logging.getLogger(__name__)


def series_for(
    matrix: Matrix,
    repro: Repro,
    python: str | None = None,
    platform: str | None = None,
    with_: tuple[str, ...] = (),
    as_of: str | None = None,
    installed: tuple[str, ...] = (),
) -> Series:
    """Return the series that the command line means, with the repro's defaults for what it leaves out."""
    platform = platform or default_platform(repro, matrix)
    matrix.platform(platform)
    with_, installed = tuple(sorted(set(with_))), tuple(sorted(set(installed)))
    return Series(repro.id, platform, python, with_, as_of or repro.header.as_of, installed)


def cell_for(resources: Resources, repro: Repro, series: Series, release: str | None) -> Cell:
    """Return the series' cell at `release_for`. The reported release gets the Python that it was reported on."""
    cell = series.at(release_for(resources, repro, release))
    if cell.is_published and repro.header.reported and Version(cell.release) == Version(repro.header.reported):
        return on_reported_python(repro, series).at(cell.release)
    return cell


def on_reported_python(repro: Repro, series: Series) -> Series:
    return series if series.python or series.installed else msgspec.structs.replace(series, python=repro.header.python)


def release_for(resources: Resources, repro: Repro, release: str | None) -> str:
    """Return the release that a version, wheel, folder or git ref means; by default `reported`, else the newest."""
    if release and is_unpublished(release):
        return resources.unpublished.release(repro.subject, release)
    try:
        term = release if release == "latest" else values.version(release) if release else "reported"
    except ValueError as error:
        raise InputError(f"--release: {error}, a wheel, a folder, or git+REPOSITORY@REF") from None
    chosen = choose(repro.subject, [term], resources.index, repro.header.releases, repro.header.reported)
    if not chosen:
        raise InputError(f"{repro.path}: {repro.subject} has no release in {repro.header.releases}")
    return chosen[-1]


def stored_result(driver: Driver, repro: Repro, cell: Cell) -> Result:
    """Return the cell's latest result that has a lock, even if the script has changed since.

    Tables show the Python that an automatic cell got, so asking for that Python finds it too.
    """
    stored = [each for each in driver.ledger.read(repro.id) if each.lock and not each.here]
    automatic = msgspec.structs.replace(cell.series, python=None).at(cell.release)
    results = [each for each in stored if each.cell == public_cell(cell)] or [
        each for each in stored if each.cell == automatic and f"{each.python}.".startswith(f"{cell.series.python}.")
    ]
    if not results:
        raise InputError(f"no lock is stored for this cell; `{cell.command(driver.project.name_of(repro))}` stores one")
    return max(results, key=lambda each: each.at)


def stored_setup(driver: Driver, repro: Repro, cell: Cell) -> Setup:
    result = stored_result(driver, repro, cell)
    setup = driver.setups.locked(repro, cell, result.python, result.versions)
    lock = msgspec.structs.replace(setup.lock, relaxed=result.relaxed)
    if str(lock) != result.lock:
        raise InputError("a package given by path has changed since this lock was stored; run without --locked")
    if result.files not in ("", setup.files):
        log.warning("the versions are those of the stored lock, but a file of one of them is not the same")
    return msgspec.structs.replace(setup, lock=lock, cutoff=result.cutoff)


def replay(driver: Driver, repro: Repro, cell: Cell) -> Answer:
    answer = driver.examine(repro, cell, stored_setup(driver, repro, cell))
    driver.store(answer)
    return answer


def open_shell(resources: Resources, repro: Repro, setup: Setup) -> int:
    """Open a shell in the cell's sandbox and working folder, with the script and any prepared files there."""
    repro = with_tests(repro, resources.cache)
    windows = setup.python.target.os == "windows"
    shell = "cmd" if windows else "bash" if shutil.which("bash", path=os.defpath) else "sh"
    with (
        resources.environments.build(setup.lock, setup.python, setup.platform) as environment,
        resources.cache.scratch() as folder,
    ):
        if failure := Examination(repro, setup, resources.environments, resources.runner).copy_prepared(folder):
            log.warning("%s", failure)
        trial = trial_of(repro, environment, folder=folder)
        trial = msgspec.structs.replace(
            trial,
            argv=(shell, "--norc") if shell == "bash" else (shell,),
            source=None,
            files=trial.files if repro.header.pytest else {**trial.files, trial.argv[0]: repro.path},
            env={**trial.env, "PS1": "(repro) $ "},
            interactive=True,
        )
        return resources.runner.run(trial, setup.platform).exit or 0
