"""The one runner: it takes a trial and returns an observation. It knows nothing of cells, ledgers or searches."""

import threading
from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from harness.environments.cache import Cache
from harness.platforms.base import Observation, Platform, Trial
from harness.trials.bytecode import SharedBytecode
from harness.trials.slots import Slots


class Runner:
    """Runs trials from any number of threads, at most `jobs` at once, and shares the bytecode that they need."""

    def __init__(self, cache: Cache, jobs: int) -> None:
        self._cache, self._jobs = cache, jobs
        self._guard = threading.Lock()
        self._bytecode = SharedBytecode(cache)

    def run(
        self,
        trial: Trial,
        platform: Platform,
        *,
        kind: str = "",
        memory: int = 0,
        alone: bool = False,
        confirm_hang: bool = True,
        before_second_run: Callable[[], object] = lambda: None,
    ) -> Observation:
        """Run a trial once there are cores and `memory` for it.

        Trials of one `kind`, such as a repro's, import much the same modules, so those are compiled ahead. A trial
        that reaches its timeout is run again, and the second run stands, since the machine may have stalled the first.
        """
        trial, environment = replace(trial, cancel=self._cache.cancel), trial.environment
        with self._slots().taken(trial.limits.cpus, memory, alone=alone):
            self._bytecode.provide(kind, environment, platform)
            seen = platform.run(trial)
            self._bytecode.note(kind, environment, seen.compiled)
        if seen.stopped == "timeout" and (confirm_hang or not seen.load_known):
            before_second_run()
            with self._slots().taken(trial.limits.cpus, memory, alone=alone or not seen.load_known):
                self._bytecode.provide(kind, environment, platform)
                seen = platform.run(trial)
        return seen

    def _slots(self) -> Slots:
        with self._guard:
            return self._all_slots

    @cached_property
    def _all_slots(self) -> Slots:
        import psutil  # slow to import, and needless if all is stored

        return Slots(self._jobs, psutil.virtual_memory().available, self._cache.cancel)
