"""A result: one line of the ledger. `docs/formats.md` describes each field."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum

import msgspec

from harness.spec.cell import Cell

FORMAT = 1


class Outcome(StrEnum):
    REPRODUCED = "reproduced"
    CLEAN = "clean"
    OTHER = "other"
    FLAKY = "flaky"
    UNINSTALLABLE = "uninstallable"
    SKIPPED = "skipped"
    ERROR = "error"

    @property
    def decided(self) -> bool:
        return self in ("reproduced", "clean")  # a large report asks often, and looking up members is slow

    @property
    def storable(self) -> bool:
        return self not in (Outcome.SKIPPED, Outcome.ERROR)


class Result(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    format: int
    cell: Cell
    outcome: Outcome
    at: datetime
    detail: str = ""
    symptom: int | None = None  # which of the header's symptoms matched, from 0
    counts: dict[str, int] | None = None  # runs by outcome, where there were several
    value: float | None = None  # the median of a measured number
    baseline: float | None = None  # and that of the baseline release beside it
    python: str = ""
    fingerprint: dict[str, str] = {}
    isolated: bool = True
    here: bool = False
    seconds: float = 0
    peak_memory: int = 0
    script: str = ""  # `Repro.hash`
    key: str = ""  # `Setup.key`: of the script, the packages' versions, the Python and the platform
    split: str = ""  # `Split.id`, if a shard stored it
    cutoff: datetime | None = None
    relaxed: tuple[str, ...] = ()
    lock: str = ""  # name==version, separated by spaces
    tail: str = ""
    files: str = ""  # `Setup.files`: of the packages' contents; the first release did not record it

    @property
    def versions(self) -> dict[str, str]:
        return {
            name: version.partition("#")[0] for name, _, version in (pin.partition("==") for pin in self.lock.split())
        }

    @property
    def identity(self) -> tuple[str, str]:
        """What is equal among the results of one script in one environment."""
        return self.key, self.files

    @property
    def runs(self) -> int:
        return sum(self.counts.values()) if self.counts else 1

    @property
    def via(self) -> str:
        """What stood in for the real thing: `wine`, `here`, or nothing."""
        return "here" if self.here else self.fingerprint.get("via", "")


def combined(results: Sequence[Result]) -> Result:
    """Return what results of one identity say together: flaky if decided ones disagree, else the best founded."""
    if len(results) == 1:
        return results[0]
    best = max(results, key=lambda each: (each.outcome.decided or each.outcome is Outcome.FLAKY, each.runs, each.at))
    seen = {each.outcome for each in results}
    if Outcome.FLAKY not in seen and not {Outcome.REPRODUCED, Outcome.CLEAN} <= seen:
        return best
    counts: Counter[str] = Counter()
    for each in {each.at: each for each in results}.values():  # a reused result is a copy, not another run
        counts.update(each.counts or {each.outcome.value: 1})
    counts.update(each.outcome.value for each in results if not each.counts and each.outcome.value not in counts)
    return msgspec.structs.replace(best, outcome=Outcome.FLAKY, counts=dict(counts), detail=tally(counts), symptom=None)


def tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items(), reverse=True))
