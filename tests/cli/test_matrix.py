from tests.support.project import PYTHON


def test_finds_the_regression_and_the_fix(project, index):
    index.history("tiny", "cBBc")
    project.add()
    run = project.repro("matrix", "--json")
    assert run.outcomes == {"1.0": "clean", "1.1": "reproduced", "1.2": "reproduced", "1.3": "clean"}
    changes = [(each["kind"], each["before"], each["after"], each["between"]) for each in run.json["changes"]]
    assert changes == [("regressed", "1.0", "1.1", []), ("fixed", "1.2", "1.3", [])]
    assert project.repro("matrix").out.splitlines() == [
        "bug: regressed in tiny 1.1, fixed in 1.3",
        "",
        "  tiny       python  linux",
        f"  1.0        {PYTHON}    clean",
        f"  1.1 - 1.2  {PYTHON}    reproduced  TypeError: the bug",
        f"  1.3        {PYTHON}    clean",
    ]


def test_undecided_and_untested_releases_make_the_answer_a_range(project, index):
    index.history("tiny", "BoBc")
    index.add("tiny", "1.2.1", requires=["absent"])
    index.add("tiny", "1.2.2")
    project.add()
    run = project.repro("matrix", "--releases", "1.0,1.1,1.2,1.2.1,1.3", "--json")
    assert (run.outcomes["1.1"], run.outcomes["1.2.1"]) == ("other", "uninstallable")
    assert [each["between"] for each in run.json["changes"]] == [["1.2.1", "1.2.2"]]
    assert project.repro("report").out.startswith("bug: fixed after tiny 1.2 and by 1.3\n")


def test_only_what_can_change_an_outcome_reruns_a_cell(project, index):
    def stored(*args):
        return project.repro("matrix", "--json", *args).cell["stored"]

    index.history("tiny", "B")
    project.add()
    assert not stored()
    project.add(header='title = "New"\naffected = ["1.0"]')
    assert stored()
    assert not stored("--fresh")
    project.add(header="timeout = 99")
    assert not stored()


def test_stored_results_are_reused_offline(project, index):
    index.history("tiny", "Bc")
    project.add()
    project.repro("matrix")
    index.status = 503
    assert [each["stored"] for each in project.repro("matrix", "--json").json["cells"]] == [True, True]


def test_a_suite_varies_a_second_package(project, index):
    index.add("other", "1.0", date="2023-01-01")
    index.add("other", "2.0", date="2025-01-01")
    index.add("tiny", "1.0", "import other\ndef work(): return 42 if other.__version__ < '2' else len('the bug', 1)")
    index.add("tiny", "1.1", yanked=True)
    index.add("tiny", "2.0rc1")
    project.add(symptom='raises = "TypeError"', header='affected = [{with = ["other>=2"]}]')
    project.matrix("suites:\n  pairs:\n    with: {other: all}\n")
    planned = project.repro("matrix", "--suite", "pairs", "--dry-run").out
    assert planned.startswith("2 cells in 2 series") and project.ledger() == []
    cells = project.repro("matrix", "--suite", "pairs", "--json").json["cells"]
    assert [(*each["with"], each["outcome"]) for each in cells] == [
        ("other==1.0", "clean"),
        ("other==2.0", "reproduced"),
    ]


def test_a_vast_plan_is_refused(project, index):
    for name in ("tiny", "a", "b", "c"):
        index.history(name, "c" * 20)
    project.add()
    project.matrix("suites:\n  vast:\n    with: {a: all, b: all, c: all}\n")
    assert "limit of 100000 cells" in project.repro("matrix", "--suite", "vast", status=2).err
