import re

import pytest

from harness.checking.check import check
from harness.checking.installation import Installation
from harness.checking.logs import check_log
from harness.spec.project import Project
from tests.support.results import TWO_SYMPTOMS, store


def test_an_upgrade_that_brings_a_bug_fails_and_nothing_is_asked_of_the_index(project, index):
    for name, states in (("comes", "ccB"), ("goes", "Bcc")):
        project.add(name)
        store(project, states, name)
    project.write("old.txt", "Tiny==1.0\r\n".encode("utf-16"))
    project.write("new.txt", "tiny==1.2")
    run = project.repro("check", "old.txt", "--to", "new.txt", "--json", status=1)
    effects = {bug["repro"]: (bug["effect"], bug["to"]["basis"]) for bug in run.json["bugs"]}
    assert effects == {"comes": ("brings", "measured"), "goes": ("fixes", "measured")}
    assert "the upgrade brings no known bug" in project.repro("check", "new.txt", "--to", "new.txt").out
    assert index.requests == []


def test_without_a_lock_it_reads_the_active_environment(project):
    project.add()
    store(project, "cB")
    project.write("venv/pyvenv.cfg", "version = 3.9.2\n")
    project.write("venv/lib/python3.9/site-packages/tiny-1.1.dist-info/METADATA", "Name: Tiny\nVersion: 1.1\n")
    run = project.repro("check", env={"VIRTUAL_ENV": str(project.root / "venv")})
    assert run.out.startswith("the current environment: affected by 1 known bug (Python 3.9.2, ")


@pytest.mark.parametrize(
    "lock",
    [
        "-e ./named",
        "-e ./unnamed",
        "tiny @ git+https://example.invalid/tiny@main",
        "tiny @ https://example.invalid/tiny-1.0-py3-none-any.whl",
        'version = 1\n[[package]]\nname = "app"\nsource = { virtual = "." }\ndependencies = [{ name = "tiny" }]\n'
        '[[package]]\nname = "tiny"\nversion = "1.0"\nsource = { git = "https://example.invalid/tiny#abc" }',
    ],
)
def test_a_move_to_a_folder_or_a_commit_fixes_nothing(project, monkeypatch, lock):
    project.add(header='affected = [">=1.1"]')
    store(project, "cB")
    project.write("named/pyproject.toml", '[project]\nname = "tiny"\nversion = "1.0"')
    project.write("unnamed/setup.py", "from setuptools import setup\nsetup(**read())")
    project.write("old.txt", "tiny==1.1")
    project.write("new.txt", lock)
    monkeypatch.chdir(project.root)
    assert [bug.effect for bug in check(Project(), "old.txt", "new.txt").bugs] == ["unknown"]


@pytest.mark.parametrize(
    ("pins", "affected"),
    [
        ("ray==2.4.0", False),
        ("ray==2.4.0 pydantic==1.10.2", False),
        ("ray==2.4.0 pydantic==2.5.0", True),
        ("ray==2.4.0 pydantic@git+https://example.invalid/pydantic", None),
        ("ray==2.6.0 pydantic@git+https://example.invalid/pydantic", False),
    ],
)
def test_a_packaged_bug_that_needs_a_dependency_goes_by_that_dependency(tmp_path, pins, affected):
    (tmp_path / "lock.txt").write_text(pins.replace(" ", "\n"))
    found = check(Project(tmp_path), str(tmp_path / "lock.txt"), python="3.10")
    assert {bug.repro.id: bug.before.affected for bug in found.bugs}["ray-put-pydantic-2"] is affected


def test_it_leads_with_the_bugs_in_used_code_and_the_smallest_upgrade_that_fixes_the_most(project):
    histories = ["BBcccc", "BBBccc", "BBBccB", "BBBBBB", "BBBBBB", "BBBBBB", "cccBcc", "cccccc"]
    for number, states in enumerate(histories):
        project.add(f"bug{number}", f"import tiny\ntiny.make(tiny.Part{number})")
        store(project, states, f"bug{number}")
    project.write("lock.txt", "tiny==1.0")
    project.write("app/main.py", "import tiny as t\n# t.Part4\nt.make(t.Part5)")
    project.write("plot.ipynb", '{"cells": [{"cell_type": "code", "source": ["%time\\n", "from tiny import Part2"]}]}')
    project.write("venv/pyvenv.cfg", "")
    project.write("venv/other.py", "from tiny import Part3")
    project.write("broken.py", "import tiny\ndef (")

    out = project.repro("check", "lock.txt").out
    assert out.splitlines()[1] == "  Upgrading tiny from 1.0 to 1.4 fixes 3 of its 6."
    assert re.findall(r"affected  (\w+)", out) == ["bug2", "bug5", "bug0", "bug1", "bug3"]
    assert "fixed in 1.3; your code uses Part2" in out and "1 more that affect it, 2 not affected" in out
    assert "bug4" in project.repro("check", "lock.txt", "--all").out
    found = project.repro("check", "lock.txt", "--json").json
    assert [bug["fixed_in"] for bug in found["bugs"]] == ["1.3", None, "1.2", "1.3", None, None, None, None]
    assert [(each["to"], each["brings"]) for each in found["upgrades"]] == [("1.4", [])]


TRACEBACK = """Traceback (most recent call last):
  File "/home/me/train.py", line 3, in <module>
    step()
  File "{path}", line 77, in _convert_info_to_list
    for env_num, has_info in enumerate(vector_infos[f"_{{key}}"]):
KeyError: '_score'
"""
LIBRARY = "/venv/lib/python3.11/site-packages/gymnasium/wrappers/vector/dict_info_to_list.py"


def test_a_ci_log_names_the_known_bug_and_its_fix(project):
    lines = ["Run python train.py", *TRACEBACK.format(path=LIBRARY).splitlines()]
    project.write("ci.log", b"\xff\r\n" + "".join(f"2025-01-01T00:00:00.0Z {line}\r\n" for line in lines).encode())
    assert project.repro("check", "--log", "ci.log").out.startswith("gymnasium-info-mask, fixed in 1.2.2\n")
    project.write("new.txt", "gymnasium==1.2.2")
    found = project.repro("check", "new.txt", "--log", "ci.log", "--json").json
    assert (found["matches"], found["ruled_out"][0]["repro"]) == ([], "gymnasium-info-mask")
    own = project.repro("check", "--log", "-", "--json", input=TRACEBACK.format(path="/home/me/infos.py"))
    assert own.json["matches"] == []
    assert "none.log: No such file" in project.repro("check", "--log", "none.log", status=2).err


def test_the_fix_is_that_of_the_window_whose_symptom_the_log_shows(project):
    project.add(symptom=TWO_SYMPTOMS.replace('Error"', 'Error"\nmatch = "the \\\\w+"'))
    store(project, "BcSSc")
    log = 'Traceback (most recent call last):\n  File "/a/site-packages/tiny/a.py", line 1, in f\n{}: the bug'
    found = [check_log(Project(project.root), log.format(each)).matches for each in ("TypeError", "KeyError")]
    assert [str(match.fix) for (match,) in found] == ["fixed in 1.1", "fixed in 1.4"]


def test_a_lock_rules_a_log_out_by_its_release_and_not_by_the_default_platform(project):
    project.add(header='affected = [{releases = "<1.2", platform = "windows"}]')
    store(project, "BBc", series={"platform": "windows"})
    log = 'Traceback (most recent call last):\n  File "/a/site-packages/tiny/a.py", line 1, in f\nTypeError: the bug'
    locks = [Installation(each, "3.11", frozenset({"linux"})) for each in ({"tiny": "1.0"}, {"tiny": "1.2"}, {})]
    found = [check_log(Project(project.root), log, each).matches for each in locks]
    assert [[str(match.fix) for match in each] for each in found] == [["fixed in 1.2"], [], ["fixed in 1.2"]]
