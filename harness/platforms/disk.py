"""Notices when a trial may have met a full disk, so that the disk never decides a cell."""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from harness.errors import HarnessError
from harness.platforms.base import Limits
from harness.platforms.stage import Stage, read_untrusted

_FULL = 2**20  # free bytes below which a disk counts as full
_BYTES_PER_FILE = 2**16  # what each file that a disk can still create counts for
_NO_SPACE = re.compile(rb"o space left on device|\[Errno 28\]|not enough space on the disk|database or disk is full")
_NO_QUOTA = re.compile(rb"\[Errno \d+\] Dis[ck] quota exceeded")


class DiskWatch:
    """Watches the free space of the disks that one trial writes to. Make it just before the trial starts."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._least = {folder: _free(folder) for folder in (stage.root, stage.work, stage.tmp)}

    def sample(self) -> None:
        """Raise HarnessError if a disk is full now, or was when it was last looked at."""
        for folder, least in self._least.items():
            self._least[folder] = min(least, _free(folder))
            if self._least[folder] < _FULL:
                raise self._error(folder, "is full")

    def finish(self, output: bytes) -> None:
        """Raise HarnessError if the trial that has ended may have filled a disk, even if it freed the space again.

        Where there was room for all that a trial may write, a complaint about space is the script's own affair, as
        with /dev/full or its shared memory.
        """
        self.sample()
        folder, least = min(self._least.items(), key=lambda item: item[1])
        if _NO_QUOTA.search(output):
            raise self._error(folder, "has reached your quota")
        if least < min(self._stage.trial.limits.disk, Limits().disk):
            written = read_untrusted(self._stage.report / "written", 30)
            if _NO_SPACE.search(output) or (written.isdigit() and int(written) > least - _FULL):
                raise self._error(folder, f"had only {least // 10**6} MB free, which may be too little for this trial")

    def _error(self, folder: Path, state: str) -> HarnessError:
        if folder.is_relative_to(self._stage.root.parent):
            return HarnessError(f"the cache's disk {state}; `repro gc` frees some of it")
        return HarnessError(f"the disk of {folder.parent if folder == self._stage.tmp else folder} {state}")


def _free(folder: Path) -> int:
    """Return the bytes that can still be written there. A folder that is gone or read-only sets no limit."""
    with suppress(OSError):
        if sys.platform == "win32":
            return shutil.disk_usage(folder).free
        disk = os.statvfs(folder)
        if disk.f_blocks and not disk.f_flag & os.ST_RDONLY:
            return min(disk.f_bavail * disk.f_frsize, disk.f_favail * _BYTES_PER_FILE if disk.f_files else sys.maxsize)
    return sys.maxsize
