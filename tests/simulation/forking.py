"""Runs the real `repro` command in forks of a process that has imported it, which saves most of a command's time.

Run as a script, this is that process: it reads one command on each line of its input, and answers with the exit status.
"""

import gc
import importlib
import itertools
import json
import os
import pkgutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

TIME_LIMIT = 600
NOT_PRELOADED = ("__main__", ".inside", ".plugins", ".cluster", ".engine", ".container", ".job", ".windows", ".html")


class Forker:
    """Starts the process for the harness in the folder `source`, and sends commands to it."""

    def __init__(self, source):
        env = os.environ | {"PYTHONPATH": str(source)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen([sys.executable, "-P", __file__], env=env, **pipes)

    def run(self, args, folder, env, stop=None):
        """Return a command's status, output and errors. `stop` is a signal, and the step at which it is sent."""
        with tempfile.TemporaryDirectory() as printed:
            print(json.dumps([args, str(folder), env, stop, printed]), file=self._process.stdin, flush=True)
            status = int(self._process.stdout.readline())
            return status, *(Path(printed, name).read_text("utf-8") for name in ("1", "2"))

    def close(self):
        self._process.communicate()


def _signal_at(number, step):
    """Signal this process at its n-th operation on a file or a process, a point that load does not move."""
    steps, own = itertools.count(1), os.getpid()

    def count(event, _):
        if event.startswith(("open", "os.mkdir", "os.re", "os.link", "subprocess.")) and next(steps) == step:
            os.kill(own, number)

    sys.addaudithook(count)


def _run_command(args, folder, env, stop, printed):
    from harness.cli.main import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream in (1, 2):
        os.dup2(os.open(f"{printed}/{stream}", os.O_WRONLY | os.O_CREAT), stream)
    sys.argv = ["repro", *args]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.alarm(TIME_LIMIT)
    if stop:
        _signal_at(*stop)
    try:
        main()
    except SystemExit as end:
        return end.code
    except BaseException:
        traceback.print_exc()
    return 1


def _serve():
    import harness

    own = (module.name for module in pkgutil.walk_packages(harness.__path__, "harness."))
    for name in (*own, "requests", "filelock", "netrc", "encodings.idna", "encodings.cp437", "encodings.utf_8_sig"):
        if not any(part in name for part in NOT_PRELOADED):
            with suppress(ImportError):
                importlib.import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            status = 1
            try:
                status = _run_command(*json.loads(line))
                sys.stdout.flush()
                sys.stderr.flush()
            finally:
                os._exit(status or 0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
