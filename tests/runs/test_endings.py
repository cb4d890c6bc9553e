"""Exit 0 is evidence only if the script got to its end or chose to stop, and a hang only if it happens twice."""

import subprocess
import sys

import pytest

from harness.environments.cache import Cache
from harness.environments.venv import Environment
from harness.platforms.base import Observation, Trial
from harness.platforms.stage import INSIDE
from harness.trials.runner import Runner

LIBRARY = "import ctypes, os, sys\nstop = sys.exit\ndef leave(): sys.exit()\ndef drop(): os._exit(0)\n"
REACHED = {
    "lib.leave()\nprint()": False,
    "lib.drop()\nprint()": False,
    "lib.ctypes.pythonapi.Py_Exit(0)\nprint()": False,
    "assert lib.leave()": False,
    "if __name__ == '__main__':\n    lib.leave()\n    print()": False,
    "if __name__ == '__main__':\n    print()\n    lib.leave()": True,
    "print(); lib.leave()": True,
    "lib.drop()": True,
    "assert lib": True,
    "sys.exit(0)\nprint()": True,
    "exit()\nprint()": True,
    "def stop(): os._exit(0)\nstop()\nprint()": True,
    "os.execl(sys.executable, 'python', '-c', '')\nprint()": True,
    "import pickle\nassert pickle.loads(pickle.dumps(os._exit)) is os._exit": True,
    "if __name__ != '__main__':\n    print()": True,
}


def launch(folder, script, before="pass"):
    for name in ("work", "site", "report"):
        (folder / name).mkdir()
    (folder / "site/lib.py").write_text(LIBRARY)
    (folder / "work/bug.py").write_text(script)
    start = f"import sys; {before}; del sys.argv[0]; exec(open(sys.argv[0]).read())"
    command = [sys.executable, "-c", start, INSIDE / "launch.py", "0", "60", "script", "bug.py"]
    env = {"REPRO_REPORT": str(folder / "report"), "PYTHONPATH": str(folder / "site")}
    return subprocess.run(command, cwd=folder / "work", env=env, capture_output=True, text=True)


@pytest.mark.parametrize("body", REACHED)
def test_the_launcher_notes_whether_the_end_was_reached_or_chosen(tmp_path, body):
    assert launch(tmp_path, f"import os, sys, lib\n{body}\n").stderr == ""
    assert (tmp_path / "report/reached").exists() == REACHED[body]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
def test_on_macos_the_script_does_not_run_in_a_forked_child(tmp_path):
    done = launch(
        tmp_path,
        "import os, sys\nprint(os.getpid() == sys.first)",
        "import os; sys.platform, sys.first = 'darwin', os.getpid()",
    )
    assert done.stdout == "True\n"


def test_a_library_that_exits_on_import_has_not_fixed_the_bug(project, index):
    index.add("tiny", "1.0", "import sys\nsys.exit()")
    project.add()
    cell = project.repro("run", "bug", "--json", status=None).cell
    assert cell["outcome"] == "other" and "before its last statement" in cell["detail"]


@pytest.mark.parametrize("second", [Observation(exit=0), Observation(stopped="timeout")])
def test_the_second_run_after_a_timeout_stands(tmp_path, second):
    class Stalling:
        runs = iter([Observation(stopped="timeout"), second])

        def run(self, trial):
            return next(self.runs)

    trial = Trial(Environment(tmp_path, None), ("bug.py",))
    assert Runner(Cache(tmp_path), 1).run(trial, Stalling()) is second
