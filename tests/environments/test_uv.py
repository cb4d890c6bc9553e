"""What we read of uv's own words. Raise the bound on uv in pyproject.toml only while these pass."""

import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from harness.cancel import CancelToken
from harness.environments import uv
from harness.environments.lock import Distribution, Request
from harness.environments.target import Interpreter, Target
from harness.errors import HarnessError

RELEASES = {
    "lib": {"1.0": ["dep[fast]>=2; os_name == 'posix'", "colour; os_name == 'nt'"]},
    "dep": {"1.0": [], "2.0+cpu": ["speed; extra == 'fast'"], "3.0": ["gone"]},
    "speed": {"1.0": []},
}


class View:
    def files(self, name):
        return [Distribution("", version, "") for version in RELEASES.get(name, ())]

    def declared(self, name, version):
        return [f"Requires-Dist: {each}" for each in RELEASES[name][version]]


def solve(folder, *requirements, view=None, target=Target("linux", "x86_64", "glibc 2.36")):  # noqa: B008
    request = Request(requirements, Interpreter("3.9.0", "", "", target))
    return uv.solve(request, view or View(), folder, folder / "cache", CancelToken())


def test_a_solution_tells_what_was_tried_and_needed(tmp_path):
    solution = solve(tmp_path, "lib")
    assert solution.versions == {"dep": "2.0+cpu", "lib": "1.0", "speed": "1.0"}
    assert set(solution.tried) == {("lib", "1.0"), ("dep", "3.0"), ("dep", "2.0+cpu"), ("speed", "1.0")}
    assert solution.needed == {"lib", "dep", "gone", "speed"}


def test_a_conflict_is_told_from_a_failure_and_names_its_packages(tmp_path):
    solution = solve(tmp_path, "lib", "dep<2")
    assert solution.versions is None and solution.conflict.startswith("Because")
    assert "lib" in solution.conflict and "dep" in solution.conflict and "DEBUG" not in solution.conflict
    with pytest.raises(HarnessError, match="uv failed"):
        solve(tmp_path, "lib ===== 1")


def test_a_failure_of_the_view_is_raised_and_is_no_conflict(tmp_path):
    class Failing(View):
        def files(self, name):
            raise HarnessError("the index failed")

    with pytest.raises(HarnessError, match=r"^the index failed$"):
        solve(tmp_path, "lib", view=Failing())


@pytest.mark.parametrize("target", [Target("windows", "i686"), Target("macos", "aarch64"), Target("linux", "ppc64le")])
def test_uv_knows_every_target(tmp_path, target):
    assert solve(tmp_path, "speed", target=target).versions == {"speed": "1.0"}


def test_the_default_index_is_uvs_own():
    assert urlsplit(uv.default_index())[::2] == ("https", "/simple/", "")


def test_threads_can_resolve_at_once(tmp_path):
    together = threading.Barrier(3)

    def in_thread(number):
        (folder := tmp_path / str(number)).mkdir()
        together.wait()
        return solve(folder, "speed").versions

    assert list(ThreadPoolExecutor(3).map(in_thread, range(3))) == [{"speed": "1.0"}] * 3
