"""What an environment holds, whether its packages are mounted, linked or copied."""

import io
import random
import sys
import zipfile

import pytest
from msgspec.structs import replace

from harness.environments.lock import Lock
from harness.errors import HarnessError, Uninstallable
from harness.platforms.base import Trial
from tests.support import packages
from tests.support.local_wheels import modules, python


def repacked(data, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w", method) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name))
    return out.getvalue()


@pytest.mark.parametrize("on", ["host", "native"])
def test_namespaces_path_files_scripts_and_data_work(wheels, on):
    first = {**modules("space/one"), "first.pth": "import sys; sys.marked = True\n"}
    second = {
        **modules("space/two"),
        "second-1.0.data/purelib/loose.py": "",
        "second-1.0.data/data/share/note": "data",
    }
    pins = [
        wheels.pin("first", code="def main(): print('script')", files=first, scripts={"hello": "first:main"}),
        wheels.pin("second", files=second),
    ]
    source = (
        "import importlib.metadata as m, loose, os, space.one.m1, space.two.m2, subprocess, sys\n"
        "print(sys.marked, m.version('second'), open(sys.prefix + '/share/note').read())\n"
        "print(os.path.realpath(space.two.m2.__file__).startswith(os.path.realpath(sys.prefix)))\n"
        "subprocess.run(['hello'])"
    )
    with wheels.built(pins, on) as (environment, run):
        assert run(source).split() == ["True", "1.0", "data", "True", "script"]
        assert len(environment.mounts) == (2 if wheels.platform(on).isolated else 0)


def test_the_subject_keeps_a_file_that_another_wheel_has_too(wheels):
    other = wheels.pin("aaa", files={**modules("tiny"), "tiny/__init__.py": "WHO = 'aaa'"})
    pins = [other, wheels.pin("tiny", code="WHO = 'tiny'")]
    for _ in range(2):  # the second time with bytecode
        assert wheels.output(pins, "import tiny, tiny.m1; print(tiny.WHO)", subject="tiny") == "tiny"
        assert wheels.output(pins, "import tiny, tiny.m1; print(tiny.WHO)", subject="aaa") == "aaa"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"tiny-1.0.dist-info/METADATA": packages.metadata("tiny", "0.9")}, "installs tiny 0.9"),
        ({"tiny-1.0.dist-info/METADATA": packages.metadata("tiny", "1.0+patched")}, r"installs tiny 1.0\+patched"),
        ({"tiny-1.0.dist-info/METADATA": packages.metadata("other", "1.0")}, "installs other 1.0"),
        ({"dep-2.dist-info/METADATA": packages.metadata("dep", "2")}, "installs dep 2 and tiny 1.0"),
        ({"../outside.py": ""}, "would lie outside"),
    ],
)
def test_a_wheel_that_is_not_what_the_lock_says_is_refused(wheels, files, said):
    with pytest.raises(Uninstallable, match=said), wheels.built([wheels.pin("tiny", files=files)]):
        pass


def test_a_name_or_version_may_be_spelt_otherwise(wheels):
    files = {"my_lib-1.0+cpu.dist-info/METADATA": packages.metadata("My.Lib", "1.0.0").replace("\n", "\r\n")}
    with wheels.built([wheels.pin("my-lib", "1.0+cpu", files=files)]) as (environment, _):
        assert (environment.site_packages / "my_lib").is_dir()


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED, zipfile.ZIP_BZIP2])
def test_unpacking_gives_the_bytes_that_were_packed(wheels, method):
    noise = random.Random(1).randbytes(600_000)
    files = {"tiny/empty": b"", "tiny/noise": noise, "tiny/zeros": bytes(5 * 2**20), "tiny/é.txt": b"x"}
    for version, content in (("1.0", files), ("1.1", files | {"tiny/noise": noise[::-1]})):
        filename, data = packages.wheel("tiny", version, files=content)
        site = wheels.entry(wheels.pin_of("tiny", version, filename, repacked(data, method))) / "site"
        assert all((site / name).read_bytes() == expected for name, expected in content.items())
    assert ((site / "tiny/zeros").stat().st_nlink, (site / "tiny/noise").stat().st_nlink) == (2, 1)


def test_files_with_equal_size_and_crc_are_not_taken_for_one(wheels):
    for version, text in (("1.0", "plumless"), ("1.1", "buckeroo")):
        assert zipfile.crc32(text.encode()) == 0x4DDB0C25
        entry = wheels.entry(wheels.pin("tiny", version, files={"tiny/word": text}))
        assert (entry / "site/tiny/word").read_text() == text


def test_a_member_with_a_wrong_checksum_is_refused(wheels):
    filename, data = packages.wheel("tiny", "1.0", "ANSWER = 42")
    data = repacked(data)
    crc = zipfile.ZipFile(io.BytesIO(data)).getinfo("tiny/__init__.py").CRC.to_bytes(4, "little")
    with pytest.raises(HarnessError, match="is damaged"):
        wheels.entry(wheels.pin_of("tiny", "1.0", filename, data.replace(crc, bytes(4))))


@pytest.mark.parametrize(
    "change",
    [
        "open(tiny.m1.__file__, 'w').write('N = 7\\n')",
        "os.remove(tiny.m1.__file__)",
        "open(tiny.__path__[0] + '/m1/__init__.py', 'w') if not os.mkdir(tiny.__path__[0] + '/m1') else 0",
        "head = open(tiny.m1.__cached__, 'rb').read(16); "
        "open(tiny.m1.__cached__, 'wb').write(head + marshal.dumps(compile('N = 7', '', 'exec')))",
    ],
)
def test_what_a_command_writes_into_its_environment_reaches_no_later_run(wheels, change):
    pins = [wheels.pin("tiny", files=modules("tiny"))]
    assert wheels.output(pins, f"import marshal, os, tiny.m1; {change}", on="caller") == ""
    for on in ("caller", "host"):
        assert wheels.output(pins, "import tiny.m1; print(tiny.m1.N)", on=on) == "1"


def test_the_next_run_of_a_command_copies_and_compiles_nothing_that_stayed(wheels):
    stays = wheels.pin("tiny", files=modules("tiny"))
    source = (
        "import os, importlib.util as u; path = u.find_spec('tiny').origin\n"
        "print(os.stat(path).st_ctime_ns, os.path.exists(u.cache_from_source(path))); import tiny"
    )
    first, second = (wheels.output([stays, wheels.pin("moves", version)], source, on="caller") for version in "12")
    assert second.split() == [first.split()[0], "True"]


@pytest.mark.parametrize("variable", ["PYTHONOPTIMIZE", "PYTHONNODEBUGRANGES"])
def test_the_callers_variables_do_not_shape_shared_bytecode(wheels, monkeypatch, variable):
    pins = [wheels.pin("tiny", code="def work(): return __debug__")]
    monkeypatch.setenv(variable, "1")
    for _ in range(2):
        wheels.output(pins, "import tiny", on="caller")
    monkeypatch.delenv(variable)
    assert any(wheels.entry(pins[0]).rglob("*.pyc"))
    source = "import tiny; print(tiny.work(), None in list(tiny.work.__code__.co_positions())[-1])"
    assert wheels.output(pins, source) == "True False"


def test_bytecode_is_shared_between_releases_only_for_equal_sources(wheels):
    for version in ("1.0", "1.1"):
        pin = wheels.pin("tiny", version, files=modules("tiny"))
        for _ in range(2):
            assert wheels.output([pin], "import tiny.m1; print(tiny.__version__)") == version
    links = {path.name.partition(".")[0]: path.stat().st_nlink for path in wheels.entry(pin).rglob("*.pyc")}
    assert links == {"__init__": 1, "m1": 2}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a sandbox and a shell")
def test_data_and_programs_can_be_read_and_not_changed(wheels, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "rows").write_text("rows")
    (program := tmp_path / "prefix/bin/greet").parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\ncat in/data/rows; echo " $CPATH"; echo x > in/data/rows || echo x >> "$0"\n')
    program.chmod(0o755)
    before, host = program.read_text(), wheels.platform("host")
    with wheels.environments.build(Lock(()), replace(python(), programs=str(tmp_path / "prefix")), host) as environment:
        seen = host.run(Trial(environment, ("greet",), data={"in/data": data}))
    assert seen.output.startswith("rows <path>/include\n")
    assert ((data / "rows").read_text(), program.read_text()) == ("rows", before)


def test_a_warning_from_compiling_is_seen_by_every_run_unless_it_asks_to_be_as_after_pip(wheels, monkeypatch):
    pins = [wheels.pin("tiny", code=r"PATTERN = '\d'")]
    source = "import warnings; warnings.simplefilter('error'); import tiny"
    monkeypatch.setenv("REPRO_AS_IF_COMPILED", "1")
    assert wheels.output(pins, source, on="caller") == ""
    monkeypatch.delenv("REPRO_AS_IF_COMPILED")
    assert "invalid escape" in wheels.output(pins, source, on="caller")
