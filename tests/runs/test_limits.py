"""Limits that no header sets, and the clock under load."""

import os
import subprocess
import sys

import pytest

from harness.environments.cache import Cache
from harness.environments.environments import Environments
from harness.environments.lock import Lock
from harness.environments.target import HOST_OS
from harness.platforms.base import Limits, Trial
from harness.platforms.registry import Platforms
from harness.spec.matrix import BUILT_IN
from tests.support.project import PYTHON


@pytest.fixture
def observe(shared_cache):
    cache = Cache(shared_cache)
    host = Platforms(BUILT_IN, cache).get(HOST_OS)
    with Environments(cache, {}, None).build(Lock(()), host.python(PYTHON), host) as environment:
        yield lambda source, **limits: host.run(Trial(environment, ("s.py",), source, limits=Limits(**limits)))
    cache.close()


def test_a_script_that_fills_the_temp_folder_is_stopped(observe):
    source = "import tempfile, time\nopen(tempfile.mktemp(), 'wb').write(b'x' * 2**22)\ntime.sleep(600)"
    assert observe(source, disk=2**20).stopped == "disk"


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/proc/self/schedstat"), reason="needs the scheduler's statistics")
def test_load_invents_no_hang(observe):
    core = min(os.sched_getaffinity(0))
    spin = f"import os, time\nos.sched_setaffinity(0, [{core}])\nwhile time.process_time() < {{}}: pass"
    rivals = [subprocess.Popen([sys.executable, "-c", spin.format(60)], start_new_session=True) for _ in range(4)]
    try:
        seen = observe(spin.format(1.5), timeout=3)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert (seen.stopped, seen.exit) == (None, 0)
    assert seen.seconds > 3, "the load was too light to show anything"
