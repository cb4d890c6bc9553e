"""Checks of the Pythons and programs under the cache's `tools`, which are made in place since they cannot be moved."""

import os
import subprocess
from functools import cache as remembered
from pathlib import Path

from harness.environments import manifest
from harness.environments.cache import Cache

_COMPLETE = ".complete"  # empty where a harness that wrote no manifests made the tool


def mark_whole(prefix: Path) -> None:
    """Record that a tool is finished, and which files it has."""
    manifest.write(prefix)
    (prefix / _COMPLETE).write_text(f"see {manifest.MANIFEST}\n")


def is_whole(cache: Cache, prefix: Path | str) -> bool:
    """Return whether a tool has all the files that it was finished with. One outside the cache is not ours to doubt."""
    prefix = Path(prefix)
    if not prefix.is_relative_to(cache.root / "tools"):
        return True
    try:
        if not (prefix / _COMPLETE).stat().st_size and not (prefix / manifest.MANIFEST).exists():
            mark_whole(prefix)
    except OSError:
        return False
    return cache.check(prefix.relative_to(cache.root).as_posix()) is not None


@remembered
def library_variables(executable: str) -> dict[str, str]:
    """Return the variable by which a Python finds its own libpython, or nothing if it does so unaided.

    The builds of GitHub's setup-python look for it in a fixed folder, which is elsewhere on a self-hosted runner. They
    then fail to start, or start with the system's libpython.
    """
    lib = Path(os.path.realpath(executable)).parent.parent / "lib"
    if lib == Path("/usr/lib") or not any(lib.glob("libpython3.*.so*")):
        return {}
    # This has the program's loader list what it would load, and start nothing.
    listing = {"LD_TRACE_LOADED_OBJECTS": "1"}
    try:
        done = subprocess.run(
            [executable, "-V"], env=listing, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
    except (OSError, subprocess.SubprocessError):
        return {}
    lines = [line.partition("=>")[2] for line in os.fsdecode(done.stdout).splitlines() if "libpython3" in line]
    found = all(Path(line.rpartition(" (")[0].strip()).parent.resolve() == lib for line in lines)
    return {} if found and done.returncode == 0 else {"LD_LIBRARY_PATH": str(lib)}
