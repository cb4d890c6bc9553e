"""Starts a trial on Windows, and waits for it.

usage: supervise.py FOLDER

FOLDER/orders holds the command, its working folder, its variables and the name of a job object. Joining the job
before anything is started lets no process escape it. The status is written to FOLDER/ended, since Wine passes on
only its lowest byte, and would make 256 a success.
"""

import ast
import os
import subprocess
import sys

SYSTEM = "COMSPEC NUMBER_OF_PROCESSORS OS PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA SYSTEMDRIVE SYSTEMROOT WINDIR"
JOB_OBJECT_ASSIGN_PROCESS, THIS_PROCESS = 1, -1


def join(job):
    # type: (str) -> None
    if sys.platform == "win32":
        import ctypes
        from ctypes.wintypes import HANDLE

        kernel = ctypes.windll.kernel32
        handle = HANDLE(kernel.OpenJobObjectW(JOB_OBJECT_ASSIGN_PROCESS, False, job))
        if not kernel.AssignProcessToJobObject(handle, HANDLE(THIS_PROCESS)):
            raise ctypes.WinError()
        kernel.CloseHandle(handle)  # the harness must hold the last one


def supervise(folder):
    # type: (str) -> int
    with open(os.path.join(folder, "orders")) as orders:
        command, cwd, given, job = ast.literal_eval(orders.read())
    if job:
        join(job)
    env = {name: os.environ[name] for name in SYSTEM.split() if name in os.environ}
    process = subprocess.Popen(command, cwd=cwd, env=dict(env, **given))
    while process.returncode is None:
        try:  # noqa: SIM105 - importing contextlib would slow every trial
            process.wait()
        except KeyboardInterrupt:  # meant for a shell
            pass
    if os.path.exists(os.path.join(folder, "started")):
        with open(os.path.join(folder, "ended"), "w") as ended:
            ended.write(ascii((process.returncode, 0)))
    return 1 if process.returncode else 0


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[1]))
