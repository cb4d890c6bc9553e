"""Runs the harness, and writes when each of its trials began and ended, a line for each, into the file TIMES.

usage: python -m benchmarks.speed.note_trials TIMES ARGUMENT...
"""

import sys
import time
from typing import Any

from harness.cli.main import main
from harness.platforms import watch
from harness.platforms.stage import Stage, Watched

times, unnoted = sys.argv.pop(1), watch.watch


def noted(command: Any, stage: Stage, *rest: Any) -> Watched:
    start = time.monotonic()
    watched = unnoted(command, stage, *rest)
    if stage.trial.site:  # the others compile bytecode, which is the harness's own work
        with open(times, "a") as file:
            print(start, start + watched.seconds, file=file)
    return watched


watch.watch = noted  # type: ignore[assignment]
main()
