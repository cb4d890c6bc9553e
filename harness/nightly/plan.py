"""Which cells a night runs, and on which runners."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date

import msgspec
from packaging.version import Version

from harness.errors import InputError
from harness.files import digest
from harness.git import commit_of, git
from harness.ledger.result import Result
from harness.ledger.timeline import current
from harness.nightly.coverage import describe_coverage
from harness.nightly.night import Job, Night, Reason, Task
from harness.planning.plan import Planned, plan, suite_parts
from harness.planning.shard import expected_seconds, split
from harness.runs.driver import Driver
from harness.spec.cell import Cell
from harness.spec.matrix import Matrix, PlatformSpec, Suite
from harness.spec.project import Project
from harness.spec.repro import Repro

MAX_JOBS = 256  # GitHub's limit for one matrix
_JOB_SECONDS = 30 * 60  # far below GitHub's six hours, since times come from other machines
_INSTALL_SECONDS = 30  # for each cell, on a runner that starts with no cache
_HOSTED = {"linux": "ubuntu-24.04", "windows": "windows-2025", "macos": "macos-15"}


class NightOptions(msgspec.Struct, frozen=True):
    """The options of `repro nightly plan`."""

    suite: str
    day: date
    sample: int
    shards: int | None = None  # for each kind of runner
    gpu_runner: str = ""
    changed: str = ""  # a git revision


def plan_night(driver: Driver, options: NightOptions) -> Night:
    """Choose tonight's cells from the suite and the ledger, and divide them into jobs."""
    project, matrix = driver.project, driver.project.matrix
    repros = project.repros() if project.repros_dir.is_dir() else []  # never the packaged ones
    parts = suite_parts(matrix, options.suite, Suite(), (repro.id for repro in repros))
    if options.changed:
        repros = changed_repros(project, repros, options.changed)
    whole, paired = (
        plan(repros, [part for part in parts if (part.cover == "pairs") == thinned], matrix, driver.resources.index)
        for thinned in (False, True)
    )
    possible = [
        each
        for each in {each.cell: each for each in (*whole, *paired)}.values()
        if matrix.labels(each.cell.series.platform).issuperset(each.repro.header.needs)
    ]
    runners = {name: runner_of(spec, options.gpu_runner) for name, spec in matrix.platforms.items()}
    suite = [each for each in possible if runners[each.cell.series.platform]]
    by_id = {each.repro.id: each.repro for each in suite}
    releases = {
        subject: driver.resources.index.published(subject) for subject in sorted({each.subject for each in repros})
    }
    if options.changed:
        chosen: dict[Cell, Reason] = {each.cell: "changed" for each in suite}
    else:
        known = [result for repro in by_id.values() for result in current(repro, driver.ledger.recorded([repro.id]))]
        known = [each for each in known if _stands_for_runner(each, matrix)]
        dated_only = {each.cell for each in paired} - {each.cell for each in whole}
        chosen = choose(suite, known, releases, options.day, options.sample, dated_only)
    planned = [Planned(by_id[cell.series.repro], cell) for cell in chosen]
    jobs = divide(planned, runners, driver.ledger.recorded(by_id), options.shards)
    return Night(
        tuple(Job(runner, tuple(Task(each.cell, chosen[each.cell]) for each in own)) for runner, own in jobs),
        releases,
        without_gpu=len(possible) - len(suite),
        coverage=tuple(describe_coverage(suite)),
    )


def choose(
    suite: Sequence[Planned],
    known: Iterable[Result],
    releases: Mapping[str, Sequence[str]],
    day: date,
    sample: int,
    dated_only: Collection[Cell] = (),
) -> dict[Cell, Reason]:
    """Return the cells that have no result, the newest release with today's dependencies, and a share of the old cells.

    The cells of `dated_only` get no twin with today's dependencies, which would run every night.
    """
    outcomes = {result.cell: result.outcome for result in known}
    newest = {
        subject: next((each for each in reversed(own) if not Version(each).is_prerelease), None)
        for subject, own in releases.items()
    }
    chosen: dict[Cell, Reason] = {}
    for each in suite:
        series = each.cell.series
        if series.as_of != "today" and each.cell not in outcomes:
            chosen[each.cell] = "new"
        if series.as_of == "today" or (each.cell.release == newest[each.repro.subject] and each.cell not in dated_only):
            chosen[msgspec.structs.replace(series, as_of="today").at(each.cell.release)] = "today"
    places = {(each.repro.id, each.cell.series.platform) for each in suite}
    old = [
        cell
        for cell, outcome in outcomes.items()
        if outcome.decided
        and cell.is_published
        and cell.series.as_of != "today"
        and (cell.series.repro, cell.series.platform) in places
    ]
    old.sort(key=digest)  # so that a night's share is spread over the repros
    start = day.toordinal() * sample
    return chosen | {old[(start + at) % len(old)]: "sample" for at in range(min(sample, len(old)))}


def divide(
    planned: Sequence[Planned], runners: Mapping[str, tuple[str, ...]], recorded: Sequence[Result], shards: int | None
) -> list[tuple[tuple[str, ...], list[Planned]]]:
    """Return the jobs, each with its runner's labels. Where GitHub's limit is near, they get longer."""
    groups = defaultdict(list)
    for each in planned:
        groups[runners[each.cell.series.platform]].append(each)
    if len(groups) > MAX_JOBS:
        raise InputError(f"matrix.yaml: the suite needs more than {MAX_JOBS} kinds of runner")
    seconds = expected_seconds(planned, recorded)
    wanted = {
        runner: shards or math.ceil(sum(seconds[each.cell] + _INSTALL_SECONDS for each in own) / _JOB_SECONDS)
        for runner, own in groups.items()
    }
    spare, extra = MAX_JOBS - len(groups), sum(wanted.values()) - len(groups)
    counts = wanted if extra <= spare else {runner: 1 + (n - 1) * spare // extra for runner, n in wanted.items()}
    return [
        (runner, shard)
        for runner, own in groups.items()
        for shard in split(own, counts[runner], recorded, fresh=True).shards
        if shard
    ]


def runner_of(spec: PlatformSpec, gpu_runner: str) -> tuple[str, ...]:
    """Return a platform's runner labels; none for a GPU without a label, whose job would wait a day for a runner."""
    if spec.runner:
        return spec.runner
    if spec.accelerator:
        return tuple(filter(None, map(str.strip, gpu_runner.split(","))))
    return (_HOSTED[spec.os],)


def changed_repros(project: Project, repros: Sequence[Repro], revision: str) -> list[Repro]:
    """Return the repros whose script, or a file that it uses, differs from what that commit has."""
    commit = commit_of(revision, project.root)
    names = git(project.root, "diff", "--name-only", "--relative", "--no-renames", "-z", commit, "--")
    names += git(project.root, "ls-files", "--others", "--exclude-standard", "-z")
    paths = [(project.root / name).resolve() for name in names.decode(errors="replace").split("\0") if name]
    return [
        repro
        for repro in repros
        if any(
            path.is_relative_to(own)
            for own in (repro.path.resolve(), *(each.resolve() for each in repro.listed.values()))
            for path in paths
        )
    ]


def _stands_for_runner(result: Result, matrix: Matrix) -> bool:
    """Say whether a result answers its cell on the platform's runner. One through Wine does not answer for Windows."""
    spec = matrix.platforms.get(result.cell.series.platform)
    return not result.via or (not result.here and bool(spec and spec.runner))
