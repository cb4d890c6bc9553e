import subprocess
import sys

from tests.support.project import ROOT

CHECK = """
import sysconfig, time
from concurrent.futures import ThreadPoolExecutor
from uv import find_uv_bin
from harness.environments.pythons import Pythons

load = sysconfig._init_posix
sysconfig._init_posix = lambda values: (time.sleep(0.2), load(values))
Pythons(None)
assert len(set(ThreadPoolExecutor(2).map(lambda _: find_uv_bin(), range(2)))) == 1
"""


def test_two_threads_find_uv_while_sysconfig_is_slow_to_load():
    subprocess.run([sys.executable, "-c", CHECK], cwd=ROOT, check=True)
