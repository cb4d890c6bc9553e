"""The host with no sandbox: Windows, macOS, or a Linux that refuses one."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.platforms.processes import ended


@pytest.fixture
def native(project, index):
    index.history("tiny", "c")
    refusing = project.write("bin/bwrap", "#!/bin/sh\nexit 1\n")
    refusing.chmod(0o755)
    project.env["PATH"] = f"{refusing.parent}{os.pathsep}{os.environ['PATH']}"
    return project


@pytest.mark.parametrize("killed", [False, True])
def test_a_daemon_ends_with_its_trial_or_with_a_killed_harness(native, killed):
    noted, proceed = native.root / "pid", native.root / "proceed"
    daemon = f"import os, time; os.mkdir({str(noted)!r} + str(os.getpid())); time.sleep(600)"
    starter = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {daemon!r}], start_new_session=True)"
    body = f"""
        import os, subprocess, sys, time
        subprocess.check_call([sys.executable, "-c", {starter!r}])
        while not os.path.exists({str(proceed)!r}):
            time.sleep(0.05)
    """
    native.add(body=body)
    with native.start("run", "bug", stdout=subprocess.DEVNULL) as run:
        while not (found := list(native.root.glob("pid*"))):
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.05)
        orphan = psutil.Process(int(found[0].name[3:]))
        run.kill() if killed else proceed.touch()
        assert run.wait() == 0 or killed
    assert ended([orphan])


@pytest.mark.skipif(sys.platform != "win32", reason="the job object")
def test_on_windows_a_crash_is_a_signal_and_memory_is_limited(native):
    native.add("crash", "import faulthandler\nfaulthandler._read_null()", symptom='signal = "SIGSEGV"')
    native.add("greedy", "import time\nheld = b'x' * 2**29\ntime.sleep(60)", header='memory = "400MiB"')
    details = [cell["detail"] for cell in native.repro("matrix", "--json").json["cells"]]
    assert details == ["killed by SIGSEGV", "passed its memory limit"]
