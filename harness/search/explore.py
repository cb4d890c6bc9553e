"""The one loop that feeds a search: it runs the probes, repeats them and keeps the cores busy."""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Generic

from harness.search.evidence import A, P, Search, Untested, likeliest
from harness.search.repeats import Repeats, Tally


class Explorer(Generic[P]):
    """Answers searches over one kind of probe, and keeps what it learns from one to the next.

    `run(probe, times)` runs a probe. `known` holds tallies from before; unless the bug is flaky,
    those are believed without being confirmed.
    """

    def __init__(
        self,
        run: Callable[[P, int], Tally],
        *,
        known: Iterable[tuple[P, Tally]] = (),
        repeat: int = 1,
        jobs: int = 1,
    ) -> None:
        self._run, self._repeat, self._jobs = run, repeat, jobs
        self.tallies = dict(known)
        self.believed = set(self.tallies)

    @property
    def flaky(self) -> bool:
        return Repeats(self.tallies, self._repeat).flaky

    def answer(
        self,
        search: Search[P, A],
        boundaries: Callable[[A], Collection[tuple[P, P]]] = lambda _: (),
    ) -> A:
        """Run probes until `search` answers and its (with the bug, clean) pairs are confirmed."""
        running: dict[Future[Tally], P] = {}
        pool = ThreadPoolExecutor(self._jobs)
        try:
            while True:
                for probe, times in self._wanted(search, boundaries):
                    if len(running) < self._jobs and probe not in running.values():
                        running[pool.submit(self._run, probe, times)] = probe
                    if len(running) == self._jobs:
                        break
                if not running:
                    return search(Repeats(self.tallies, self._repeat).evidence())
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    probe = running.pop(future)
                    self.tallies[probe] = self.tallies.get(probe, Tally()) + future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _wanted(
        self, search: Search[P, A], boundaries: Callable[[A], Collection[tuple[P, P]]]
    ) -> Iterator[tuple[P, int]]:
        repeats = Repeats(self.tallies, self._repeat)
        if unmeasured := repeats.unmeasured():
            yield from unmeasured.items()
            return
        evidence = repeats.evidence()
        try:
            answer = search(evidence)
        except Untested:
            for probe in likeliest(search, evidence):
                yield probe, repeats.next_runs(probe)
        else:
            for with_bug, clean in boundaries(answer):
                for probe, times in repeats.unconfirmed(with_bug, clean).items():
                    if repeats.flaky or probe not in self.believed:
                        yield probe, times
