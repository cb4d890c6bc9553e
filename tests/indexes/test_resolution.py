"""A lock holds exactly what was asked for, however and in whatever order the index answers."""

import hashlib

import pytest

from harness.environments import uv
from harness.environments.lock import Distribution, Pin
from harness.errors import HarnessError, Uninstallable
from tests.support import packages


def local_pin(folder, name, version, **contents):
    filename, data = packages.wheel(name, version, **contents)
    (folder / filename).write_bytes(data)
    file = Distribution(filename, version, (folder / filename).as_uri(), hashlib.sha256(data).hexdigest())
    return Pin(name, file, local=True)


def test_a_varied_package_is_its_exact_release_and_a_dependency_may_be_a_variant(commands, index):
    for name in ("lib", "dep"):
        index.add(name, "1.1", requires=["dep==1.1"] if name == "lib" else [])
        index.add(name, "1.1+cpu")
    index.add("only", "2.0+cpu")
    assert commands.versions("lib==1.1", unheld=("lib",)) == {"lib": "1.1", "dep": "1.1+cpu"}
    assert commands.versions("lib==1.1+cpu", "only==2.0", unheld=("lib", "only")) == {
        "lib": "1.1+cpu",
        "only": "2.0+cpu",
    }
    assert commands.environments().pinned({"dep": "1.1"}, commands.python).versions == {"dep": "1.1"}


def test_a_variant_does_not_stand_in_for_a_release_that_cannot_be_installed(commands, index):
    index.add("lib", "1.1", requires=["gone"])
    index.add("lib", "1.1+patched")
    with pytest.raises(Uninstallable, match="gone"):
        commands.lock("lib==1.1", unheld=("lib",))


def test_the_order_of_a_page_does_not_choose_the_file(commands, index):
    for tag in ("2-py3-none-any", "10-py3-none-any", "py3-none-any"):
        index.add("lib", "1.0", tag=tag, date="2024-01-01")
    for _ in range(3):
        index.pages["lib"].append(index.pages["lib"].pop(0))
        assert commands.lock("lib").pins[0].file.filename == "lib-1.0-10-py3-none-any.whl"


def test_what_uv_only_reads_in_advance_does_not_change_the_lock(commands, index, monkeypatch):
    """uv may read `second` 2.0 before it knows that it cannot be used. Its need for a later `late` must not count."""
    index.add("lib", "1.0", requires=["second<2", "late"])
    index.add("second", "1.0")
    index.add("second", "2.0", requires=["late>=2"])
    for version in ("1.0", "2.0"):
        index.add("late", version, date=f"2025-0{version[0]}-15")
    solve = uv.solve

    def solve_after_reading(request, view, *rest):
        view.declared("second", "2.0")
        return solve(request, view, *rest)

    monkeypatch.setattr(uv, "solve", solve_after_reading)
    assert commands.versions("lib") == {"late": "1.0", "lib": "1.0", "second": "1.0"}


def test_a_url_in_a_dependencys_metadata_is_installed_where_it_applies(commands, index, tmp_path):
    index.add("plugin", "9.0")
    index.add("more", "1.0")
    pin = local_pin(tmp_path, "plugin", "1.0", requires=["more; extra == 'all'"])
    index.add("lib", "1.0", requires=[f"plugin[all] @ {pin.file.url}", "unused @ file:///none.whl ; os_name == 'none'"])
    with pytest.raises(Uninstallable, match=r"plugin\[all\] ?@ file:"):
        commands.lock("lib")
    commands.by_url = lambda requirement: {pin.file.url: pin}[requirement.url]
    lock = commands.lock("lib")
    assert lock.versions == {"lib": "1.0", "more": "1.0", "plugin": "1.0"} and pin in lock.pins
    pin = local_pin(tmp_path, "plugin", "1.0")
    assert pin in commands.lock("lib").pins


def test_a_requirement_that_is_not_followed_is_noted(commands, index):
    index.add("lib", "1.0")
    index.add("dep", "1.0", requires=["lib @ https://me:secret@files.example/lib.zip", "git+https://git.example/x"])
    assert commands.lock("lib==1.0", "dep", unheld=("lib",)).relaxed == (
        'dep 1.0: left out the invalid requirement "git+https://git.example/x"',
        "dep 1.0 asks for lib @ https://files.example/lib.zip, and gets 1.0 instead",
    )


def test_the_cell_overrides_the_bounds_of_the_users_own_project(commands, index, tmp_path):
    index.history("lib", "cc")
    own = (local_pin(tmp_path, "app", "0.1", requires=["lib==1.1"]),)
    lock = commands.lock("lib==1.0", "app", unheld=("lib",), local=own)
    assert (lock.versions["lib"], lock.relaxed) == ("1.0", ("app asks for lib==1.1, which the cell overrides",))
    with pytest.raises(Uninstallable):
        commands.lock("lib==1.0", "app", local=own)


def test_a_package_without_upload_times_is_taken_and_noted_unless_it_is_pinned(commands, index):
    index.history("corp", "cc")
    for file in index.pages["corp"]:
        del file["upload-time"]
    index.add("lib", "1.0", requires=["corp"])
    assert commands.lock("lib").relaxed == ("corp 1.1 has no upload time, so it may be newer than the cut-off",)
    pinned = commands.lock("lib", constraints=("corp==1.0",))
    assert (pinned.versions["corp"], pinned.relaxed) == ("1.0", ())
    index.dated = False
    with pytest.raises(HarnessError, match="no upload times for corp"):
        commands.lock("lib==1.0", unheld=("lib",))
