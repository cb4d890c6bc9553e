"""A pytest plugin that notes each test's outcome in $REPRO_REPORT, as one JSON line an event.

The harness names it in PYTEST_PLUGINS, so it works through wrapper scripts and in xdist's workers. It runs on pytest
3.2 and later. The file `selection`, if there is one, lists the node ids to run.
"""

import json
import os
import sys

import _repro_launch as launch
import pytest

SELECTION = os.path.join(launch.REPORT, "selection")
# A suite that tests pytest plugins starts sessions of its own, which are none of our business.
RUNNING = "PYTEST_CURRENT_TEST"


def note(event, **fields):
    # type: (str, object) -> None
    with open(os.path.join(launch.REPORT, "tests-%d" % os.getpid()), "ab") as file:
        file.write(json.dumps(dict(fields, event=event)).encode() + b"\n")


def chain(error):
    # type: (BaseException) -> list[object]
    """Describe an exception and its causes, without those in which pytest wrapped it."""
    errors = launch.printed_chain(error)
    while type(errors[0]).__name__ in ("CollectError", "ConftestImportFailure"):
        inner = getattr(errors[0], "cause", None) or getattr(errors[0], "excinfo", (None, None))[1]
        inner = inner or errors[0].__cause__ or errors[0].__context__
        if not inner:
            break
        errors = launch.printed_chain(inner)
    return [launch.describe(each, 4000) for each in errors[:5]]


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests():
    # type: () -> object
    outcome = yield
    if outcome.excinfo and RUNNING not in os.environ:
        note("uncollected", id="", raised=chain(outcome.excinfo[1]))


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    # type: (pytest.Config) -> None
    """Undo the options by which one test, or an earlier run, decides whether another test runs."""
    if RUNNING in os.environ:
        return
    option = config.option
    option.maxfail, option.continue_on_collection_errors = 0, True
    for name in ("lf", "failedfirst", "newfirst", "stepwise", "stepwise_skip", "usepdb"):
        setattr(option, name, False)
    config.pluginmanager.register(Reporter(config), "repro-reporter")
    root = getattr(config, "rootpath", None) or config.rootdir
    note("configured", root=str(root).replace("\\", "/"))


class Reporter:
    def __init__(self, config):
        # type: (pytest.Config) -> None
        self.config, self.selected = config, None
        if os.path.exists(SELECTION):
            with open(SELECTION, encoding="utf-8") as file:
                self.selected = set(json.load(file))

    @property
    def relays(self):
        # type: () -> bool
        """Whether this is xdist's controller, which only repeats what its workers have noted."""
        return self.config.pluginmanager.has_plugin("dsession")

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        # type: (list[pytest.Item]) -> None
        note("collected", ids=[item.nodeid for item in items])
        if self.selected is not None:
            others = [item for item in items if item.nodeid not in self.selected]
            items[:] = [item for item in items if item.nodeid in self.selected]
            self.config.hook.pytest_deselected(items=others)

    def pytest_collectreport(self, report):
        # type: (pytest.CollectReport) -> None
        if report.skipped and not self.relays:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
            note("uncollected", id=report.nodeid, reason=str(reason) or "Skipped")

    def pytest_exception_interact(self, call, report):
        # type: (pytest.CallInfo[object], pytest.CollectReport) -> None
        if getattr(report, "when", "collect") == "collect":
            note("uncollected", id=report.nodeid, raised=chain(call.excinfo.value))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item):
        # type: (pytest.Item) -> object
        note("started", id=item.nodeid)
        outcome = yield
        if not outcome.excinfo:
            note("ended", id=item.nodeid)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call):
        # type: (pytest.CallInfo[object]) -> object
        outcome = yield
        if call.excinfo and not outcome.excinfo:  # on the report, since pytest-forked runs this in a child
            outcome.get_result().repro_raised = json.dumps(chain(call.excinfo.value))

    def pytest_runtest_logreport(self, report):
        # type: (pytest.TestReport) -> None
        if self.relays or (report.passed and report.when != "call"):
            return
        if hasattr(report, "wasxfail"):
            outcome = "xpassed" if report.passed else "xfailed"
        else:
            outcome = "error" if report.failed and report.when in ("setup", "teardown") else report.outcome
        raised = json.loads(getattr(report, "repro_raised", "[]"))
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "" if raised else report.longrepr
        note("phase", id=report.nodeid, outcome=outcome, raised=raised, reason=str(reason or "")[:1000])

    def pytest_internalerror(self):
        # type: () -> None
        error = sys.exc_info()[1]
        if error:
            note("uncollected", id="", raised=chain(error))
