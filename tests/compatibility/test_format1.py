"""What the release that wrote format 1 offered still holds."""

import json
from pathlib import Path

import msgspec
import pytest

from harness.environments.target import HOST_OS, host_target
from harness.files import digest
from harness.ledger.store import parse_lines
from harness.spec.project import Project
from tests.compatibility import surface
from tests.support.project import ROOT

FORMAT1 = Path(__file__).parent / "format1"
RELEASED = json.loads((FORMAT1 / "surface.json").read_text("utf-8"))
LINES = (FORMAT1 / "results.jsonl").read_bytes().splitlines()


def released_key(script, lock, python, fingerprint):
    return digest(script, lock, python, fingerprint, [None, None])


def test_every_flag_is_still_there():
    assert not set(RELEASED["flags"]) - surface.flags()


def test_the_api_keeps_its_names_positions_and_defaults():
    assert not set(RELEASED["api"]) - surface.api_names()


def test_json_only_gains_keys(project, index):
    assert not set(RELEASED["json"]) - surface.json_keys(project, index)


@pytest.mark.parametrize(("id", "script"), RELEASED["scripts"].items())
def test_a_packaged_repro_keeps_its_script_hash(id, script):
    assert Project(ROOT).repro(id).hash == script


def test_stored_lines_are_read_whole():
    read = list(parse_lines(LINES, "results.jsonl"))
    assert [json.loads(msgspec.json.encode(result)) for _, result in read] == list(map(json.loads, LINES))


def test_the_released_key_is_that_of_the_stored_lines():
    """This ties `released_key` to the release, for the next test."""
    project, checked = Project(ROOT), 0
    for line in map(json.loads, LINES):
        header = project.repro(line["cell"]["series"]["repro"]).header
        if not (line.get("here") or header.prepare or (header.measure and header.measure.baseline)):
            assert line["key"] == released_key(line["script"], line["lock"], line["python"], line["fingerprint"])
            checked += 1
    assert checked > 20


def test_a_result_stored_by_the_release_is_reused(project, index):
    index.history("tiny", "B")
    project.add()
    python = project.repro("run", "bug", "--json", "--results", "elsewhere").cell["python"]
    script, fingerprint = "62498c9bc1597f54fc30", {"os": HOST_OS, "arch": host_target().arch}
    line = {
        "format": 1,
        "cell": {"series": {"repro": "bug", "platform": HOST_OS}, "release": "1.0"},
        "outcome": "reproduced",
        "at": "2026-12-01T00:00:00Z",
        "detail": "as stored",
        "python": python,
        "fingerprint": fingerprint,
        "script": script,
        "key": released_key(script, "tiny==1.0", python, fingerprint),
        "lock": "tiny==1.0",
    }
    project.write("results/bug.jsonl", json.dumps(line) + "\n")
    cell = project.repro("matrix", "bug", "--json").cell
    assert (cell["stored"], cell["detail"]) == (True, "as stored")
