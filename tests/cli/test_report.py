import json
import re

from harness.reports.markdown import END, START
from harness.reports.parallel import LARGE_LEDGER_BYTES
from tests.support.results import store


def test_reports_the_ledger_offline_and_exits_0_despite_a_surprise(project, index):
    project.add(header='affected = [">=1"]')
    project.add("unmeasured")
    store(project, "BBc")
    out = project.repro("report").out
    assert out.startswith("bug: fixed in tiny 1.2\n") and out.endswith("\n\nunmeasured: no results yet\n")
    assert "Surprise: tiny 1.2 is clean; expected reproduced\n    | output of 1.2" in out
    assert project.repro("report", "bug", "--format", "junit", "--output", "new/junit.xml").out == ""
    assert 'failures="1"' in (project.root / "new/junit.xml").read_text()
    assert index.requests == []


def test_since_says_only_what_is_new(project):
    project.add()
    project.add("quiet")
    store(project, "BB")
    store(project, "Bc", "quiet")
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "Before")
    store(project, "..c")
    project.add("added")
    store(project, "B", "added")
    assert project.repro("report", "--since", "HEAD").out.splitlines() == [
        *("added", "  tiny 1.0 (linux): reproduced", ""),
        *("bug", "  fixed in tiny 1.2 (linux)", "  tiny 1.2 (linux): clean"),
    ]
    run = project.repro("report", "bug", "quiet", "--since", "main", "--json", cwd=project.root / "repros")
    assert run.outcomes == {"1.2": "clean"} and [each["repro"] for each in run.json["changes"]] == ["bug"]
    assert '"yesterday" is not a commit' in project.repro("report", "--since", "yesterday", status=2).err


def test_update_rewrites_only_what_is_between_the_markers(project):
    project.add(header='title = "It breaks"\nsource = "https://example.invalid/1 (b)"')
    store(project, "Bc")
    readme = project.write("README.md", f"Before é\r\n{START}\r\nstale\r\n{END}\r\nAfter\r\n")
    project.repro("report", "--update", "README.md")
    assert readme.read_bytes().decode().split("\r\n") == [
        *("Before é", START, "", "| repro | bug | what was measured |", "|---|---|---|"),
        "| `bug` | [It breaks](https://example.invalid/1%20%28b%29) | Fixed in tiny 1.1 |",
        *("", END, "After", ""),
    ]


def test_a_large_ledger_gives_the_same_report_from_several_processes(project):
    for name, states in (("first", "Bc"), ("second", "cB")):
        project.add(name)
        store(project, states, name)

    def written():
        project.repro("report", "--format", "html")
        return project.repro("report").out, {path: path.read_bytes() for path in project.root.glob("site/**/*.html")}

    small = written()
    with (project.root / "results" / "first.jsonl").open("a") as ledger:
        ledger.write(" " * LARGE_LEDGER_BYTES + "\n")
    assert written() == small and len(small[1]) == 3
    with (project.root / "results" / "second.jsonl").open("a") as ledger:
        ledger.write('{"format": 99}\n')
    assert "second.jsonl:3: this result has format 99" in project.repro("report", status=2).err


def test_a_file_that_is_not_an_upgrades_json_is_refused_before_any_page_is_written(project):
    project.write("check.json", '{"format": 1, "bugs": []}')
    run = project.repro("report", "--format", "html", "--upgrade", "check.json", status=2)
    assert "check.json: this is not what `repro upgrade --json` prints" in run.err
    assert not (project.root / "site").exists()


def test_an_upgrades_page_shows_a_repair_and_the_break_after_it(project):
    first = {"culprits": [{"package": "tiny", "last_good": "1.0", "first_bad": "1.1"}], "passes_again_on": "1.2"}
    later = {"culprits": [{"package": "tiny", "last_good": "1.9", "first_bad": "2.0"}]}
    project.write("upgrade.json", json.dumps({"breaks": [first], "later_breaks": [later]}))
    project.repro("report", "--format", "html", "--upgrade", "upgrade.json")
    page = (project.root / "site" / "upgrade.html").read_text("utf-8")
    assert re.findall(r"<h2>(.*?)</h2>", page) == ["tiny 1.1", "Where repaired tests break again", "tiny 2.0"]
    assert "it passes again on 1.2" in page
