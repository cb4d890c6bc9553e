"""Turn the events that `inside/report_tests.py` noted into each test's outcome."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec

from harness.platforms.base import PytestCase, PytestRun, Raised

PLUGIN = "_repro_report_tests"
IN_SET_UP = "in its set-up"
_WORST_FIRST = ("failed", "error", "xfailed", "xpassed", "skipped", "passed")


class _Event(msgspec.Struct):
    event: str
    id: str = ""
    ids: tuple[str, ...] = ()
    root: str = ""
    outcome: str = ""
    raised: tuple[Raised, ...] = ()
    reason: str = ""
    statement: str = ""
    paths: tuple[str, ...] = ()


def read_events(lines: Iterable[str]) -> PytestRun | None:
    """Return what pytest did, or None if it never started. A test that ran several times gets its worst outcome."""
    events = []
    for line in lines:
        with suppress(msgspec.DecodeError):  # the last line of a process that was killed
            events.append(msgspec.json.decode(line, type=_Event))
    if not events:
        return None
    collected = dict.fromkeys(id for each in events if each.event == "collected" for id in each.ids)
    found = dict.fromkeys(id for each in events if each.event == "found" for id in each.ids)
    uncollected = {
        each.id: PytestCase("error" if each.raised else "skipped", each.raised, each.reason)
        for each in events
        if each.event == "uncollected"
    }
    tests: dict[str, PytestCase] = {}
    running: dict[str, int] = {}
    for each in events:
        if each.event in ("started", "ended"):
            running[each.id] = running.get(each.id, 0) + (1 if each.event == "started" else -1)
        elif each.outcome in _WORST_FIRST:  # not a plugin's own, such as "rerun"
            earlier = tests.get(each.id)
            if not earlier or _WORST_FIRST.index(each.outcome) < _WORST_FIRST.index(earlier.outcome):
                tests[each.id] = PytestCase(each.outcome, each.raised, each.reason, each.statement)
    in_body = {each.id for each in events if each.event == "set-up"}
    tests |= {
        id: PytestCase("unfinished", reason="" if id in in_body else IN_SET_UP)
        for id, count in running.items()
        if count > 0
    }
    root = next((each.root for each in events if each.root), "")
    return PytestRun(
        root,
        tuple(collected),
        tests,
        uncollected,
        collection_ended=any(each.event == "collected" for each in events),
        deselected=tuple(id for id in found if id not in collected),
        local_imports=tuple(dict.fromkeys(path for each in events for path in each.paths)),
    )
