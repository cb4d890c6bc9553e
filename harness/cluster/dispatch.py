"""Which cell goes to which worker next, and when to give one up. It knows nothing of Dask.

Dask's scheduler would hold a task for ever that no worker can take, cannot learn that a worker lacks a Python, and
does not know whose cache has a cell's wheels. So it is given each cell only when the worker for it is free.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import msgspec

from harness.runs.plan import Planned
from harness.spec.cell import Cell
from harness.spec.matrix import Matrix

ATTEMPTS = 3
_LOOK_AHEAD = 64  # how far a cell may jump the queue to reach the worker that has its wheels


class Worker(msgspec.Struct, frozen=True):
    address: str
    threads: int
    resources: Mapping[str, float] = {}


class Job(msgspec.Struct, eq=False):
    planned: Planned
    worker: Worker | None = None  # the one that has it now
    tried: set[str] = set()  # the workers that failed at it or declined it
    failures: list[str] = []
    declined: str = ""

    @property
    def kind(self) -> tuple[str, str]:
        return self.planned.repro.id, self.planned.cell.series.platform

    @property
    def wheels(self) -> tuple[str, str, str]:
        return self.planned.cell.series.platform, self.planned.repro.subject, self.planned.cell.release


class Dispatch:
    def __init__(self, planned: Sequence[Planned], matrix: Matrix, limit: int | None = None) -> None:
        """`limit` is the most cells at once on the whole cluster."""
        self.waiting = [Job(each) for each in planned]
        self.running: dict[Cell, Job] = {}
        self.workers: dict[str, Worker] = {}
        self._matrix, self._limit = matrix, limit or len(planned)
        self._lost: list[Worker] = []
        self._unable: dict[tuple[str, tuple[str, str]], str] = {}  # why a worker takes no cell of a kind
        self._homes: dict[tuple[str, str, str], set[str]] = {}

    def meet(self, workers: Sequence[Worker]) -> list[Job]:
        """Take these for the whole cluster. Returns the jobs of those that have gone, which are waiting again."""
        present = {worker.address: worker for worker in workers}
        self._lost += [worker for address, worker in self.workers.items() if address not in present]
        self.workers = present
        orphans = [job for job in self.running.values() if job.worker and job.worker.address not in present]
        for job in orphans:
            self.failed(job, "its worker was lost")
        return orphans

    def assign(self) -> Iterator[Job]:
        """A job for each free worker in turn, until none has room."""
        free = list(self.workers.values())
        while free and len(self.running) < self._limit:
            worker = free.pop(0)
            if job := self._next(worker):
                self.waiting.remove(job)
                job.worker, self.running[job.planned.cell] = worker, job
                self._homes.setdefault(job.wheels, set()).add(worker.address)
                free.append(worker)
                yield job

    def resources(self, job: Job, worker: Worker) -> dict[str, float]:
        """What the job takes of those that the worker declares."""
        platform = job.planned.cell.series.platform
        gpus = job.planned.repro.header.gpus if self._matrix.platforms[platform].accelerator else 0
        return {name: n for name, n in ((platform, 1), ("GPU", gpus)) if n and name in worker.resources}

    def done(self, job: Job) -> None:
        del self.running[job.planned.cell]

    def failed(self, job: Job, why: str) -> None:
        job.failures.append(why)
        self._again(job)

    def declined(self, job: Job, why: str, *, all_alike: bool) -> None:
        assert job.worker
        if all_alike:
            self._unable[job.worker.address, job.kind] = why
        job.declined = why
        self._again(job)

    def may_recover(self) -> bool:
        """Whether a waiting job could have run on a worker that was lost, so that its replacement would do."""
        return any(self._was_stranded(job) for job in self.waiting if len(job.failures) < ATTEMPTS)

    def verdict(self, job: Job) -> tuple[bool, str]:
        """Of a job that is given up: whether something failed (else it is merely skipped), and what."""
        if job.failures:
            return True, job.failures[-1] + (f" ({len(job.failures)} attempts)" if job.failures[1:] else "")
        if self._was_stranded(job):
            return True, "the workers that could run it were lost"
        why = job.declined or next((why for (_, kind), why in self._unable.items() if kind == job.kind), "")
        advice = f'start one with --resources "{job.planned.cell.series.platform}=1"'
        return False, f"no worker can take it: {why or advice}"

    def _again(self, job: Job) -> None:
        assert job.worker
        job.tried.add(job.worker.address)
        job.worker = None
        self.done(job)
        self.waiting.insert(0, job)

    def _was_stranded(self, job: Job) -> bool:
        lost_with_it = bool(job.failures and job.tried - self.workers.keys())
        return lost_with_it or any(self._suits(job, worker) for worker in self._lost)

    def _suits(self, job: Job, worker: Worker) -> bool:
        """A worker that names platforms among its resources takes only those. Any other is asked."""
        named = worker.resources.keys() & self._matrix.platforms.keys()
        return (
            (not named or job.planned.cell.series.platform in named)
            and (worker.address, job.kind) not in self._unable
            and worker.address not in job.tried
            and len(job.failures) < ATTEMPTS
            and all(n <= worker.resources[name] for name, n in self.resources(job, worker).items())
        )

    def _next(self, worker: Worker) -> Job | None:
        def threads(job: Job) -> int:
            return min(job.planned.repro.header.cpus, worker.threads)

        own = [job for job in self.running.values() if job.worker and job.worker.address == worker.address]
        idle = worker.threads - sum(map(threads, own))
        left = Counter(worker.resources)
        for job in own:
            left.subtract(self.resources(job, worker))

        def fits(job: Job) -> bool:
            return threads(job) <= idle and all(n <= left[name] for name, n in self.resources(job, worker).items())

        def distance(job: Job) -> int:
            homes = self._homes.get(job.wheels)
            return 0 if job.tried or worker.address in (homes or ()) else 2 if homes else 1

        possible = (job for job in self.waiting if self._suits(job, worker) and fits(job))
        return min(islice(possible, _LOOK_AHEAD), key=distance, default=None) if idle > 0 else None
