"""Six public bugs on the real index, against outcomes that were measured without the harness."""

import json

import pytest

from tests.support.project import ROOT

CASES = ROOT / "benchmarks" / "cases"
TRUTH = json.loads((CASES / "truth.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("case", TRUTH)
def test_every_release_has_its_known_outcome(real_project, case):
    truth = TRUTH[case]
    releases = ",".join(truth["releases"])
    run = real_project.repro(
        "matrix", CASES / f"{case}.py", "--python", truth["python"], "--releases", releases, "--json"
    )
    assert run.outcomes == truth["releases"]
