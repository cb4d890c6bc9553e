from harness.failures.describe import describe
from harness.platforms.base import Observation, Raised


def test_a_failure_reads_the_same_wherever_its_objects_lay():
    raised = Raised(("builtins.ValueError",), "<object object at 0x7f8c2d6cb210> has flags 0x00ff00", ())
    assert describe(Observation(exit=1, raised=(raised,))) == "ValueError: <object object at 0x...> has flags 0x00ff00"


def test_a_relayed_traceback_is_told_by_its_last_error():
    message = 'worker (pid=2)\n  File "a.py", line 1, in f\n    g()\n  File "b.py", line 2, in g\n    h()\nKeyError: 3'
    raised = Raised(("pool.TaskError",), message, ())
    assert describe(Observation(exit=1, raised=(raised,))) == "TaskError from KeyError: 3"
