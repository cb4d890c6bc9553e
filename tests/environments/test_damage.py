"""Whatever happens to the cache's files, a trial gets the files of its lock."""

import os
import shutil
import tarfile
from contextlib import closing

import pytest

from harness.environments import conda, tools
from harness.environments.cache import Cache
from harness.errors import HarnessError
from tests.support.local_wheels import modules

PROBE = "import tiny.m1, pkgutil; print(tiny.m1.N, len(list(pkgutil.iter_modules(tiny.__path__))))"


def cut_keeping_time(path):
    stat = path.stat()
    os.truncate(path, stat.st_size - 2)
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


DAMAGE = {
    "a file is lost": lambda entry: (entry / "site/tiny/m2.py").unlink(),
    "a file is added": lambda entry: (entry / "site/tiny/extra.py").touch(),
    "a file is edited": lambda entry: (entry / "site/tiny/m1.py").write_text("N = 7\n"),
    "a file is cut": lambda entry: cut_keeping_time(entry / "site/tiny/m1.py"),
    "bytecode is cut": lambda entry: cut_keeping_time(next(entry.glob("site/tiny/__pycache__/m1.*.pyc"))),
    "all files are emptied": lambda entry: [path.write_text("") for path in entry.rglob("*") if path.is_file()],
    "only folders are left": lambda entry: [path.unlink() for path in list(entry.rglob("*")) if path.is_file()],
    "the folder is lost": lambda entry: shutil.rmtree(entry / "site"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_wheel_is_mended(wheels, damage):
    pin = wheels.pin("tiny", files=modules("tiny"))
    for _ in range(2):  # the second time with bytecode
        assert wheels.output([pin], PROBE) == "1 20"
    DAMAGE[damage](wheels.entry(pin))
    wheels.restart()
    assert wheels.output([pin], PROBE) == "1 20"


def test_a_file_lost_between_two_cells_of_one_command_is_mended(wheels):
    pin = wheels.pin("tiny", files=modules("tiny"))
    assert wheels.output([pin], PROBE) == "1 20"
    (wheels.entry(pin) / "site/tiny/m2.py").unlink()
    assert wheels.output([pin], PROBE) == "1 20"


@pytest.mark.parametrize("mended", [False, True])
def test_damage_during_a_cell_is_an_error_even_if_another_mends_it(wheels, mended):
    pin = wheels.pin("tiny", files=modules("tiny"))
    with pytest.raises(HarnessError, match="changed while they were in use"), wheels.built([pin]):
        (wheels.entry(pin) / "site/tiny/m2.py").unlink()
        if mended:
            wheels.entry(pin)


def test_a_file_lost_from_an_idle_copy_is_mended(wheels):
    pin = wheels.pin("tiny", files=modules("tiny"))
    assert wheels.output([pin], PROBE, on="native") == "1 20"
    next(wheels.cache.own_folder().glob("*/m2.py")).unlink()
    assert wheels.output([pin], PROBE, on="native") == "1 20"


def test_bytecode_that_a_preparation_made_is_part_of_its_entry(wheels):
    def make(folder):
        (folder / "__pycache__").mkdir()
        (folder / "__pycache__/stale.pyc").write_text("old")

    (wheels.cache.entry("prepared/a", make) / "__pycache__/stale.pyc").write_text("")
    assert (wheels.cache.entry("prepared/a", make) / "__pycache__/stale.pyc").read_text() == "old"


def test_damage_does_not_spread_to_a_release_that_shares_the_file(wheels):
    old, new = (wheels.pin("tiny", version, files=modules("tiny")) for version in ("1.0", "1.1"))
    (wheels.entry(old) / "site/tiny/m1.py").write_text("N = 7\n")
    assert wheels.output([new], PROBE) == "1 20"
    assert (wheels.entry(new) / "site/tiny/m2.py").stat().st_nlink == 2


def test_an_entry_restored_from_an_archive_is_not_made_again(tmp_path):
    with closing(Cache(tmp_path / "first")) as cache:
        entry = cache.entry("prepared/a", lambda folder: (folder / "data").write_text("made"))
    with tarfile.open(tmp_path / "cache.tar", "w", format=tarfile.GNU_FORMAT) as archive:  # which keeps whole seconds
        archive.add(entry, "prepared/a")
    shutil.unpack_archive(tmp_path / "cache.tar", tmp_path / "second")
    with closing(Cache(tmp_path / "second")) as cache:
        assert cache.check("prepared/a")
        (cache.root / "prepared/a/data").write_text("")
        again = cache.entry("prepared/a", lambda folder: (folder / "data").write_text("again"))
        assert (again / "data").read_text() == "again"


def test_a_damaged_tool_is_installed_again_and_one_from_before_manifests_is_kept(tmp_path, monkeypatch):
    installs = []

    async def install(specs, guest, prefix, scratch):
        installs.append(prefix)
        (prefix / "lib").mkdir(parents=True)
        (prefix / "lib/os.py").write_text("whole")

    monkeypatch.setattr(conda, "_install", install)
    with closing(Cache(tmp_path)) as cache:
        prefix = conda.install(cache, "python", [])
        conda.install(cache, "python", [])
        assert len(installs) == 1
        (prefix / "lib/os.py").unlink()
        assert not tools.is_whole(cache, prefix)
        assert (conda.install(cache, "python", []) / "lib/os.py").read_text() == "whole"
        (prefix / ".manifest").unlink()
        assert not tools.is_whole(cache, prefix)
        (prefix / ".complete").write_text("")
        assert tools.is_whole(cache, prefix)
