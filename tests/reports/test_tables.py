"""The tables of repros in the manual say what the ledger says."""

import re

import pytest

from harness.reports import markdown
from harness.runs.summary import from_ledger
from harness.spec.project import Project
from tests.support.project import ROOT
from tests.support.results import store, summary


@pytest.mark.parametrize(("page", "has_all"), [("docs/catalogue.md", True), ("README.md", False)])
def test_the_table_is_current(page, has_all, tmp_path):
    text = (ROOT / page).read_text("utf-8")
    table = text.partition(markdown.START)[2].partition(markdown.END)[0]
    names = [] if has_all else re.findall(r"^\| `(.+?)` ", table, re.MULTILINE)
    (copy := tmp_path / "page.md").write_text(text, "utf-8")
    project = Project(ROOT)
    markdown.update_table(copy, (from_ledger(project, each) for each in project.repros(names)))
    assert copy.read_text("utf-8") == text, f"run: repro report {' '.join(names)} --update {page}"


def test_written_and_mined_repros_stand_apart(project):
    pointer = f'[tool.repro.pytest]\ntests = ["test_a.py::test_b"]\nrepository = "r"\ncommit = "{"0" * 40}"'
    project.add("a-mined", "", header=f'unknown = ["<1.1"]\n{pointer}')
    project.add("written")
    store(project, ".Bc", "a-mined")
    page = project.write("page.md", f"{markdown.START}\n{markdown.END}\n")
    markdown.update_table(page, [summary(project, each) for each in ("a-mined", "written")])
    assert re.findall(r"^## .*|^\| `.*", page.read_text(), re.MULTILINE) == [
        *("## Written repros (1)", "| `written` |  | No results yet |"),
        *("## Mined from tiny (1)", "| `a-mined` |  | Fixed in tiny 1.2; present since at least 1.1 |"),
    ]
