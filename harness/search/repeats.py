"""Decide how often to repeat a probe before believing that a flaky bug is absent."""

from collections.abc import Mapping
from functools import cache
from math import prod
from typing import Generic

from msgspec import Struct

from harness.search.evidence import Evidence, P

MISS = 0.01
"""The accepted chance that a probe with the bug looks clean."""

_HITS = 5
"""A rate is measured until the bug has shown this often."""

_MOST_RUNS = 400


class Tally(Struct, frozen=True):
    """Counts the runs of one probe."""

    reproduced: int = 0
    clean: int = 0
    undecided: int = 0
    stored: bool = False  # some of them are from an earlier command

    @property
    def runs(self) -> int:
        return self.reproduced + self.clean + self.undecided

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.reproduced + other.reproduced,
            self.clean + other.clean,
            self.undecided + other.undecided,
            self.stored or other.stored,
        )


def miss_chance(rate: Tally, clean_runs: int) -> float:
    """Return the chance of `clean_runs` clean runs in a row from a bug that showed as in `rate`.

    A few runs give only a rough rate, so this averages over every rate that they allow, as
    Beta(reproduced, clean + 1), instead of trusting the measured one.
    """
    misses, runs = rate.clean + 1, rate.reproduced + rate.clean + 1
    return prod((misses + run) / (runs + run) for run in range(clean_runs))


@cache
def clean_runs_needed(rate: Tally) -> int:
    return next((n for n in range(1, _MOST_RUNS) if miss_chance(rate, n) < MISS), _MOST_RUNS)


class Repeats(Generic[P]):
    """Reads tallies as evidence, and says which probes need more runs.

    A bug is treated as flaky when repeats were asked for, or as soon as any probe's runs disagree.
    Its rate comes from the first probe that showed it.
    """

    def __init__(self, tallies: Mapping[P, Tally], repeat: int, noisy: bool = False) -> None:
        if noisy:
            tallies = {
                p: t if t.runs in (t.reproduced, t.clean) else Tally(undecided=t.runs) for p, t in tallies.items()
            }
        self._tallies, self._repeat = tallies, repeat
        self.flaky = repeat > 1 or any(t.reproduced and t.clean for t in tallies.values())
        with_bug = [probe for probe, tally in tallies.items() if tally.reproduced]
        # Steady probes say nothing about a rate if it was another's disagreement that gave it away.
        with_rate = with_bug if repeat > 1 else [p for p in with_bug if tallies[p].clean]
        self._rate_probes = with_rate[:1]
        self._clean_runs = max([repeat, *(clean_runs_needed(tallies[p]) for p in self._rate_probes)])

    def unmeasured(self) -> dict[P, int]:
        """Return the runs that are still needed to measure the rate."""
        return {probe: runs for probe in self._rate_probes if (runs := self._owed_to_rate(probe))}

    def evidence(self) -> Evidence[P]:
        """Return each probe's outcome. One that looks clean but has not run often enough counts as untested."""
        evidence: dict[P, bool | None] = {}
        for probe, tally in self._tallies.items():
            if tally.reproduced:
                evidence[probe] = True
            elif tally.undecided >= tally.clean:
                evidence[probe] = None
            elif tally.clean >= self._clean_runs:
                evidence[probe] = False
        return evidence

    def next_runs(self, probe: P) -> int:
        """Return how often to run an untested probe next. Batches double, since one sight of the bug settles it."""
        clean = self._tallies.get(probe, Tally()).clean
        return max(self._repeat - clean, min(clean, self._clean_runs - clean), 1)

    def unconfirmed(self, with_bug: P, clean: P) -> dict[P, int]:
        """Return the runs that would confirm both sides of a boundary, by the rate at that very place."""
        if not self.flaky:
            return {p: 1 for p in (with_bug, clean) if self._tallies[p].runs < 2 and not self._tallies[p].stored}
        if runs := self._owed_to_rate(with_bug):
            return {with_bug: runs}
        needed = 2 * max(self._clean_runs, clean_runs_needed(self._tallies[with_bug]))
        done = self._tallies[clean].clean
        return {clean: max(min(done, needed - done), 1)} if done < needed else {}

    def _owed_to_rate(self, probe: P) -> int:
        tally = self._tallies[probe]
        hits_owed = _HITS - tally.reproduced if tally.runs < _MOST_RUNS else 0
        return max(self._repeat - tally.runs, hits_owed, 0)
