"""Scripts that misbehave get the right outcome and harm nothing. One sweep runs them all."""

import os
import socket
import sys

import psutil
import pytest

from tests.support.index import Index
from tests.support.project import Project

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs the sandbox"),
    pytest.mark.xdist_group("misbehaving"),
]

MARK = f"left-behind-{os.urandom(4).hex()}"
BUG = "raise TypeError('the bug')"
SLEEPER = f"[sys.executable, '-S', '-c', 'import time; time.sleep(600)', '{MARK}']"
REFUSED = "try:\n    {}\nexcept OSError:\n    pass\nelse:\n    sys.exit('allowed')"

# id: the script, the rest of the repro, its outcome, and the start of its detail
CASES = {
    "vast-output": (f"for _ in range(1024): os.write(1, b'x' * 2**20)\n{BUG}", {}, "reproduced", "TypeError"),
    "vast-output-searched": ("os.write(1, b'x' * 2**25)", {"symptom": "output = 'y'"}, "other", "it printed too much"),
    "not-utf8": (r"os.write(1, b'\xff\xfe\x00'); raise TypeError('the bug \udcff')", {}, "reproduced", "TypeError"),
    "colours": (r"print('\x1b[31mred\x1b[0m alert')", {"symptom": "output = 'red alert'"}, "reproduced", "red alert"),
    "reads-stdin": ("input()", {}, "other", "EOFError"),
    "daemon": (f"subprocess.Popen({SLEEPER}, start_new_session=True)", {}, "clean", ""),
    "many-processes": (
        "for _ in range(700): os.posix_spawn('/bin/sleep', ['sleep', '600'], {})\ntime.sleep(600)",
        {},
        "other",
        "passed the limit on processes",
    ),
    "ignores-sigterm": (
        f"subprocess.Popen({SLEEPER})\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
        "def stuck(): time.sleep(600)\nstuck()",
        {"header": "timeout = 1", "symptom": "hangs = true"},
        "reproduced",
        "hangs in stuck (ignores-sigterm.py:",
    ),
    "kills-its-parent": ("os.kill(os.getppid(), signal.SIGKILL)\n" + BUG, {}, "reproduced", "TypeError"),
    "hard-exit": ("os._exit(7)", {}, "other", "exit 7"),
    "segfault": ("os.kill(os.getpid(), signal.SIGSEGV)", {"symptom": "signal = 'SIGSEGV'"}, "reproduced", "killed by"),
    "exit-139": ("sys.exit(139)", {"symptom": "signal = 'SIGSEGV'"}, "other", "exit 139"),
    "fills-memory": (
        "kept = [b'x' * 2**20 * n for n in [10] * 20]\ntime.sleep(600)",
        {"header": "memory = '100MiB'"},
        "other",
        "passed its memory limit",
    ),
    "fills-shared-memory": (
        "open('/dev/shm/x', 'wb').write(bytes(2**22))",
        {"header": "shared-memory = '1MiB'"},
        "other",
        "OSError: [Errno 28]",
    ),
    "address-space": (
        "bytes(2**32)",
        {"header": "address-space = '1GiB'", "symptom": "raises = 'MemoryError'"},
        "reproduced",
        "MemoryError",
    ),
    "fake-traceback": ("print('Traceback (most recent call last):\\nTypeError: the bug')", {}, "clean", ""),
    "replaces-the-hook": (f"sys.excepthook = lambda *args: None\n{BUG}", {}, "reproduced", "TypeError"),
    "chained": (f"try: {BUG}\nexcept TypeError: raise KeyError(1)", {}, "reproduced", "TypeError"),
    "chain-suppressed": (f"try: {BUG}\nexcept TypeError: raise KeyError(1) from None", {}, "other", "KeyError"),
    "fails-in-a-thread": (
        f"import threading\ndef work(): {BUG}\nthreading.Thread(target=work).start()",
        {},
        "clean",
        "",
    ),
    "fails-in-a-fork": (f"if not os.fork(): {BUG}\nos.wait()", {}, "clean", ""),
    "fails-in-a-spawned-child": (
        f"import multiprocessing\ndef work(): {BUG}\nif __name__ == '__main__':\n"
        "    child = multiprocessing.get_context('spawn').Process(target=work)\n"
        "    child.start(); child.join(); sys.exit(child.exitcode)",
        {},
        "other",
        "exit 1: TypeError: the bug",
    ),
    "locks-its-folder": ("os.mkdir('a'); open('a/b', 'w'); os.chmod('a', 0)", {}, "clean", ""),
    "writes-to-site-packages": (REFUSED.format("import tiny; open(tiny.__file__, 'a')"), {}, "clean", ""),
    "writes-home": ("open(os.path.expanduser('~/.bashrc'), 'x')", {}, "clean", ""),
    "reads-the-callers-files": (REFUSED.format("open(os.environ['THEIRS'])"), {}, "clean", ""),
    "reads-the-callers-variables": ("assert 'SECRET' not in os.environ", {}, "clean", ""),
    "sees-other-processes": ("assert sum(name.isdigit() for name in os.listdir('/proc')) == 2", {}, "clean", ""),
    "reaches-the-hosts-loopback": (
        REFUSED.format("import socket; socket.create_connection(('127.0.0.1', int(os.environ['PORT'])))"),
        {},
        "clean",
        "",
    ),
    "has-its-own-loopback": (
        "import socket\nserver = socket.create_server(('localhost', 0))\n"
        "socket.create_connection(server.getsockname())\nassert [name for _, name in socket.if_nameindex()][0] == 'lo'",
        {},
        "clean",
        "",
    ),
    "runs-a-console-script": ("assert subprocess.check_output(['tiny-tool']) == b'hello\\n'", {}, "clean", ""),
    "reads-a-listed-file": (
        "assert sorted(os.listdir('.')) == ['data.txt', 'reads-a-listed-file.py']",
        {"header": "files = ['data.txt']"},
        "clean",
        "",
    ),
}


@pytest.fixture(scope="module")
def swept(tmp_path_factory, shared_cache):
    index = Index()
    index.add("tiny", "1.0", "def main(): print('hello')", scripts={"tiny-tool": "tiny:main"})
    project = Project(tmp_path_factory.mktemp("sweep") / "project", shared_cache, index)
    project.write("repros/data.txt", "listed")
    with socket.create_server(("127.0.0.1", 0)) as listening:
        env = f"env = {{THEIRS = '{project.write('secret.txt', 'x')}', PORT = '{listening.getsockname()[1]}'}}"
        for name, (body, parts, _, _) in CASES.items():
            parts = {**parts, "header": f"{parts.get('header', '')}\n{env}"}
            project.add(name, f"import os, signal, subprocess, sys, time\n{body}\n", **parts)
        run = project.repro("matrix", "--require-isolation", "--json", env={"SECRET": "x", "HOME": str(project.root)})
    index.close()
    return project, {cell["repro"]: cell for cell in run.json["cells"]}


@pytest.mark.parametrize("name", CASES)
def test_the_outcome(swept, name):
    cell, (_, _, outcome, detail) = swept[1][name], CASES[name]
    assert (cell["outcome"], cell["detail"][: len(detail) or None]) == (outcome, detail)


def test_nothing_is_left_behind(swept):
    project, _ = swept
    assert [each for each in psutil.process_iter(["cmdline"]) if MARK in (each.info["cmdline"] or ())] == []
    assert list((project.cache / "running").iterdir()) == []
    assert not (project.root / ".bashrc").exists()
    assert (project.root / "results" / "vast-output.jsonl").stat().st_size < 5000
