"""Decide which cell goes to which worker next, and when to give one up. It knows nothing of Dask.

Dask's scheduler would hold a task for ever that no worker can take, cannot learn that a worker lacks a Python, and
does not know whose cache has a cell's wheels. So it is given each cell only when the worker for it is free.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import msgspec

from harness.planning.plan import Planned
from harness.spec.cell import Cell
from harness.spec.matrix import Matrix

ATTEMPTS = 3
_LOOK_AHEAD = 64  # how far a cell may jump the queue to reach the worker that has its wheels


class Worker(msgspec.Struct, frozen=True):
    address: str
    threads: int
    resources: Mapping[str, float] = {}


class Ticket(msgspec.Struct, eq=False):
    """A planned cell, and what has become of it so far."""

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
    """The waiting and running cells of one sweep, and the workers that there are."""

    def __init__(self, planned: Sequence[Planned], matrix: Matrix, limit: int | None = None) -> None:
        """`limit` is the most cells at once on the whole cluster."""
        self.waiting = [Ticket(each) for each in planned]
        self.running: dict[Cell, Ticket] = {}
        self.workers: dict[str, Worker] = {}
        self._matrix, self._limit = matrix, limit or len(planned)
        self._lost: list[Worker] = []
        self._unable: dict[tuple[str, tuple[str, str]], str] = {}  # why a worker takes no cell of a kind
        self._has_wheels: dict[tuple[str, str, str], set[str]] = {}

    def set_workers(self, workers: Sequence[Worker]) -> list[Ticket]:
        """Note which workers there are now, and return the tickets of those that have gone, which wait again."""
        present = {worker.address: worker for worker in workers}
        self._lost += [worker for address, worker in self.workers.items() if address not in present]
        self.workers = present
        orphans = [ticket for ticket in self.running.values() if ticket.worker and ticket.worker.address not in present]
        for ticket in orphans:
            self.failed(ticket, "its worker was lost")
        return orphans

    def assign(self) -> Iterator[Ticket]:
        """Yield a ticket for each free worker in turn, until none has room."""
        free = list(self.workers.values())
        while free and len(self.running) < self._limit:
            worker = free.pop(0)
            if ticket := self._next(worker):
                self.waiting.remove(ticket)
                ticket.worker, self.running[ticket.planned.cell] = worker, ticket
                self._has_wheels.setdefault(ticket.wheels, set()).add(worker.address)
                free.append(worker)
                yield ticket

    def resources(self, ticket: Ticket, worker: Worker) -> dict[str, float]:
        """Return what the ticket takes of the resources that the worker declares."""
        platform = ticket.planned.cell.series.platform
        gpus = ticket.planned.repro.header.gpus if self._matrix.platforms[platform].accelerator else 0
        return {name: n for name, n in ((platform, 1), ("GPU", gpus)) if n and name in worker.resources}

    def done(self, ticket: Ticket) -> None:
        del self.running[ticket.planned.cell]

    def failed(self, ticket: Ticket, why: str) -> None:
        ticket.failures.append(why)
        self._requeue(ticket)

    def declined(self, ticket: Ticket, why: str, *, all_alike: bool) -> None:
        assert ticket.worker
        if all_alike:
            self._unable[ticket.worker.address, ticket.kind] = why
        ticket.declined = why
        self._requeue(ticket)

    def may_recover(self) -> bool:
        """Return whether a waiting ticket could have run on a lost worker, so that its replacement would do."""
        return any(self._was_stranded(ticket) for ticket in self.waiting if len(ticket.failures) < ATTEMPTS)

    def why_given_up(self, ticket: Ticket) -> tuple[bool, str]:
        """Return whether a ticket that never finished is an error and not only skipped, and the reason."""
        if ticket.failures:
            return True, ticket.failures[-1] + (f" ({len(ticket.failures)} attempts)" if ticket.failures[1:] else "")
        if self._was_stranded(ticket):
            return True, "the workers that could run it were lost"
        why = ticket.declined or next((why for (_, kind), why in self._unable.items() if kind == ticket.kind), "")
        advice = f'start one with --resources "{ticket.planned.cell.series.platform}=1"'
        return False, f"no worker can take it: {why or advice}"

    def _requeue(self, ticket: Ticket) -> None:
        assert ticket.worker
        ticket.tried.add(ticket.worker.address)
        ticket.worker = None
        self.done(ticket)
        self.waiting.insert(0, ticket)

    def _was_stranded(self, ticket: Ticket) -> bool:
        lost_with_it = bool(ticket.failures and ticket.tried - self.workers.keys())
        return lost_with_it or any(self._suits(ticket, worker) for worker in self._lost)

    def _suits(self, ticket: Ticket, worker: Worker) -> bool:
        """Return whether a worker may be given a ticket. One that names platforms as resources takes only those."""
        named = worker.resources.keys() & self._matrix.platforms.keys()
        return (
            (not named or ticket.planned.cell.series.platform in named)
            and (worker.address, ticket.kind) not in self._unable
            and worker.address not in ticket.tried
            and len(ticket.failures) < ATTEMPTS
            and all(n <= worker.resources[name] for name, n in self.resources(ticket, worker).items())
        )

    def _next(self, worker: Worker) -> Ticket | None:
        def threads(ticket: Ticket) -> int:
            return min(ticket.planned.repro.header.cpus, worker.threads)

        own = [ticket for ticket in self.running.values() if ticket.worker and ticket.worker.address == worker.address]
        idle = worker.threads - sum(map(threads, own))
        left = Counter(worker.resources)
        for ticket in own:
            left.subtract(self.resources(ticket, worker))

        def fits(ticket: Ticket) -> bool:
            return threads(ticket) <= idle and all(
                n <= left[name] for name, n in self.resources(ticket, worker).items()
            )

        def distance(ticket: Ticket) -> int:
            holders = self._has_wheels.get(ticket.wheels)
            return 0 if ticket.tried or worker.address in (holders or ()) else 2 if holders else 1

        possible = (ticket for ticket in self.waiting if self._suits(ticket, worker) and fits(ticket))
        return min(islice(possible, _LOOK_AHEAD), key=distance, default=None) if idle > 0 else None
