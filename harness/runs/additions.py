"""A host platform with what a cell adds to it: the active environment's packages, and conda-forge's."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace
from packaging.requirements import Requirement

from harness.environments import conda
from harness.environments.cache import Cache
from harness.environments.target import Interpreter
from harness.errors import Unavailable
from harness.files import digest
from harness.platforms.base import Observation, Platform, Trial
from harness.runs.installed import Installed


class PlatformWithAdditions:
    """Gives its Pythons the additions, and names them in its fingerprint, so that they are in every result's key."""

    def __init__(
        self, base: Platform, cache: Cache, specs: Sequence[str], names: Sequence[str], installed: Installed | None
    ) -> None:
        """`specs` name conda-forge's packages, and `names` those of `installed` that were asked for."""
        self._base, self._installed, self.isolated = base, installed, base.isolated
        self.programs = str(conda.install(cache, f"programs-{digest(sorted(specs))}", specs)) if specs else ""
        versions = {pin.name: pin.version for pin in installed.pins} if installed else {}
        self.constraints = tuple(each for each in base.constraints if Requirement(each).name not in versions)
        added = {
            "installed": " ".join(f"{name}=={versions[name]}" for name in names),
            "conda": _builds(Path(self.programs), specs) if specs else "",
        }
        self.fingerprint: Mapping[str, str] = {**base.fingerprint, **{key: each for key, each in added.items() if each}}

    def python(self, version: str) -> Interpreter:
        python = self._installed.python if self._installed else self._base.python(version)
        if not f"{python.version}.".startswith(f"{version}."):
            raise Unavailable(f"--installed uses the active environment's Python, {python.version}, and not {version}")
        return replace(python, programs=self.programs)

    def create_venv(self, python: Interpreter, root: Path) -> None:
        self._base.create_venv(python, root)

    def run(self, trial: Trial) -> Observation:
        return self._base.run(replace(trial, env={**self._installed.env, **trial.env}) if self._installed else trial)


def _builds(prefix: Path, specs: Sequence[str]) -> str:
    """Return the exact builds of the packages that were named, and a digest of those of all that came with them."""
    builds = sorted(path.stem for path in prefix.glob("conda-meta/*.json"))
    named = [
        each for each in builds if any(re.match(rf"{re.escape(each.rsplit('-', 2)[0])}(?![\w.-])", s) for s in specs)
    ]
    return " ".join([*named, f"#{digest(builds)}"])
