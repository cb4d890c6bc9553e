import json
import subprocess
import sys

import pytest

from tests.support.project import ROOT

# Stands in for the entry point that an installed package has.
TOXFILE = """
from importlib import metadata
if not metadata.entry_points(group="tox", name="repro-harness"):
    from harness.plugins.tox import *
"""


@pytest.fixture
def tox(project, index):
    index.history("tiny", "Bc")
    project.add("bug-py39-3.1", header='title = "It {breaks}"\nreported = "1.0"\naffected = ["<1.1"]')
    project.write("tox.ini", "[testenv]\ndeps = absent\ncommands = python -c pass\n[testenv:a]\ncommands =\n  ray: x\n")
    project.write("toxfile.py", TOXFILE)

    def run(*args, cwd=project.root):
        command = [sys.executable, "-m", "tox", *map(str, args)]
        return subprocess.run(command, cwd=cwd, env=project.env, capture_output=True, text=True)

    return run


def test_each_repro_is_listed_with_its_title(tox, project):
    project.write("repros/broken.py", "# /// script\n# [tool.repro]\n# ///\n")
    listed = tox("list", "-c", project.root / "tox.ini", cwd=project.root.parent).stdout
    assert "repro-bug-py39-3.1 -> It {breaks}" in listed
    assert 'broken.py:2: the key "subject" is missing' in listed


def test_arguments_pass_through_and_parts_of_an_id_choose_no_python(tox):
    done = tox("-q", "-e", "repro-bug-py39-3.1", "--", "--release", "1.1", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    (cell,) = json.JSONDecoder().raw_decode(done.stdout)[0]["cells"]
    assert (cell["release"], cell["outcome"]) == ("1.1", "clean")


def test_a_surprise_fails_and_a_missing_platform_is_skipped(tox, project):
    project.add("wrong", header='reported = "1.1"')
    project.add("elsewhere", header='needs = ["mainframe"]')
    done = tox("-e", "repro-wrong,repro-elsewhere")
    assert "repro-wrong: FAIL code 1" in done.stdout
    assert "repro-elsewhere: SKIP" in done.stdout


@pytest.mark.parametrize("name", ["repro-ray-310", "repro-bug"])
def test_an_unknown_id_fails(tox, name):
    done = tox("-e", name)
    assert done.returncode and name in done.stdout and "OK" not in done.stdout


def test_the_checkout_has_an_environment_for_every_repro(tox):
    listed = tox("list", "--no-desc", "--no-provision", cwd=ROOT).stdout.split()
    assert {f"repro-{path.stem}" for path in (ROOT / "repros").glob("*.py")} <= set(listed)
