import json
from datetime import date, timedelta

from harness.nightly.plan import MAX_JOBS, changed_repros, choose, divide, runner_of
from harness.planning.plan import Planned
from harness.spec.cell import Series
from harness.spec.matrix import PlatformSpec
from harness.spec.project import Project
from harness.spec.repro import load_repro
from tests.support.results import history, store

DAY = date(2025, 3, 1)


def suite(repro, releases, platform="linux"):
    return [Planned(repro, Series(repro.id, platform).at(each)) for each in releases]


def test_runs_what_is_new_and_the_newest_final_release_as_of_today(project):
    repro, releases = load_repro(project.add()), ["1.0", "1.1", "1.2", "1.3rc1"]
    chosen = choose(suite(repro, releases), history(repro, "Bo"), {"tiny": releases}, DAY, 0)
    assert {(cell.release, cell.series.as_of): why for cell, why in chosen.items()} == {
        ("1.2", "release"): "new",
        ("1.2", "today"): "today",
        ("1.3rc1", "release"): "new",
    }


def test_the_sample_comes_round_to_every_decided_cell_even_of_a_fixed_bug(project):
    repro = load_repro(project.add())
    known, releases = history(repro, "BBBBoccccc"), {"tiny": ["1.0", "9.0"]}
    nights = [choose(suite(repro, ["1.0"]), known, releases, DAY + timedelta(n), 3) for n in range(3)]
    assert [list(each.values()) for each in nights] == [["sample"] * 3] * 3
    assert {cell for each in nights for cell in each} == {each.cell for each in known if each.outcome.decided}


def test_a_vast_plan_stays_within_githubs_limit_and_loses_no_cell(project):
    repro = load_repro(project.add())
    planned = suite(repro, [f"1.{n}" for n in range(600)]) + suite(repro, ["1.0"], "windows")
    jobs = divide(planned, {"linux": ("a",), "windows": ("b",)}, history(repro, "B", seconds=1500), None)
    assert 200 < len(jobs) <= MAX_JOBS and jobs[-1] == (("b",), planned[-1:])
    assert sorted(repr(each.cell) for _, own in jobs for each in own) == sorted(repr(each.cell) for each in planned)


def test_runners():
    gpu = PlatformSpec(accelerator="cuda")
    assert (runner_of(gpu, ""), runner_of(gpu, "self-hosted, gpu")) == ((), ("self-hosted", "gpu"))
    assert runner_of(PlatformSpec(image="debian"), "gpu") == ("ubuntu-24.04",)
    assert runner_of(PlatformSpec("windows"), "") == ("windows-2025",)


def test_changed_repros_are_those_with_a_changed_script_or_file(project):
    for id in ("same", "edited"):
        project.add(id)
    project.write("repros/data é.txt", "1")
    project.add("reads", header='files = ["data é.txt"]')
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "Before")
    project.add("edited", "import tiny\n")
    project.add("added")
    project.write("repros/data é.txt", "2")
    opened = Project(project.root)
    assert [each.id for each in changed_repros(opened, opened.repros(), "HEAD")] == ["added", "edited", "reads"]


def test_a_result_through_wine_or_of_an_older_script_does_not_count(project, index, tmp_path):
    index.history("tiny", "BBB")
    project.matrix("suites: {nightly: {platforms: [windows]}}")
    project.add()
    windows = {"platform": "windows"}
    store(project, "B", series=windows)
    store(project, ".B", series=windows, fingerprint={"via": "wine"})
    store(project, "..B", series=windows, script="older")
    run = project.repro("nightly", "plan", tmp_path / "night", "--shards", "2", "--sample", "0")
    assert run.out == 'jobs=[{"shard": 1, "runner": ["windows-2025"]}, {"shard": 2, "runner": ["windows-2025"]}]\n'
    tasks = [task for job in json.loads((tmp_path / "night/plan.json").read_text())["jobs"] for task in job["tasks"]]
    assert sorted((each["cell"]["release"], each["reason"]) for each in tasks) == [
        *(("1.1", "new"), ("1.2", "new"), ("1.2", "today"))
    ]


def test_pairs_of_supported_pythons_and_platforms_are_planned_and_described(project, index, tmp_path):
    index.add("tiny", "1.0", date="2022-10-01", requires_python=">=3.8")
    index.add("tiny", "2.0", date="2023-01-01", tag="cp311-cp311-win_amd64")
    project.write("matrix.yaml", "suites: {nightly: {python: supported, platforms: [debian, windows], cover: pairs}}")
    project.add()
    run = project.repro("nightly", "plan", tmp_path / "night")
    assert run.err.splitlines()[:3] == [
        "tiny: 7 cells, 1 repro, 2 releases",
        "  debian: 3 cells on Python 3.8, 3.9, 3.10",
        "  windows: 4 cells on Python 3.8, 3.9, 3.10, 3.11",
    ]
    assert "today" not in run.err


def test_a_private_indexs_password_comes_from_one_secret(project, index, tmp_path):
    index.history("tiny", "B")
    index.credentials = "us:a=b"
    project.matrix("suites: {nightly: {releases: latest}}")
    project.add()
    secret = f'# ours\r\nexport PIP_INDEX_URL="{index.url.replace("://", "://us:a=b@")}"\r\n'
    assert '"shard": 1' in project.repro("nightly", "plan", tmp_path, env={"REPRO_INDEX_ENV": secret}).out
    refused = project.repro("nightly", "plan", tmp_path, env={"REPRO_INDEX_ENV": "hunter2"}, status=2)
    assert "line 1" in refused.err and "hunter2" not in refused.err
