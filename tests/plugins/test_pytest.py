import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support import packages
from tests.support.project import ROOT, script

BODY = """
import sys, tiny
assert "safe" in sys.argv or tiny.work() == 42
"""


def run_pytest(project, *args, plugins=("harness.plugins.pytest_repro",), env=None):
    """Returns each test's outcome and message, and the output."""
    report = project.root.parent / "junit.xml"
    command = [sys.executable, "-m", "pytest", *(f"-p{each}" for each in plugins), f"--junitxml={report}", *args]
    env = project.env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1" if plugins else ""} | (env or {})
    done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
    assert report.exists(), done.stdout + done.stderr
    outcomes = {}
    for case in ElementTree.parse(report).iter("testcase"):
        inside = next(iter(case), None)
        kind = "passed" if inside is None else inside.get("type", inside.tag).removeprefix("pytest.")
        name = f"{case.get('classname').removeprefix('repros.')} {case.get('name')}"
        outcomes[name] = kind, "" if inside is None else inside.get("message")
    return outcomes, done.stdout


@pytest.fixture
def with_tiny(project, tmp_path):
    """The variables of an environment that has tiny 1.1, with the bug."""
    name, data = packages.wheel("tiny", "1.1", "def work():\n    raise TypeError('the bug')\n")
    with zipfile.ZipFile(project.write(tmp_path / name, data)) as wheel:
        wheel.extractall(tmp_path / "site")
    return {"PYTHONPATH": f"{ROOT}{';' if sys.platform == 'win32' else ':'}{tmp_path / 'site'}"}


def test_runs_repros_and_controls_in_this_environment(project, with_tiny):
    project.add("known", BODY, header='affected = ["<2"]\ncontrols = {good = ["safe"], bad = ["other"]}')
    project.add("came-back", header='affected = ["<1"]')
    project.add("went-away", "import tiny", header='affected = ["<2"]')
    project.add("test_fixed", "import os; assert 'PYTEST_VERSION' not in os.environ", header='affected = ["<1"]')
    project.add("wrong-failure", "import tiny.absent", header='affected = ["<2"]')
    project.add("elsewhere", subject="absent", header='controls = {good = ["safe"]}')
    project.write("repros/helper.py", "raise SystemExit('not a repro')")
    found, _ = run_pytest(project, "repros/", env=with_tiny)
    wanted = {
        "known repro": ("xfail", "known bug: TypeError: the bug"),
        "known control[good]": ("passed", ""),
        "known control[bad]": ("failure", "the control is reproduced, not clean"),
        "came-back repro": ("failure", "tiny 1.1 is reproduced; expected clean"),
        "went-away repro": ("failure", "tiny 1.1 is clean; expected reproduced"),
        "test_fixed repro": ("passed", ""),
        "wrong-failure repro": ("failure", "is other: ModuleNotFoundError"),
        "elsewhere repro": ("skip", "absent is not installed"),
        "elsewhere control[good]": ("skip", "absent is not installed"),
    }
    assert {name: kind for name, (kind, _) in found.items()} == {name: kind for name, (kind, _) in wanted.items()}
    assert [name for name, (_, words) in wanted.items() if words not in found[name][1]] == []
    assert project.ledger("known") == []


@pytest.mark.slow
def test_the_matrix_is_a_test_for_each_cell_under_xdist_and_k(project, index):
    index.history("tiny", "cBocB")
    project.add(header='affected = [">=1.1"]')
    plugins = ("harness.plugins.pytest_repro", "xdist.plugin")
    found, _ = run_pytest(project, "repros/bug.py", "--repro-matrix", "-n2", "-k", "not 1.4", plugins=plugins)
    kinds = {name.partition("[")[2][:3]: kind for name, (kind, _) in found.items()}
    assert kinds == {"1.0": "passed", "1.1": "xfail", "1.2": "skip", "1.3": "failure"}
    assert len(project.ledger()) == 4


def test_a_suite_chooses_the_cells_and_a_bad_header_stops_no_other_repro(project, index):
    index.history("tiny", "cB")
    project.matrix("suites: {quick: {releases: latest, platforms: [linux]}}")
    project.add()
    project.add("misspelt", symptom='raise = "TypeError"')
    project.add("draft", symptom="# TODO: describe the symptom.")
    found, out = run_pytest(project, "repros", "--repro-suite=quick")
    kinds = {name: kind for name, (kind, _) in found.items()}
    assert kinds == {"bug cell[1.1-linux]": "xfail", "misspelt repro": "failure", "draft repro": "skip"}
    assert 'did you mean "raises"?' in out


@pytest.mark.slow
def test_installed_it_leaves_other_projects_alone_even_one_with_a_harness_of_its_own(project, tmp_path):
    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/harness/bundled/.github/workflows/repro-night.yml").is_file()
    project.add()
    project.write("tests/harness.py", "OURS = True")
    project.write(
        "test_theirs.py",
        f'"""\n{script()}"""\nimport sys\n'
        "def test_it():\n    assert 'pytest_repro' in sys.modules and not {'harness', 'msgspec'} & set(sys.modules)\n",
    )
    env = {"PYTHONPATH": str(tmp_path / "site")}
    assert run_pytest(project, plugins=(), env=env)[0] == {"test_theirs test_it": ("passed", "")}
    project.write("tests/test_own.py", "from harness import OURS\ndef test_it():\n    assert OURS\n")
    assert run_pytest(project, "tests", plugins=(), env=env)[0] == {"tests.test_own test_it": ("passed", "")}
    assert run_pytest(project, "repros", plugins=(), env=env)[0].keys() == {"bug repro"}
