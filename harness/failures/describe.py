"""Say in one line how a trial ended."""

import re

from harness.failures.scrub import one_line
from harness.platforms.base import Observation, Raised

_STOPPED = {
    "timeout": "still running at the timeout",
    "memory": "passed its memory limit",
    "disk": "passed the limit on what it may write to disk",
    "processes": "passed the limit on processes",
}


def describe(seen: Observation) -> str:
    """Say how a trial ended, in one line."""
    if seen.raised:
        return headline(seen.raised[0])
    if seen.stopped:
        return _STOPPED[seen.stopped] + stuck_at(seen)
    if seen.signal:
        return f"killed by {seen.signal}"
    last = seen.output.rstrip().rpartition("\n")[2]
    return one_line(f"exit {seen.exit}: {last}" if last and seen.exit else f"exit {seen.exit}")


def headline(raised: Raised) -> str:
    """Return an exception's class and message; of a message that relays another process's traceback, the end."""
    *frames, message = re.split(r'(?m)^ +File ".*\n(?: +.*\n)*', raised.message)
    relayed = f"{raised.name} from " if frames else f"{raised.name}: "
    return one_line(relayed + message if message else raised.name)


def stuck_at(seen: Observation) -> str:
    """Say where the main thread was when the trial was stopped, if that is known."""
    main_thread = seen.stack.rpartition("most recent call first")[2]  # it is listed last
    frame = re.search(r'File "(?:.*[/\\])?(.*)", line (\d+) in (\S*)', main_thread)
    return f" in {frame[3]} ({frame[1]}:{frame[2]})" if frame else ""
