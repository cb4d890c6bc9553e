"""Runs scripts in forks of one process that has their imports loaded. `shrinking.forks` is the other end.

usage: serve_forks.py IMPORTS

Each line from the pipe `requests` is a script with its arguments and time limit. Each line into the pipe `replies` is
what one did: its status, its output and the launcher's notes. Every script starts with the same files.
"""

import json
import os
import select
import shutil
import signal
import sys
import tempfile
import threading
import time

assert sys.platform != "win32"
LAUNCHER = sys.modules["_repro_launch"]
KEPT_OUTPUT = 2**22


def entries(folders):
    # type: (list[str]) -> set[str]
    return {os.path.join(folder, name) for folder in folders for name in os.listdir(folder)}


def remove(path):
    # type: (str) -> None
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        os.unlink(path)


def become_script(request, output, report):
    # type: (dict[str, list[str]], int, str) -> None
    """Run the script as the launcher would, and leave through the interpreter's own exit."""
    os.setsid()
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.environ["REPRO_REPORT"] = LAUNCHER.__dict__["REPORT"] = report
    sys.modules["__main__"] = LAUNCHER
    LAUNCHER.note("started", True)
    LAUNCHER.run_script(request["argv"])
    sys.exit(0)


def wait(child, seconds):
    # type: (int, float) -> tuple[int, bool]
    """Return the child's status and whether it ran out of time, once its process group is gone."""
    deadline = time.monotonic() + seconds
    ended, status = os.waitpid(child, os.WNOHANG)
    while not ended and time.monotonic() < deadline:
        select.select([], [], [], 0.002)
        ended, status = os.waitpid(child, os.WNOHANG)
    try:  # noqa: SIM105
        os.killpg(child, signal.SIGKILL)
    except OSError:
        pass
    if not ended:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status), not ended


def serve():
    # type: () -> None
    requests, replies = open("requests", "rb"), open("replies", "wb")  # noqa: SIM115
    for name in ("requests", "replies", sys.argv[0]):
        os.unlink(name)
    work, own = os.getcwd(), tempfile.mkdtemp()
    exec(sys.argv[1], {})
    if threading.active_count() > 1:
        sys.exit("the imports started a thread, which a fork would lack")
    pristine, report = os.path.join(own, "work"), os.path.join(own, "report")
    shutil.copytree(work, pristine, symlinks=True)
    folders = [os.environ["TMPDIR"], os.environ["HOME"]]
    before = entries(folders)
    for line in requests:
        request = json.loads(line.decode())
        for path in (entries(folders) - before) | entries([work]):
            remove(path)
        for name in os.listdir(pristine):
            source = os.path.join(pristine, name)
            shutil.copytree(source, name) if os.path.isdir(source) else shutil.copy2(source, name)
        with open(request["argv"][0], "wb") as script:
            script.write(request["source"].encode())
        os.mkdir(report)
        output = tempfile.TemporaryFile()  # noqa: SIM115
        child = os.fork()
        if not child:
            requests.close()
            replies.close()
            become_script(request, output.fileno(), report)
        status, late = wait(child, request["timeout"])
        size = os.fstat(output.fileno()).st_size
        text = os.pread(output.fileno(), KEPT_OUTPUT, max(size - KEPT_OUTPUT, 0)).decode(errors="replace")
        output.close()
        notes = {}
        for name in os.listdir(report):
            with open(os.path.join(report, name), errors="replace") as note:
                notes[name] = note.read(KEPT_OUTPUT)
        remove(report)
        reply = {"status": status, "late": late, "output": text, "complete": size <= KEPT_OUTPUT, "notes": notes}
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    serve()
