"""Runs a command, and writes its wall time, CPU time and peak memory into the file FIGURES.

usage: stopwatch.py FIGURES COMMAND...

A process's peak memory starts at its parent's, so the harness is started from this small one.
"""

import os
import sys
import time

figures, *command = sys.argv[1:]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
wall = time.perf_counter() - start
with open(figures, "w") as file:
    print(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
