"""Runs a repro in the interpreter that the harness itself runs on, with nothing installed."""

import os
import platform
import sys
from importlib import metadata
from pathlib import Path

import msgspec
from packaging.requirements import Requirement
from packaging.version import Version

from harness.environments.lock import Distribution, Lock, Pin
from harness.environments.target import Interpreter, host_target
from harness.environments.venv import Environment
from harness.errors import Unavailable
from harness.files import digest
from harness.lockfiles.active import installed
from harness.runs.driver import Answer, Driver
from harness.runs.examine import Examination, runs_wanted
from harness.runs.installed import editable_folder
from harness.runs.record import record, record_failure
from harness.runs.setup import Setup, is_host
from harness.spec.cell import Series
from harness.spec.repro import Repro
from harness.spec.values import in_range, is_path


def answer_here(driver: Driver, repro: Repro, platform_name: str) -> Answer:
    """Run the repro here, without storing the result. It is skipped if a library or the platform is missing."""
    versions = installed(sys.path)
    cell = Series(repro.id, platform_name).at(Version(versions.get(repro.subject, "0")).public)
    try:
        setup, environment = setup_here(driver, repro, platform_name, versions)
    except Unavailable as error:
        return Answer(repro, record_failure(repro, cell, error, {}))
    examination = Examination(repro, setup, driver.resources.environments, driver.resources.runner)
    result = record(repro, cell, setup, examination.run(runs_wanted(repro, driver.options.repeat), environment))
    return Answer(repro, msgspec.structs.replace(result, here=True, key=digest(result.key, "here")))


def setup_here(driver: Driver, repro: Repro, platform_name: str, versions: dict[str, str]) -> tuple[Setup, Environment]:
    """Return the setup of this interpreter, whose packages are `versions`, or raise Unavailable."""
    _check_installed(repro, versions)
    place = driver.setups.platform(repro, platform_name)
    if not is_host(place):
        raise Unavailable(f"this interpreter is not on the platform {platform_name}")
    # An editable install may be found by an import hook, from a folder that is on no path.
    editable = tuple(
        str(folder) for folder in map(editable_folder, metadata.distributions()) if folder and folder.is_dir()
    )
    executable, programs = os.path.realpath(sys.executable), getattr(place, "programs", "")
    python = Interpreter(platform.python_version(), executable, sys.base_prefix, host_target(), editable, programs)
    lock = Lock(tuple(Pin(name, Distribution("", version, "")) for name, version in versions.items()))
    environment = Environment(Path(sys.prefix), python, in_place=tuple(filter(os.path.isdir, sys.path[1:])))
    return Setup(place, python, lock), environment


def _check_installed(repro: Repro, versions: dict[str, str]) -> None:
    header = repro.header
    needed = [Requirement(each) for each in (repro.subject, *repro.dependencies) if not is_path(each)]
    for requirement in needed:
        if requirement.name not in versions and (not requirement.marker or requirement.marker.evaluate()):
            raise Unavailable(f"{requirement.name} is not installed in this interpreter")
    if not in_range(versions[repro.subject], header.releases):
        raise Unavailable(
            f"{repro.subject} {versions[repro.subject]} is outside the repro's releases, {header.releases}"
        )
    if header.prepare or (header.measure and header.measure.baseline):
        raise Unavailable("it needs a second environment, and none is installed here")
