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
