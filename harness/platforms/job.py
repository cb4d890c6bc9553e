"""A Windows job object: it knows every process of a trial, and ends them when the harness lets go of it or dies."""

import os
import sys
from contextlib import suppress
from typing import Any

import psutil

assert sys.platform == "win32"

import win32job  # noqa: E402


class JobObject:
    """A new job object, which a trial's first process joins by its name."""

    def __init__(self, address_space: int | None) -> None:
        self.name = f"repro-{os.urandom(8).hex()}"
        create: Any = win32job.CreateJobObject  # its stubs say that it returns None
        self._handle = create(None, self.name)
        limits = win32job.QueryInformationJobObject(self._handle, win32job.JobObjectExtendedLimitInformation)
        flags = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | win32job.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
        if address_space:  # the nearest that Windows has: what a process may commit
            flags |= win32job.JOB_OBJECT_LIMIT_PROCESS_MEMORY
            limits["ProcessMemoryLimit"] = address_space
        limits["BasicLimitInformation"]["LimitFlags"] = flags
        win32job.SetInformationJobObject(self._handle, win32job.JobObjectExtendedLimitInformation, limits)

    def processes(self) -> list[psutil.Process]:
        found = []
        for pid in win32job.QueryInformationJobObject(self._handle, win32job.JobObjectBasicProcessIdList):
            with suppress(psutil.Error):
                found.append(psutil.Process(pid))
        return found

    def close(self) -> None:
        self._handle.Close()
