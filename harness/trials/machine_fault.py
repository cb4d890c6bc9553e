"""Tells a failed install that is the machine's fault from one that is the package's."""

import re
import shutil
from pathlib import Path

_RAN_OUT = re.compile(r"No space left on device|Disk quota exceeded|Cannot allocate memory|Killed signal terminated")
_LEAST_FREE = 2**20


def is_machines_fault(output: str, folder: Path) -> bool:
    """Return whether the output says that disk or memory ran out, or the disk of `folder` is full now."""
    return bool(_RAN_OUT.search(output)) or shutil.disk_usage(folder).free < _LEAST_FREE
