from harness.platforms.base import Observation, Raised
from harness.runs.judge import describe


def test_a_failure_reads_the_same_wherever_its_objects_lay():
    raised = Raised(("builtins.ValueError",), "<object object at 0x7f8c2d6cb210> has flags 0x00ff00", ())
    assert describe(Observation(exit=1, raised=(raised,))) == "ValueError: <object object at 0x...> has flags 0x00ff00"
