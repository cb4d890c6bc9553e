import codecs

import pytest

from harness.errors import InputError
from harness.spec.project import Project
from harness.spec.repro import load_repro
from tests.support.project import ROOT, script

HEADER = 'title = "Café"\nreported = "2.0"\naffected = ["<2.1"]\nneeds = ["cuda"]'


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "bug.py").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_repro(tmp_path / "bug.py")

    return load


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip("\n").encode(),
        lambda text: text.replace("# ///\n", "# ///  \n").encode(),
        lambda text: text.replace('"stable-baselines3"', '"Stable_Baselines3"').encode(),
        lambda text: text.replace('"2.0"', '"v2.0"').encode(),
        lambda text: text.replace('["<2.1"]', '"<2.1"').replace('["cuda"]', '"cuda"').encode(),
        lambda text: text.replace("[[tool.repro.symptom]]", "[tool.repro.symptom]").encode(),
        lambda text: text.replace("# [tool.repro]", "# [tool.uv]\n# offline = true\n# [tool.repro]").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(load, saved):
    text = script(header=HEADER, subject="stable-baselines3")
    clean, read = load(text), load(saved(text))
    assert (read.header, read.hash) == (clean.header, clean.hash)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"symptom": 'raise = "TypeError"'}, ':6: unknown key "raise"; did you mean "raises"?'),
        ({"symptom": ""}, ":5: symptom: say how the bug shows"),
        ({"symptom": 'raises = "TypeError: boom"'}, "the message goes in match"),
        ({"symptom": 'match = "(open"'}, ":6: match: this is not a regular expression"),
        ({"symptom": 'match = "\\d"'}, "'single quotes'"),
        ({"symptom": 'signal = "SIGSEGF"'}, 'did you mean "SIGSEGV"?'),
        ({"symptom": "value = 'x'"}, "value goes together with above or below"),
        ({"header": "reported = 2.10"}, ":5: reported: put the value in quotes"),
        ({"header": 'releases = "new ones"'}, ':5: releases: "new ones" is not a range'),
        ({"header": "timeout = -1"}, ":5: timeout: -1 is not between"),
        ({"header": "memory = 4096"}, "is not a size with a unit"),
        ({"header": 'as_of = "today"'}, 'did you mean "as-of"?'),
        ({"header": 'as-of = "31.03.2024"'}, "a date such as 2024-03-31"),
        ({"header": 'files = ["absent.txt"]'}, ':5: files: there is no "absent.txt"'),
        ({"header": 'files = [".."]'}, "leads outside the folder"),
        ({"header": "title = \u201cSmart\u201d"}, ":5: the header is not valid TOML: Invalid value; line 5 has a left"),
        ({"header": "timeout\xa0= 5"}, "line 5 has a no-break space"),
        ({"dependencies": ["numpy 2"]}, ':2: dependencies: "numpy 2" is not a requirement'),
    ],
)
def test_an_error_names_the_line_and_the_cause(load, parts, message):
    with pytest.raises(InputError) as error:
        load(script(**parts))
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("print(1)\n", "bug.py:1: no header"),
        (script(header='title = "Café"').encode("cp1252"), "bug.py:5: this is not UTF-8"),
        (script("#" * 2**20), "larger than the limit of 1 MiB"),
    ],
    ids=["no header", "code page", "vast"],
)
def test_a_file_that_is_no_repro_is_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_the_hash_covers_what_can_change_an_outcome_and_nothing_else(load, tmp_path):
    plain = load(script()).hash
    assert load(script(header=HEADER)).hash == plain
    (tmp_path / "data.txt").write_text("one")
    changed = [
        script("pass"),
        script(symptom="exit = 3"),
        script(dependencies=["other"]),
        *(
            script(header=each)
            for each in ("timeout = 5", "env = {A = 'b'}", "controls = {c = []}", "files = 'data.txt'")
        ),
    ]
    hashes = [load(each).hash for each in changed]
    (tmp_path / "data.txt").write_text("two")
    assert len({plain, *hashes, load(changed[-1]).hash}) == len(changed) + 2


def test_the_hash_of_a_given_repro_never_changes(load):
    """Stored results are found by it."""
    assert load(script(header="timeout = 5\ncontrols = {c = ['x']}")).hash == "41121c83ebf6847f7a81"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (("1.9", "3.9.18", {"windows"}, {"click": "8.3.1"}), True),
        (("2.0", "3.9.18", {"windows"}, {"click": "8.3.1"}), False),
        (("1.9", "3.10.1", {"windows"}, {"click": "8.3.1"}), False),
        (("1.9", "3.9.18", {"linux"}, {"click": "8.3.1"}), False),
        (("1.9", "3.9.18", {"windows"}, {"click": "8.2"}), False),
        (("1.9", "3.9.18", {"windows"}, {}), False),
    ],
)
def test_every_key_of_an_expectation_must_hold(load, cell, expected):
    entry = '{releases = "<2", platform = "windows", python = "<=3.9", with = ["Click>=8.3"]}'
    assert load(script(header=f"affected = [{entry}]")).expects(*cell) is expected


def test_without_affected_only_the_reported_release_is_expected(load):
    repro = load(script(header='reported = "2.0"'))
    assert [repro.expects(each, "3.11.0", frozenset(), {}) for each in ("2.0.0", "2.1")] == [True, None]


def test_the_projects_own_repros_say_what_they_are():
    repros = Project(ROOT).repros()
    assert repros
    assert [each.id for each in repros if not (each.title and each.header.reported and each.header.affected)] == []
