"""Before Python 3.12, a thread can see `sysconfig` half loaded by another, and `find_uv_bin` then fails."""

import subprocess
import sys

from tests.support.project import ROOT

# A finder that is slow to find the module with sysconfig's values holds the first thread in the middle of loading.
CHECK = """
import sys, time
from concurrent.futures import ThreadPoolExecutor

class Slow:
    def find_spec(name, path=None, target=None):
        if name.startswith("_sysconfigdata"):
            time.sleep(0.2)

sys.meta_path.insert(0, Slow)
from uv import find_uv_bin
from harness.environments.pythons import Pythons

Pythons(None)
assert len(set(ThreadPoolExecutor(2).map(lambda _: find_uv_bin(), range(2)))) == 1
"""


def test_two_threads_find_uv_while_sysconfig_is_slow_to_load():
    subprocess.run([sys.executable, "-c", CHECK], cwd=ROOT, check=True)
