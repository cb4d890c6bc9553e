"""Say what became of the tests that a trial was asked to run."""

from collections.abc import Sequence

from harness.failures.describe import describe, headline
from harness.failures.scrub import one_line
from harness.platforms.base import Observation, PytestCase, is_named

_UNITTEST_FIXTURES = {"setUp", "asyncSetUp", "setUpClass", "tearDown", "asyncTearDown", "tearDownClass"}


def named_cases(seen: Observation, tests: Sequence[str]) -> dict[str, PytestCase]:
    """Return the outcome of every test that these names stand for, by node id. Each name has at least one entry.

    Besides pytest's outcomes there are "deselected", "missing" (there is no such test) and "not run". A test whose
    file or conftest could not be imported has that error or skip.
    """
    run = seen.pytest
    cases = {}
    for name in tests:
        if not run:
            cases[name] = PytestCase("not run")
            continue
        found = {id: run.tests.get(id, PytestCase("not run")) for id in run.collected if is_named(id, name)}
        found |= {id: PytestCase("deselected") for id in run.deselected if is_named(id, name)}
        found |= {id: case for id, case in run.uncollected.items() if is_named(id, name)}
        absent = run.why_uncollected(name) or PytestCase("missing" if run.collection_ended else "not run")
        cases |= found or {name: absent}
    return cases


def failed_in_body(case: PytestCase) -> bool:
    """Return whether a test failed, hung or crashed in its own code and not in its set-up or tear-down."""
    if case.outcome == "unfinished":
        return not case.reason
    in_fixture = any(name in _UNITTEST_FIXTURES for each in case.raised[:1] for _, _, name in each.frames)
    return case.outcome == "failed" and bool(case.raised) and not in_fixture


def describe_case(test: str, case: PytestCase, seen: Observation) -> str:
    """Say in one line why a test did not pass."""
    name = test.partition("::")[2] or test
    why = headline(case.raised[0]) if case.raised else case.reason
    said = {
        "failed": why if failed_in_body(case) else f"{name} failed outside its body: {why}",
        "error": f"{name} could not be set up: {why}",
        "skipped": f"{name} was skipped: {case.reason.removeprefix('Skipped: ')}",
        "xfailed": f"{name} is marked xfail, and failed",
        "xpassed": f"{name} is marked xfail, and passed",
        "deselected": f"{name} was deselected by the project's settings",
        "missing": f"there is no test {name}",
        "unfinished": f"{name} did not finish{case.reason and ' '}{case.reason}: {describe(seen)}",
    }
    return one_line(said.get(case.outcome, f"{name} was not run: {_pytest_error(seen) or describe(seen)}"))


def _pytest_error(seen: Observation) -> str:
    """Return the line in which pytest refused its options or settings, since its last line says little."""
    errors = [line for line in seen.output.splitlines()[-30:] if "error: " in line.lower()]
    return errors[-1].rpartition("error: ")[2] if errors else ""
