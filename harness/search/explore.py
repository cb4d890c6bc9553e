"""Run the probes that a search for one bug asks for, repeat them as needed, and keep the cores busy."""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Generic

from harness.cancel import CancelToken
from harness.search.evidence import A, Evidence, P, Search, Untested, likeliest, shows
from harness.search.repeats import Repeats, Tally, miss_chance


class Explorer(Generic[P]):
    """Answers searches over one kind of probe, and keeps what it learns from one to the next.

    `run(probe, times)` runs a probe, and `known` holds tallies from before. Unless the bug is flaky, a tally
    that was stored is believed without being confirmed. With `noisy`, runs that disagree decide nothing.
    """

    def __init__(
        self,
        run: Callable[[P, int], Tally],
        *,
        known: Iterable[tuple[P, Tally]] = (),
        repeat: int = 1,
        noisy: bool = False,
        jobs: int = 1,
        cancel: CancelToken | None = None,
    ) -> None:
        self._run, self._repeat, self._noisy, self._jobs = run, repeat, noisy, jobs
        self._cancel = cancel or CancelToken()
        self.tallies = dict(known)

    @property
    def flaky(self) -> bool:
        return self._repeats().flaky

    @property
    def evidence(self) -> Evidence[P]:
        return self._repeats().evidence()

    def shows(self, probe: P) -> bool | None:
        return self.answer(lambda evidence: shows(evidence, probe))

    def confidence(self, with_bug: P, clean: P) -> float | None:
        """Return the chance that a flaky bug would have shown at `clean` if it were there as at `with_bug`."""
        return 1 - miss_chance(self.tallies[with_bug], self.tallies[clean].clean) if self.flaky else None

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
                    return search(self.evidence)
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    probe = running.pop(future)
                    self.tallies[probe] = self.tallies.get(probe, Tally()) + future.result()
        except KeyboardInterrupt:
            self._cancel.cancel()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _repeats(self) -> Repeats[P]:
        return Repeats(self.tallies, self._repeat, self._noisy)

    def _wanted(
        self, search: Search[P, A], boundaries: Callable[[A], Collection[tuple[P, P]]]
    ) -> Iterator[tuple[P, int]]:
        repeats = self._repeats()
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
                yield from repeats.unconfirmed(with_bug, clean).items()
