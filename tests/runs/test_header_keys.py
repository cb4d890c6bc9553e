"""Warnings, wrong values, commands, arguments and data."""

import pytest

from harness import files
from harness.errors import InputError
from harness.runs.judge import judge_install
from harness.spec.header import Symptom
from harness.spec.repro import load_repro


def test_a_warning_counts_if_it_was_issued_and_not_caught_whatever_is_printed(project, index):
    warn = "warnings.warn('going away', {})"
    bodies = [
        warn.format("DeprecationWarning"),
        warn.format("UserWarning"),
        "print('DeprecationWarning: going away')",
        f"with warnings.catch_warnings(record=True): {warn.format('DeprecationWarning')}",
    ]
    for minor, body in enumerate(bodies):
        index.add("tiny", f"1.{minor}", f"import warnings\n{body}")
    project.add(body="import tiny", symptom='warns = "DeprecationWarning"\nmatch = "going"\nframe = "tiny"')
    assert list(project.repro("matrix", "--json").outcomes.values()) == ["reproduced", "clean", "clean", "clean"]


def test_a_command_is_clean_only_if_it_prints_the_expected_value(project, index):
    for minor, value in enumerate([41, 42, 43]):
        code = f"import sys\ndef main():\n    print(sys.argv[1:], {value})"
        index.add("tiny", f"1.{minor}", code, scripts={"tiny": "tiny:main"})
    project.add(
        body="", header='command = ["tiny", "a"]\nargs = ["b"]', symptom="output = \"'b'. 41\"\nexpected = '42'"
    )
    assert list(project.repro("matrix", "--json").outcomes.values()) == ["reproduced", "clean", "other"]


def test_a_script_gets_its_arguments_and_data_that_it_cannot_change(project, index):
    index.history("tiny", "B")
    table = project.write("data/table.csv", "1,2")
    body = """
        import contextlib, sys, tiny
        assert open(sys.argv[1]).read() == "1,2"
        with contextlib.suppress(OSError):
            open(sys.argv[1], "w").write("spoilt")
        tiny.work()
    """
    project.add(body=body, header='args = ["data/table.csv"]\ndata = ["../data"]')
    assert project.repro("run", "bug", "--json").cell["outcome"] == "reproduced"
    assert table.read_text() == "1,2"


def test_data_is_in_the_hash_and_read_only_when_it_has_changed(project, monkeypatch):
    monkeypatch.setenv("REPRO_CACHE_DIR", str(project.cache))
    monkeypatch.setattr(files, "_TICK_NS", 0)
    project.write("data/table.csv", "1")
    path = project.add(header='data = ["../data"]')
    first = load_repro(path).hash
    with monkeypatch.context() as patch:
        patch.delattr(files, "sha256")
        assert load_repro(path).hash == first
    project.write("data/table.csv", "22")
    assert load_repro(path).hash != first


@pytest.mark.parametrize("key", ['data = ["../../secret"]', 'data = ["hop/out"]', 'data = ["hop"]', 'files = ["own"]'])
def test_no_chain_of_links_leads_outside(project, tmp_path, key):
    (tmp_path / "secret").mkdir()
    project.write("repros/own/keep", ""), project.write("repros/hop/keep", "")
    (project.root / "repros/own/link").symlink_to("../hop")
    (project.root / "repros/hop/out").symlink_to(tmp_path / "secret")
    with pytest.raises(InputError, match=r"leads out|not inside"):
        load_repro(project.add(header=key))


def test_what_is_behind_a_link_is_in_the_hash(project):
    project.write("repros/own/keep", ""), project.write("repros/hop/word", "a")
    (project.root / "repros/own/link").symlink_to("../hop")
    (project.root / "repros/hop/back").symlink_to("../own")
    path = project.add(header='files = ["own"]')
    before = load_repro(path).hash
    project.write("repros/hop/word", "b")
    assert load_repro(path).hash != before


def test_what_a_preparation_did_to_listed_files_stays(project, index):
    index.history("tiny", "B")
    project.write("repros/store", "empty"), project.write("repros/gone", "")
    body = """
        import os, sys, tiny
        if "save" in sys.argv:
            open("store", "w").write("saved"), os.remove("gone")
        elif open("store").read() == "saved" and not os.path.exists("gone"):
            tiny.work()
    """
    project.add(body=body, header='files = ["store", "gone"]\nprepare = {args = ["save"]}')
    assert project.repro("run", "bug", "--json").cell["outcome"] == "reproduced"


def test_only_the_stated_failure_to_install_is_the_symptom():
    symptoms = [Symptom(raises="TypeError"), Symptom(install="cython_sources")]
    verdict = judge_install(symptoms, "tiny 1.0 did not build\nAttributeError: cython_sources\n")
    assert (verdict.symptom, verdict.detail) == (1, "does not install: AttributeError: cython_sources")
    assert judge_install(symptoms, "there is no compiler") is None
