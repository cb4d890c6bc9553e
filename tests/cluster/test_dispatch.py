from pathlib import Path

from harness.cluster.dispatch import ATTEMPTS, Dispatch, Worker
from harness.planning.plan import Planned
from harness.spec.cell import Series
from harness.spec.matrix import BUILT_IN, Matrix, PlatformSpec
from harness.spec.repro import parse_repro
from tests.support.project import script

MATRIX = Matrix(platforms={"cuda": PlatformSpec(accelerator="cuda")}).over(BUILT_IN)


def cells(count, platform="linux", id="bug", header=""):
    repro = parse_repro(script(header=header), Path(f"{id}.py"))
    return [Planned(repro, Series(id, platform).at(f"1.{minor}")) for minor in range(count)]


def start(planned, *workers, limit=None):
    dispatch = Dispatch(planned, MATRIX, limit)
    dispatch.set_workers(workers)
    return dispatch, list(dispatch.assign())


def placed(jobs):
    return sorted((job.worker.address, job.planned.cell.series.platform) for job in jobs)


def test_declared_platforms_and_gpus_decide_where_and_how_many():
    planned = [*cells(3, "cuda"), *cells(3, "windows"), *cells(3, "macos")]
    _, jobs = start(planned, Worker("gpu", 8, {"cuda": 8, "GPU": 2}), Worker("pc", 8, {"windows": 1}))
    assert placed(jobs) == [("gpu", "cuda"), ("gpu", "cuda"), ("pc", "windows")]


def test_threads_and_the_limit_bound_the_cells_at_once():
    assert len(start(cells(9), Worker("a", 2), Worker("b", 3))[1]) == 5
    assert len(start(cells(9, header="cpus = 2"), Worker("a", 1), Worker("b", 5))[1]) == 3
    assert placed(start(cells(9), Worker("a", 4), Worker("b", 4), limit=2)[1]) == [("a", "linux"), ("b", "linux")]


def test_a_cell_goes_where_its_wheels_are():
    planned = sorted([*cells(2, id="one"), *cells(2, id="two")], key=lambda each: each.cell.release)
    _, jobs = start(planned, Worker("a", 2), Worker("b", 2))
    assert {(job.worker.address, job.planned.cell.release) for job in jobs} == {("a", "1.0"), ("b", "1.1")}


def test_what_nobody_can_take_is_skipped_at_once_with_the_reason():
    dispatch, (job,) = start(cells(5, "macos"), Worker("any", 1), Worker("pc", 1, {"windows": 1}))
    dispatch.declined(job, "it takes a Mac", all_alike=True)
    assert not list(dispatch.assign()) and not dispatch.may_recover()
    assert set(map(dispatch.why_given_up, dispatch.waiting)) == {(False, "no worker can take it: it takes a Mac")}


def test_a_cell_that_one_worker_declines_goes_to_another():
    dispatch, (job,) = start(cells(1), Worker("a", 1), Worker("b", 1))
    dispatch.declined(job, "no such Python", all_alike=False)
    assert placed(dispatch.assign()) == [("b", "linux")]


def test_losing_the_only_worker_is_an_error_unless_another_comes():
    dispatch, (job,) = start(cells(2), Worker("a", 1))
    assert dispatch.set_workers([]) == [job]
    assert dispatch.may_recover()
    assert [dispatch.why_given_up(each)[0] for each in dispatch.waiting] == [True, True]
    dispatch.set_workers([Worker("b", 1)])
    assert list(dispatch.assign()) == [job]


def test_a_cell_that_kills_its_workers_is_given_up():
    dispatch = Dispatch(cells(1), MATRIX)
    attempts = 0
    for number in range(10):
        dispatch.set_workers([Worker(str(number), 1)])
        attempts += len(list(dispatch.assign()))
    assert attempts == ATTEMPTS and not dispatch.may_recover()
    assert dispatch.why_given_up(dispatch.waiting[0]) == (True, "its worker was lost (3 attempts)")
