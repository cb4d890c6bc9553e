"""A real scheduler and real workers on loopback. Each has its own folder and cache, as on a machine of its own."""

import json
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the cells are Linux ones")]
SLOW = "import time, tiny\ntime.sleep({})\nassert tiny.work() == 42\n"


def until(found, what):
    deadline = time.monotonic() + 240
    while not (value := found()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


def trials(worker):
    with suppress(psutil.Error):
        return [each for each in psutil.Process(worker.pid).children(recursive=True) if "bug.py" in each.cmdline()]
    return []


class Cluster:
    def __init__(self, folder, env):
        self._folder, self._env, self._processes = folder, env, []
        file = folder / "scheduler.json"
        # It has no harness on its path, and needs none.
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file, PYTHONPATH="")
        self.address = json.loads(until(lambda: file.exists() and file.read_text(), "the scheduler"))["address"]

    def workers(self, *resources):
        started = [
            self._start(
                "worker", self.address, "--nthreads", "1", "--no-nanny", *(("--resources", each) if each else ())
            )
            for each in resources
        ]
        for worker in started:
            until(lambda log=worker.log: "Registered to" in log.read_text(), "a worker")
        return started

    def _start(self, kind, *args, **env):
        home = self._folder / f"{kind}-{len(self._processes)}"
        home.mkdir()
        command = [sys.executable, "-m", "dask", kind, "--host", "127.0.0.1", "--no-dashboard", *map(str, args)]
        command += ["--dashboard-address", "127.0.0.1:0"]
        env = self._env | {"REPRO_CACHE_DIR": str(home / "cache"), "TMPDIR": str(home)} | env
        with (home / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=home, env=env, stdout=log, stderr=log)
        process.log = home / "log"
        self._processes.append(process)
        return process

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path, project):
    cluster = Cluster(tmp_path, project.env)
    yield cluster
    cluster.close()


def test_cells_run_where_they_can_and_are_reused(project, index, cluster):
    index.history("tiny", "cBBc")
    project.write("repros/data/answer.txt", "42")
    project.add(
        body="import tiny\nassert tiny.work() == int(open('data/answer.txt').read())", header='files = ["data"]'
    )
    project.empty_cache()
    cluster.workers("linux=1", "")
    command = ("matrix", "--platform", "linux", "--platform", "macos", "--scheduler", cluster.address, "--json")
    cells = project.repro(*command).json["cells"]
    assert [cell["outcome"] for cell in cells] == ["clean", "reproduced", "reproduced", "clean", *["skipped"] * 4]
    assert cells[-1]["detail"].startswith("no worker can take it")
    assert cells[1]["log"].startswith(str(project.cache))
    assert not (project.cache / "wheels").exists()
    again = project.repro(*command, "--require-platform", status=3).json["cells"]
    assert [(cell["stored"], cell["outcome"] == "error") for cell in again] == [(True, False)] * 4 + [(False, True)] * 4
    assert all(cell["stored"] for cell in project.repro("matrix", "--json").json["cells"])
    assert len(project.ledger()) == 4


def test_the_cell_of_a_killed_worker_is_run_by_another(project, index, cluster):
    index.history("tiny", "BBcc")
    project.add(body=SLOW.format(2))
    doomed, _ = cluster.workers("", "")
    with project.start("matrix", "--scheduler", cluster.address, "--json") as sweep:
        running = until(lambda: trials(doomed), "a trial")
        doomed.kill()
        out, err = sweep.communicate(timeout=300)
    assert sweep.returncode == 0, err
    assert "a worker was lost" in err
    assert [cell["outcome"] for cell in json.loads(out)["cells"]] == ["reproduced", "reproduced", "clean", "clean"]
    assert len(project.ledger()) == 4
    assert all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in running)


def test_an_interrupt_stops_the_trials_and_a_lost_scheduler_is_an_error(project, index, cluster):
    index.history("tiny", "B")
    project.add(body=SLOW.format(3000), header="timeout = 3600")
    (worker,) = cluster.workers("")
    for stop, status, message in [
        (lambda sweep: sweep.send_signal(signal.SIGTERM), 130, "interrupted"),
        (lambda sweep: cluster.scheduler.kill(), 3, "the scheduler was lost"),
    ]:
        until(lambda: not trials(worker), "the trial to end")
        with project.start("matrix", "--scheduler", cluster.address) as sweep:
            until(lambda: trials(worker), "a trial")
            stop(sweep)
            _, err = sweep.communicate(timeout=300)
        assert (sweep.returncode, message in err, "Traceback" in err) == (status, True, False), err
    assert project.ledger() == []
