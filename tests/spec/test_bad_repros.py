"""A bad header or matrix.yaml is reported safely, and spoils nothing else."""

from pathlib import Path

import pytest

from harness.errors import InputError
from harness.spec.matrix import load_matrix
from harness.spec.project import Project
from harness.spec.repro import parse_repro
from tests.support.project import script


def test_bad_repros_are_left_out_unless_they_are_named(project, caplog):
    project.add()
    project.add("draft", symptom="# TODO: describe the symptom.")
    project.add("twice"), project.add("sub/twice")
    project.write("repros/latin.py", script("# é").encode("latin-1"))
    project.write("repros/helper.py", b"\xff")
    opened = Project(project.root)
    assert [each.id for each in opened.repros()] == [each.id for each in opened.repros()] == ["bug"]
    assert [each.split()[0] for each in caplog.messages] == ["draft", "latin", "twice"]
    assert len(opened.broken) == 2
    for name in ("draft", "latin", "twice"):
        with pytest.raises(InputError, match=f"{name}.py"):
            opened.repros([name])


@pytest.mark.parametrize("words", [["list"], ["run", "bug"]])
def test_a_headers_text_cannot_steer_the_terminal_or_a_ci_runner(project, words):
    project.add(header='files = ["\\u001b]0;title\\u0007\\n::error::boo"]')
    said = project.repro(*words, status=2).err
    assert "boo" in said and "\x1b" not in said and "\n::" not in said


@pytest.mark.parametrize(
    "source",
    [
        "# /// script\n" * 70_000,
        script(header="x = " + "[" * 5000),
        script(header="a." * 400_000 + "a = 1"),
        script(header=f"timeout = {'1' * 5000}"),
        script(header=f"memory = '{'9' * 400}GB'"),
        script(header='env = {A = "\\u0000"}'),
        script(symptom=f"match = '{'(' * 5000}'"),
        script(symptom="match = '((a{1000}){1000}){1000}'"),
    ],
    ids=range(8),
)
def test_a_header_that_would_take_without_end_is_refused(source):
    with pytest.raises(InputError, match=r"^bug\.py:\d+: "):
        parse_repro(source, Path("bug.py"))


@pytest.mark.parametrize(
    "text", ["- " * 400_000 + "a", f"a: &a '{'a' * 50_000}'\nb: [{'*a,' * 90_000}]", "? [a]\n: 1"], ids=range(3)
)
def test_a_matrix_that_would_take_without_end_is_refused(project, text):
    with pytest.raises(InputError, match=r"without end|one piece"):
        load_matrix(project.write("matrix.yaml", text))
