"""A pytest plugin that notes each test's outcome in $REPRO_REPORT, as one JSON line an event.

The harness names it in PYTEST_PLUGINS, so it works through wrapper scripts and in xdist's workers. It runs on pytest
3.2 and later. The file `selection`, if there is one, names the tests to run.
"""

import json
import linecache
import os
import sys

import _repro_launch as launch
import pytest

SELECTION = os.path.join(launch.REPORT, "selection")
WORK = os.path.join(os.getcwd(), "")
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


def failing_statement(error, test_file):
    # type: (BaseException, str) -> str
    """Return the innermost line of the test's own file that an exception passed through."""
    line, step = "", error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename == test_file:
            line = linecache.getline(test_file, step.tb_lineno or 0)
        step = step.tb_next
    return line.strip()[:200]


def names_of(test):
    # type: (str) -> list[str]
    """Return all that may name a test: its file, its classes, and its node id without and with parameters."""
    return [test[:at] for at in range(len(test)) if test.startswith(("::", "["), at)] + [test]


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
        self.saw_failure = False
        self.found = []  # type: list[str]
        self.modules = set()  # type: set[str]
        if os.path.exists(SELECTION):
            with open(SELECTION, encoding="utf-8") as file:
                self.selected = set(json.load(file))

    @property
    def relays(self):
        # type: () -> bool
        """Whether this is xdist's controller, which only repeats what its workers have noted."""
        return self.config.pluginmanager.has_plugin("dsession")

    def pytest_itemcollected(self, item):
        # type: (pytest.Item) -> None
        self.found.append(item.nodeid)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        # type: (list[pytest.Item]) -> None
        note("found", ids=self.found)
        note("collected", ids=[item.nodeid for item in items])
        if self.selected is not None:
            others = [item for item in items if self.selected.isdisjoint(names_of(item.nodeid))]
            items[:] = [item for item in items if self.selected.intersection(names_of(item.nodeid))]
            self.config.hook.pytest_deselected(items=others)

    def pytest_collectreport(self, report):
        # type: (pytest.CollectReport) -> None
        self.saw_failure |= report.failed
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
        self.note_local_imports()
        outcome = yield
        self.note_local_imports()
        if not outcome.excinfo:
            note("ended", id=item.nodeid)

    def note_local_imports(self):
        # type: () -> None
        """Note the top-level modules that have come from the working folder since the last call."""
        new = set(sys.modules) - self.modules
        self.modules |= new
        loaded = [sys.modules.get(name) for name in new if "." not in name]
        # Not by getattr, which would make a lazy module load.
        spaces = [object.__getattribute__(each, "__dict__") for each in loaded if issubclass(type(each), type(sys))]
        paths = [os.path.abspath(each["__file__"]) for each in spaces if isinstance(each.get("__file__"), str)]
        local = [path[len(WORK) :].replace("\\", "/") for path in paths if path.startswith(WORK)]
        if local:
            note("imported", paths=local)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        # type: (pytest.Item, pytest.CallInfo[object]) -> object
        outcome = yield
        if call.excinfo and not outcome.excinfo:  # on the report, since pytest-forked runs this in a child
            outcome.get_result().repro_raised = json.dumps(chain(call.excinfo.value))
            file = getattr(getattr(item, "module", None), "__file__", "")
            outcome.get_result().repro_statement = failing_statement(call.excinfo.value, file)

    def pytest_runtest_logreport(self, report):
        # type: (pytest.TestReport) -> None
        self.saw_failure |= report.failed
        if report.passed and report.when == "setup":
            note("set-up", id=report.nodeid)
        if self.relays or (report.passed and report.when != "call"):
            return
        if hasattr(report, "wasxfail"):
            outcome = "xpassed" if report.passed else "xfailed"
        else:
            outcome = "error" if report.failed and report.when in ("setup", "teardown") else report.outcome
        raised = json.loads(getattr(report, "repro_raised", "[]"))
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "" if raised else report.longrepr
        said = {"reason": str(reason or "")[:1000], "statement": getattr(report, "repro_statement", "")}
        note("phase", id=report.nodeid, outcome=outcome, raised=raised, **said)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session):
        # type: (pytest.Session) -> None
        """On request, exit 0 where the status only repeats what was noted, so that a wrapper script goes on."""
        noted = self.saw_failure or self.selected is not None
        if os.environ.get("REPRO_TESTS_EXIT_ZERO") and noted and int(getattr(session, "exitstatus", 0)) in (1, 5):
            session.exitstatus = 0

    def pytest_internalerror(self):
        # type: () -> None
        error = sys.exc_info()[1]
        if error:
            note("uncollected", id="", raised=chain(error))
