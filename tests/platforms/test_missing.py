import sys

import pytest

from harness.environments.target import HOST_OS

FOREIGN = "linux" if HOST_OS == "macos" else "macos"


def test_a_missing_platform_is_skipped_unless_it_is_required(project, index):
    index.history("tiny", "B")
    project.add()
    both = ("matrix", "--platform", HOST_OS, "--platform", FOREIGN, "--json")
    assert [cell["outcome"] for cell in project.repro(*both).json["cells"]] == ["reproduced", "skipped"]
    required = project.repro(*both, "--require-platform", status=3)
    assert [cell["outcome"] for cell in required.json["cells"]] == ["reproduced", "error"]
    assert len(project.ledger()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="the remedies are those of a Linux host")
def test_doctor_gives_the_command_that_provides_each_platform(project):
    project.matrix("platforms:\n  typo: { build: nowhere }")
    signed = {"PIP_INDEX_URL": "http://user:secret@127.0.0.1:9/simple"}
    report = project.repro("doctor", "--json", env=signed).json
    found = {each["name"]: each for each in report["platforms"]}
    assert found["linux"]["available"] and not found["debian"]["available"]
    assert "podman.socket" in found["debian"]["detail"] and '"nowhere"' in found["typo"]["detail"]
    assert report["indexes"] == ["http://127.0.0.1:9/simple"]
    out = project.repro("doctor", "--platform", "windows", "--platform", "cuda", env={"PATH": ""}, status=3).out
    assert "apt-get install --no-install-recommends wine" in out and "ubuntu-drivers install" in out


def test_more_cpus_than_there_are_is_skipped(project, index):
    index.history("tiny", "c")
    project.add(header="cpus = 9999")
    assert "it needs 9999 CPUs" in project.repro("run", "bug", "--json", status=3).cell["detail"]
