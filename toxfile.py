"""Runs this checkout's tox plugin without installing it.

Other projects name the harness's address in `requires`, as `repro init` does.
"""

import os
import sys
import tomllib
from importlib import import_module, metadata
from pathlib import Path

from packaging.requirements import Requirement
from tox.config.loader.memory import MemoryLoader
from tox.config.sets import ConfigSet
from tox.plugin import impl
from tox.plugin.manager import MANAGER
from tox.session.state import State

ROOT = Path(__file__).resolve().parent
DECLARED = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"])
NEEDED = [each for each in DECLARED if not each.marker or each.marker.evaluate()]

sys.path.insert(0, str(ROOT))
os.environ["PYTHONPATH"] = str(ROOT)


@impl
def tox_add_core_config(core_conf: ConfigSet, state: State) -> None:
    """Where any of these is missing, tox installs them into an environment of its own and starts again there."""
    core_conf.loaders.insert(0, MemoryLoader(requires=list(NEEDED)))


if not metadata.entry_points(group="tox", name="repro-harness"):
    try:
        MANAGER.manager.register(import_module("harness.plugins.tox"))
    except ModuleNotFoundError as missing:
        if missing.name not in {each.name for each in NEEDED}:
            raise
