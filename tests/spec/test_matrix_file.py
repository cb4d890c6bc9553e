import json

import jsonschema
import pytest
import yaml

from harness.errors import InputError
from harness.spec.matrix import load_matrix
from harness.spec.schema import matrix_schema
from tests.support.project import ROOT

CLEAN = 'suites:\n  s:\n    - python: ["3.10"]\n      releases: ["2.0"]\n      subjects: [stable-baselines3]\n'
TYPED = "suites:\n  s:\n    python: 3.10\n    releases: v2.0\n    subjects: Stable_Baselines3\n"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "matrix.yaml").write_bytes(text.encode(encoding))
        return load_matrix(tmp_path / "matrix.yaml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_type_it_reads_like_a_clean_one(load, encoding):
    assert load(TYPED.replace("\n", "\r\n"), encoding) == load(CLEAN)
    assert load(CLEAN).suites["s"][0].python == ("3.10",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("suites:\n  s:\n    pythons: [3.9]\n", ':3: unknown key "pythons"; did you mean "python"?'),
        ("suites:\n  s:\n    releases: >=2\n", ":3: not valid YAML"),
        ("suites:\n  s:\n    python:\xa03.9\n    releases: all\n", "line 3 has a no-break space"),
        ("suites:\n\ts: {}\n", ":2: not valid YAML"),
        ("suites:\n  s: {}\n  s: {}\n", ':3: the key "s" stands twice'),
        ("python: [2.7]\n", ':1: python: "2.7" is not a Python from 3.6 on'),
        ("suites:\n  s: {releases: minor}\n", 'did you mean "minors"?'),
        ("platforms:\n  p: {os: plan9}\n", ':2: os: "plan9" is not one of'),
        ("packages:\n  p:\n    amend: {add: [q]}\n", ':3: the key "reason" is missing'),
        ("a: &a [*a]\n", "nests without end"),
        ("- a list\n", ":1: the file: expected keys and values"),
    ],
)
def test_an_error_names_the_line_and_the_cause(load, text, message):
    with pytest.raises(InputError) as error:
        load(text)
    assert message in str(error.value)


def test_a_projects_knowledge_is_layered_over_the_packaged(load):
    base = load("packages:\n  p:\n    amend: {reason: old}\n    hold: {versions: 1, reason: big}\n")
    merged = load("packages:\n  P:\n    amend: {reason: new}\n").over(base).packages["p"]
    assert ([each.reason for each in merged.amend], merged.hold.versions) == (["old", "new"], ("1",))


def test_the_schema_accepts_what_the_harness_does_and_finds_a_misspelt_key():
    schema = matrix_schema()
    assert json.loads((ROOT / "matrix.schema.json").read_text()) == schema, "run `repro schema > matrix.schema.json`"
    for text in (CLEAN, TYPED, (ROOT / "matrix.yaml").read_text()):
        jsonschema.validate(yaml.safe_load(text), schema)
    for text in ("suites: {s: {pythons: 3.9}}", "platforms: {p: {os: plan9}}", "packages: {p: {amend: {add: q}}}"):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(text), schema)
