import pytest

from harness.reports import findings
from harness.reports.findings import Status
from harness.reports.news import news
from tests.support.results import TWO_SYMPTOMS, history, store, summary

WINDOWS, OLD_PYTHON, TODAY = {"platform": "windows"}, {"python": "3.8"}, {"as_of": "today"}


@pytest.mark.parametrize(
    ("main", "series", "other", "status"),
    [
        ("cBBc", None, "", Status.FIXED),
        ("BBcB", None, "", Status.UNFIXED),
        ("BBou", None, "", Status.UNFIXED),
        ("BBcf", None, "", Status.UNFIXED),
        ("cccc", None, "", Status.UNSEEN),
        ("ccfc", None, "", Status.UNDECIDED),
        ("ou", None, "", Status.UNDECIDED),
        ("BBcc", OLD_PYTHON, "BB", Status.FIXED),
        ("BBcc", OLD_PYTHON, "BBB", Status.UNFIXED),
        ("cccc", OLD_PYTHON, "BB", Status.UNFIXED),
        ("BBcc", WINDOWS, "BB", Status.UNFIXED),
        ("cccc", WINDOWS, "BBcc", Status.FIXED),
        ("BBcc", TODAY, "...B", Status.UNFIXED),
        ("BBcc", TODAY, "B", Status.FIXED),
    ],
)
def test_fixed_is_said_only_where_no_series_leaves_it_in_doubt(project, main, series, other, status):
    project.add()
    store(project, main)
    if series:
        store(project, other, series=series)
    assert findings.status(summary(project).timelines) is status


def test_a_series_that_only_agrees_is_not_told_and_one_that_differs_is(project):
    project.add()
    store(project, "BBcc")
    store(project, "...c", series=TODAY)
    store(project, "cccc", series=WINDOWS)
    found = summary(project)
    assert findings.findings(found, findings.distinct_timelines(found.timelines)) == [
        ("Fixed in tiny 1.2", "linux"),
        ("Clean on all 4 decided releases of tiny, 1.0 to 1.3", "windows"),
    ]


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("BB", "BB", []),
        ("BB", "BBc", ["fixed in tiny 1.2 (linux)", "tiny 1.2 (linux): clean: a surprise"]),
        ("BB", "BBBB", ["tiny 1.2, 1.3 (linux): reproduced"]),
        (
            "BB",
            "uS",
            ["tiny 1.0 (linux): uninstallable, was reproduced", "tiny 1.1 (linux): reproduced, with another symptom"],
        ),
        ("B.c", "B.c", []),
        ("B.c", "BBc", ["fixed in tiny 1.2 (linux)", "tiny 1.1 (linux): reproduced"]),
    ],
)
def test_news_is_what_differs_and_never_a_new_lock_alone(project, before, after, lines):
    project.add(header='affected = [">=1"]', symptom=TWO_SYMPTOMS)
    store(project, before)
    store(project, after, day=1)
    now = summary(project)
    assert list(news(now, history(now.repro, before)).lines) == lines
