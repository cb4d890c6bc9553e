"""Pythons of other processors and exact versions."""

import sys

import pytest

from harness.environments import conda, pythons
from harness.environments.cache import Cache
from harness.environments.target import Target, architecture, host_target, tag_ranks, target_of_python
from harness.errors import Unavailable

APPLE_SILICON = Target("macos", "aarch64")


@pytest.mark.parametrize(
    ("reported", "arch"),
    [
        (("ARM64", "win-amd64", True), "x86_64"),
        (("AMD64", "win32", False), "i686"),
        (("x86_64", "linux-x86_64", False), "i686"),
        (("arm64", "macosx-10.9-universal2", True), "aarch64"),
    ],
)
def test_the_processor_is_the_pythons_and_not_the_machines(reported, arch):
    assert architecture(*reported) == arch


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for Python is a shell script")
def test_a_python_is_described_by_what_it_says_of_itself(tmp_path):
    (fake := tmp_path / "python").write_text('#!/bin/sh\necho \'["3.9.1", "/", ["x86_64", "linux-i686", false]]\'\n')
    fake.chmod(0o755)
    assert pythons.describe(str(fake)).target.arch == "i686"
    assert pythons.describe(sys.executable).target == host_target()


def test_apple_silicon_takes_intel_wheels_for_pythons_before_3_8():
    old, new = (tag_ranks(minor, target_of_python(minor, APPLE_SILICON)) for minor in ("3.7", "3.8"))
    assert "cp37-cp37m-macosx_10_9_x86_64" in old
    assert "cp38-cp38-macosx_11_0_arm64" in new and "cp38-cp38-macosx_10_9_x86_64" not in new


def test_apple_silicon_fetches_an_intel_python_and_says_if_rosetta_is_missing(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(pythons, "host_target", lambda: APPLE_SILICON)
    monkeypatch.setattr(pythons.Pythons, "_uv", lambda *args, **env: "")
    monkeypatch.setattr(
        conda, "install", lambda cache, name, specs, guest, finish: asked.append(guest.subdir) or tmp_path
    )
    with pytest.raises(Unavailable, match="Rosetta"):
        pythons.Pythons(Cache(tmp_path)).get("3.7")
    assert asked == ["osx-64"]


@pytest.mark.parametrize(
    ("version", "build", "fits"),
    [
        ("3.7.3", "h357f687_2", True),
        ("3.6.5", "1", True),
        ("3.7.12", "hb7a2778_100_cpython", True),
        ("3.7.12", "0_73_pypy", False),
        ("3.13.0", "h6355ac2_0_cp313t", False),
    ],
)
def test_an_exact_version_finds_condas_cpython_builds_of_any_age(version, build, fits):
    import rattler

    record = rattler.PackageRecord("python", version, rattler.BuildString(build), 0, "linux-64")
    assert rattler.MatchSpec(pythons.conda_spec(version)).matches(record) == fits
