from datetime import UTC, datetime

import msgspec
import pytest

from harness.errors import HarnessError
from harness.ledger.result import Outcome
from harness.nightly.finish import finish
from harness.nightly.issues import Tracker, surprises
from harness.nightly.night import Job, Night, Task, shard_path
from harness.spec.project import Project
from harness.spec.repro import load_repro
from tests.support.github import Issues
from tests.support.results import history, store, summary


@pytest.fixture
def repro(project, monkeypatch):
    monkeypatch.setenv("REPRO_CACHE_DIR", str(project.cache))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return load_repro(project.add(header='affected = [">=1.1"]'))


def finished(project, planned, delivered=None, then=b""):
    folder = project.root.parent / "night"
    Night((Job(("runner",), tuple(Task(each.cell, "new") for each in planned)),), {}).save(folder)
    shard_path(folder, 1).write_bytes(msgspec.json.Encoder().encode_lines(delivered or planned) + then)
    return finish(Project(project.root), folder)


@pytest.mark.parametrize(
    ("known", "tonight", "status", "recorded"),
    [
        pytest.param("cB", "cB", 0, 0, id="a known bug with another lock"),
        pytest.param("cB", "..B", 0, 1, id="a known bug on a new release"),
        pytest.param("cB", "..c", 1, 1, id="fixed"),
        pytest.param("cB", "B", 1, 1, id="an old cell turns"),
        pytest.param("cB", ".u", 3, 1, id="decay"),
        pytest.param("cB", "..o", 3, 1, id="a new release breaks the script"),
        pytest.param("cBo", "..o", 0, 0, id="which is then known"),
        pytest.param(".B", "u", 0, 1, id="an old release that never installed"),
    ],
)
def test_red_for_a_surprise_or_no_answer_and_only_news_is_recorded(project, repro, known, tonight, status, recorded):
    store(project, known)
    before = len(project.ledger())
    report = finished(project, history(repro, tonight, day=40))
    assert (report.exit_status, report.recorded, len(project.ledger()) - before) == (status, recorded, recorded)


@pytest.mark.parametrize("outcome", [Outcome.ERROR, Outcome.SKIPPED])
def test_an_error_or_a_skip_is_no_answer_and_is_not_stored(project, repro, outcome):
    (result,) = history(repro, "c", detail="the index is down")
    report = finished(project, [msgspec.structs.replace(result, outcome=outcome)])
    assert report.exit_status == 3 and "the index is down" in report.as_markdown() and project.ledger() == []


def test_an_unchanged_outcome_with_todays_dependencies_is_recorded_monthly(project, repro):
    nights = [finished(project, history(repro, ".B", day=day, series={"as_of": "today"})) for day in (0, 1, 29, 30, 31)]
    assert [each.recorded for each in nights] == [1, 0, 0, 1, 0]


def test_a_killed_shard_keeps_what_it_finished_and_is_believed_only_about_its_own_cells(project, repro):
    planned = history(repro, "cBB")
    delivered = [planned[0], *history(repro, ".B", script="another"), *history(repro, "...c")]
    report = finished(project, planned, delivered, then=msgspec.json.encode(planned[2])[:50])
    assert report.exit_status == 3 and "Shard 1 lost 2 of its 3 cells" in report.as_markdown()
    assert [each["cell"]["release"] for each in project.ledger()] == ["1.0"]


def test_each_surprise_is_told_once(project, repro):
    with Issues() as issues:

        def tell(states):
            store(project, states)
            return list(Tracker(issues.env).tell(surprises(summary(project))))

        assert tell(".B") == []
        assert tell("B.c") == [
            "opened issue 1: bug shows unexpectedly on tiny 1.0",
            "opened issue 2: bug no longer shows on tiny 1.2",
        ]
        assert tell("...B") == []
        assert tell("....c") == ["updated issue 2: bug no longer shows on tiny 1.2"]
        assert ["tiny 1.4: clean" in each for each in issues.all[1]["said"]] == [True]
        issues.all[1]["state"] = "closed"
        assert tell(".....B") == []
        assert tell("......c") == ["opened issue 3: bug no longer shows on tiny 1.2"]
        with pytest.raises(HarnessError, match=r"401.*issues: write"):
            list(Tracker(issues.env | {"GITHUB_TOKEN": "expired"}).tell([]))


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        pytest.param({"series": {"as_of": "today"}}, 0, id="today's dependencies, tried for the first time"),
        pytest.param({"series": {"python": "3.9"}}, 0, id="a Python that was never tried"),
        pytest.param({"cutoff": datetime(2000, 1, 1, tzinfo=UTC)}, 0, id="a release older than the last answer"),
        pytest.param({"cutoff": datetime(2100, 1, 1, tzinfo=UTC)}, 3, id="a release that has come out since"),
    ],
)
def test_an_undecided_first_run_is_listed_and_is_red_only_for_a_new_release(project, repro, fields, status):
    store(project, "cB")
    report = finished(project, history(repro, "..o", day=40, **fields))
    assert report.exit_status == status and ("### Undecided on their first run" in report.as_markdown()) == (not status)


def test_a_repro_with_no_answer_anywhere_is_red(project, repro):
    assert finished(project, history(repro, "oo")).exit_status == 3
