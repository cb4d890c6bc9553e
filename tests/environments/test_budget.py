import os
from contextlib import closing
from types import SimpleNamespace

import pytest

from harness.environments.budget import Budget, Entry, choose
from harness.environments.cache import Cache

MB = 10**6


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REPRO_CACHE_BUDGET", "3.5MB")
    with closing(Cache(tmp_path)) as cache:
        yield cache


def add(cache, name, used):
    os.utime(cache.entry(name, lambda folder: (folder / "data").write_bytes(os.urandom(MB))), (used, used))


def names(cache):
    return sorted(entry.name for entry in Budget(cache).entries())


def test_the_oldest_that_nobody_holds_go_first_and_no_more_than_needed():
    held, old, newer, newest = (Entry(at, 10, f"wheels/{at}") for at in range(4))
    assert choose([newest, held, newer, old], 11, {held.name}) == [old, newer]
    assert choose([old], 0, ()) == []


def test_room_is_made_before_it_is_needed(cache):
    for at, name in enumerate("abc"):
        add(cache, f"wheels/{name}", at)
    with cache.using(["wheels/a"]):
        pass
    with Budget(cache).room(MB):
        assert names(cache) == ["wheels/a", "wheels/c"]


def test_tools_and_later_bytecode_count(cache):
    add(cache, "wheels/a", 1)
    add(cache, "wheels/b", 2)
    (cache.root / "tools" / "python").mkdir(parents=True)
    (cache.root / "tools" / "python" / "data").write_bytes(os.urandom(MB))
    budget = Budget(cache)
    budget.keep()
    assert names(cache) == ["wheels/a", "wheels/b"]
    cache.count(cache.root / "wheels" / "b", MB)
    budget.keep()
    assert names(cache) == ["wheels/b"]


def test_a_disk_that_is_smaller_than_the_budget_is_not_filled(cache, monkeypatch):
    add(cache, "wheels/a", 1)
    add(cache, "wheels/b", 2)
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=10**9 - MB // 2))
    Budget(cache).keep()
    assert names(cache) == ["wheels/b"]


def test_what_another_process_uses_stays(cache):
    add(cache, "wheels/a", 1)
    add(cache, "wheels/b", 2)
    cache.save("locks/one.json", 1)
    with closing(Cache(cache.root)) as other:
        other.hold("wheels/a")
        assert Budget(cache).shrink(0, kept_too=True).keys() == {"wheels"}
        assert names(cache) == ["wheels/a"]
    assert Budget(cache).shrink(0, kept_too=True).keys() == {"wheels", "locks"}
    assert not (cache.root / "locks").exists()


def test_files_that_are_not_ours_are_never_evicted(cache):
    theirs = [cache.root / "logs" / "server.log", cache.root / "files" / "thesis" / "one.tex"]
    for path in theirs:
        path.parent.mkdir(parents=True)
        path.write_text("mine")
    Budget(cache).shrink(0, kept_too=True)
    assert all(path.exists() for path in theirs)
