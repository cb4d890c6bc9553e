import pytest

from harness.errors import HarnessError
from harness.platforms.base import Observation, Raised
from harness.runs import judge as judging
from harness.runs.judge import judge
from harness.spec.header import Symptom

BASES = ("builtins.ValueError", "builtins.Exception")
OUTER = Raised(("lib.errors.BadShape", *BASES), "shape (3,) is wrong", (("/env/lib/core.py", 3, "fit"),))
INNER = Raised(("builtins.KeyError", "builtins.Exception"), "'x'", (("/env/lib/table.py", 9, "get"),))
CRASH = Observation(exit=1, raised=(OUTER, INNER), output="step 1\nstep 2\n")
FINE = Observation(exit=0, output="took 2\ntook 8.5\n")
TOOK = r"took (\S+)"


@pytest.mark.parametrize(
    ("keys", "seen", "outcome"),
    [
        ({"raises": "BadShape"}, CRASH, "reproduced"),
        ({"raises": "lib.BadShape"}, CRASH, "reproduced"),
        ({"raises": "lib.errors.BadShape"}, CRASH, "reproduced"),
        ({"raises": "ValueError", "match": r"\(3,\)", "frame": "fit"}, CRASH, "reproduced"),
        ({"raises": "KeyError", "frame": "lib\\table.py"}, CRASH, "reproduced"),
        ({"raises": "Shape"}, CRASH, "other"),
        ({"raises": "other.BadShape"}, CRASH, "other"),
        ({"raises": "KeyError", "match": "wrong"}, CRASH, "other"),
        ({"raises": "KeyError", "frame": "core.py"}, CRASH, "other"),
        ({"raises": "KeyError", "exit": 2}, CRASH, "other"),
        ({"raises": "KeyError"}, Observation(exit=0, output="KeyError: 'x'"), "clean"),
        ({"output": ("step 1", "^step 2$")}, CRASH, "reproduced"),
        ({"output": ("step 1", "step 3")}, CRASH, "other"),
        ({"output": ("took",), "exit": 0}, FINE, "reproduced"),
        ({"output": ("absent",)}, Observation(exit=0, complete=False), "other"),
        ({"exit": 139}, Observation(signal="SIGSEGV"), "other"),
        ({"signal": "SIGSEGV"}, Observation(exit=139), "other"),
        ({"signal": "SIGSEGV"}, Observation(signal="SIGSEGV"), "reproduced"),
        ({"hangs": True}, Observation(stopped="timeout"), "reproduced"),
        ({"hangs": True}, Observation(stopped="memory"), "other"),
        ({"raises": "KeyError"}, Observation(stopped="timeout"), "other"),
        ({"value": TOOK, "above": 8}, FINE, "reproduced"),
        ({"value": TOOK, "below": 8}, FINE, "clean"),
        ({"value": TOOK, "above": 5, "baseline": "1.0"}, FINE, "clean"),
        ({"value": TOOK, "above": 4, "baseline": "1.0"}, FINE, "reproduced"),
        ({"value": TOOK, "above": 8}, Observation(exit=0), "other"),
        ({"value": TOOK, "above": 8}, Observation(exit=0, output="took nan"), "other"),
    ],
)
def test_the_outcome(keys, seen, outcome):
    assert judge([Symptom(**keys)], seen, baseline=2).outcome == outcome


def test_any_one_symptom_is_enough_and_the_verdict_says_which():
    verdict = judge([Symptom(exit=5), Symptom(raises="KeyError")], CRASH)
    assert (verdict.symptom, verdict.detail) == (1, "KeyError: 'x'")


def test_a_pattern_that_backtracks_is_an_error_not_a_hang(monkeypatch):
    monkeypatch.setattr(judging, "_SEARCH_SECONDS", 0.05)
    with pytest.raises(HarnessError, match="simplify it"):
        judge([Symptom(output=(r"(a|aa)+$",))], Observation(exit=0, output="a" * 200 + "b"))
