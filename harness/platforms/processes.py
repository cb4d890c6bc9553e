"""Finds a trial's processes without reading all of the machine's at every look."""

from contextlib import suppress
from pathlib import Path

import psutil

from harness.platforms import reaper


class NewProcesses:
    """The processes that started after this object was made. Make it just before a trial starts."""

    def __init__(self) -> None:
        # Elsewhere the number of a process that has ended is given out again too soon to go by it.
        self._older = set(psutil.pids()) if psutil.LINUX else set()

    def marked(self, folder: Path) -> list[psutil.Process]:
        """Return those that have the mark of the trial whose scratch folder this is."""
        found = []
        for pid in self._pids():
            with suppress(psutil.Error, OSError):
                if reaper.is_marked(process := psutil.Process(pid), str(folder)):
                    found.append(process)
        return found

    def tree(self, root: psutil.Process) -> list[psutil.Process]:
        """Return a process that started after this object was made, and all that descend from it."""
        with suppress(psutil.Error):
            if not psutil.LINUX:
                return [root, *root.children(recursive=True)]
            children: dict[int, list[psutil.Process]] = {}
            for pid in self._pids():
                with suppress(psutil.Error):
                    process = psutil.Process(pid)
                    children.setdefault(process.ppid(), []).append(process)
            found = [root] if root.is_running() else []
            for parent in found:
                found += children.pop(parent.pid, ())
            return found
        return []

    def _pids(self) -> set[int]:
        pids = set(psutil.pids())
        self._older &= pids
        return pids - self._older
