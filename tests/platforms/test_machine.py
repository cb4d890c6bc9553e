"""The machine's disk, load and libraries never decide a cell."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.environments.cache import Cache
from harness.environments.tools import library_variables
from harness.errors import HarnessError
from harness.platforms import clock, disk, watch
from tests.support.local_wheels import LocalWheels

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and /dev/full")
COMPLAINS = "open('/dev/full', 'wb', 0).write(b'x')"
FILLS_AND_FREES = "import tempfile; tempfile.TemporaryFile().write(bytes(5 * 2**20))"


@pytest.fixture
def wheels(tmp_path):
    wheels = LocalWheels(tmp_path)
    yield wheels
    wheels.cache.close()


@pytest.mark.parametrize(("free", "source"), [(2**19, "pass"), (2**30, COMPLAINS), (5 * 2**20, FILLS_AND_FREES)])
def test_a_trial_that_may_have_met_a_full_disk_is_not_judged(wheels, monkeypatch, free, source):
    monkeypatch.setattr(disk, "_free", lambda folder: free)
    with pytest.raises(HarnessError, match="the cache's disk"):
        wheels.output([], source)


def test_a_trial_with_room_is_judged_whatever_it_says_of_space(wheels, monkeypatch):
    monkeypatch.setattr(disk, "_free", lambda folder: 2**40)
    assert "No space left" in wheels.output([], COMPLAINS)
    monkeypatch.setattr(disk, "_free", lambda folder: 20 * 2**20)
    assert wheels.output([], FILLS_AND_FREES) == ""


@pytest.mark.parametrize(
    ("runnable", "tasks_per_core", "cpu", "fair"),
    [
        (0, 8, 1 / 8, 1 / 8),  # short-lived children that were never seen
        (1, 1, 1 / 8, 1 / 8),  # a machine that seems idle, as under a container's quota
        (0, 8, 0, 1),  # a deadlock on a busy machine
        (1, 1, 1, 1),  # an endless loop on an idle one
    ],
)
def test_the_clock_counts_only_what_an_idle_machine_would_have_taken(monkeypatch, runnable, tasks_per_core, cpu, fair):
    now = [0.0]
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(clock, "_tasks_per_core", lambda: tasks_per_core)
    timer = clock.Clock()
    timer.knows_load = True
    for second in range(1, 11):
        now[0] = second
        timer.look(runnable, reading_disk=False)
        timer.sample([], cpu * second)
    assert timer.fair == pytest.approx(10 * fair)


def test_a_kill_for_the_machines_lack_of_memory_is_not_judged(wheels, monkeypatch):
    source = "import os; os.kill(os.getpid(), 9)"
    monkeypatch.setattr(watch, "_memory_kills", lambda: 0)
    assert wheels.output([], source) == ""
    monkeypatch.setattr(watch, "_memory_kills", iter(range(9)).__next__)
    with pytest.raises(HarnessError, match="ran out of memory"):
        wheels.output([], source)


def test_without_a_sandbox_a_socket_fits_deep_in_the_temporary_folder(wheels):
    source = (
        "import os, socket, tempfile; folder = os.path.realpath(tempfile.gettempdir())\n"
        "socket.socket(socket.AF_UNIX).bind(folder + '/' + 's' * 80); print(list(folder))"
    )
    folder = Path("".join(eval(wheels.output([], source, on="native"))))  # in letters, since results hide the path
    assert folder.name.startswith("repro-") and not folder.exists()


def test_the_temporary_folder_of_a_killed_harness_is_removed(tmp_path):
    source = (
        "import os, pathlib, sys; from harness.environments.cache import Cache\n"
        "with Cache(pathlib.Path(sys.argv[1])).short_scratch() as folder: print(folder, flush=True); os._exit(0)"
    )
    folder = Path(subprocess.check_output([sys.executable, "-c", source, tmp_path], text=True).strip())
    assert folder.is_dir()
    (cache := Cache(tmp_path)).own_folder()
    cache.close()
    assert not folder.exists()


def test_a_python_that_was_moved_from_where_it_looks_for_libpython_is_told_where_that_is(tmp_path):
    libraries = list(Path(sys.base_prefix).glob("lib/libpython3.*.so*"))
    executable = os.path.realpath(sys.executable)
    if not libraries or b"libpython" not in subprocess.check_output(["ldd", executable]):
        pytest.skip("needs a Python with a shared libpython")
    for folder in ("bin", "lib"):
        (tmp_path / folder).mkdir()
    moved = shutil.copy(executable, tmp_path / "bin")
    for library in libraries:
        (tmp_path / "lib" / library.name).symlink_to(library)
    if str(tmp_path).encode() in subprocess.check_output(["ldd", moved], env={"PATH": os.defpath}):
        pytest.skip("this Python looks beside itself")
    assert library_variables(moved) == {"LD_LIBRARY_PATH": str(tmp_path / "lib")}
