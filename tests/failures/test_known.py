"""Which exceptions count as the symptom of a packaged repro, or of a pointer to a test."""

from pathlib import Path

import pytest

from harness.failures.known import known_bugs
from harness.failures.tracebacks import Failure, Frame, find_failures
from harness.ledger.store import Ledger
from harness.spec.repro import load_repro, parse_repro
from tests.support.project import ROOT, script

WRITTEN = [load_repro(path) for path in sorted((ROOT / "repros").glob("*.py"))]
OWN = "/home/me/gymnasium/train.py:<module>"
INFO = "gymnasium/wrappers/vector/dict_info_to_list.py"
DEVICES = "RuntimeError: Expected all tensors to be on the same device, but found at least two devices"


def failure(line, *frames):
    """A frame is PATH:FUNCTION, and a relative path is in site-packages."""
    places = [each.rpartition(":") for each in frames]
    paths = [path if path[0] in "/C" else f"/venv/lib/site-packages/{path}" for path, _, _ in places]
    kind, _, message = line.partition(": ")
    return Failure(kind, message, tuple(Frame(path, place[2]) for path, place in zip(paths, places, strict=True)))


def ids(found):
    return [repro.id for repro in found]


@pytest.mark.parametrize(
    ("seen", "repro"),
    [
        (failure("KeyError: '_lives'", OWN, f"{INFO}:_convert_info_to_list"), "gymnasium-info-mask"),
        (failure("KeyError: '_own_key'", OWN, f"{INFO}:_convert_info_to_list"), "gymnasium-info-mask"),
        (
            failure("KeyError: '_lives'", r"C:\env\Lib\site-packages\gymnasium\list.py:_convert_info_to_list"),
            "gymnasium-info-mask",
        ),
        (failure(DEVICES, OWN, "stable_baselines3/sac/sac.py:train", "torch/nn.py:forward"), "cuda-replay-buffer"),
        (failure("AssertionError", OWN, "stable_baselines3/utils.py:get_schedule_fn"), "sb3-load-other-python"),
        (failure("AssertionError: the bonus is still 0", OWN), "gymnasium-wrapper-attr"),
        (
            failure("numpy._ArrayMemoryError: Unable to allocate 15.3 GiB", OWN, "stable_baselines3/buffers.py:f"),
            "her-image-memory",
        ),
        (
            failure("TypeError: 'LocalModeObjectID' object is not iterable", "ray/async_gradients_optimizer.py:step"),
            "a3c-local-mode",
        ),
    ],
)
def test_the_symptom_in_a_users_code_is_known(seen, repro):
    assert ids(known_bugs(WRITTEN, seen)) == [repro]


@pytest.mark.parametrize(
    "seen",
    [
        failure("KeyError: '_lives'", OWN),
        failure("KeyError: 'reward'", OWN, "gymnasium/core.py:step"),
        failure("KeyError: 'reward'", f"{INFO}:_convert_info_to_list", "/home/me/env.py:__getitem__"),
        failure("TypeError: unhashable type: 'list'", OWN),
        failure("TypeError: unhashable type: 'list'"),
        failure("TypeError: 'dict' object cannot be interpreted as an integer", "/home/me/buffers.py:add"),
        failure("TypeError: something else", OWN, "stable_baselines3/common/buffers.py:add"),
        failure(DEVICES, OWN, "torch/nn.py:forward"),
        failure("AssertionError", OWN),
        failure("AssertionError"),
        failure("AssertionError: assert 1 == 2", OWN),
        failure("AssertionError", OWN, "stable_baselines3/common/utils.py:check_shapes"),
    ],
)
def test_an_ordinary_error_is_not(seen):
    assert known_bugs(WRITTEN, seen) == []


def test_a_package_and_release_narrow_the_bugs_to_those_about_it_or_that_need_it():
    seen = failure("ValueError: <object> is not a valid Sentinel", "ray/scripts.py:add_command_alias", "enum.py:new")
    asked = [("ray", "2.51.1"), ("click", "8.3.0"), ("ray", "2.53.0"), ("click", "8.2.1"), ("numpy", "2.0.0")]
    assert [len(known_bugs(WRITTEN, seen, *each)) for each in asked] == [1, 1, 0, 0, 0]


def test_a_tests_bare_assert_is_known_only_in_that_test():
    pointer = f'[tool.repro.pytest]\ntests = ["tests/test_a.py::test_b[1]"]\nrepository = "r"\ncommit = "{"0" * 40}"'
    text = script("", header=pointer, symptom='raises = "AssertionError"\nmatch = "assert 1 == 2"')
    repros = [parse_repro(text, Path("mined.py"))]
    places = ["/a/tests/test_a.py:test_b", "/a/tests/test_a.py:test_c", "/a/tests/test_other.py:test_b"]
    assert [len(known_bugs(repros, failure("AssertionError: assert 1 == 2", each))) for each in places] == [1, 0, 0]
    assert known_bugs(repros, failure("AssertionError: assert 1 == 2")) == []


def test_each_stored_traceback_is_known_as_its_own_repro_and_no_other():
    """The script is renamed, so that the traceback is like that of a user's code."""
    matched = set()
    for repro in WRITTEN:
        stored = {(each.outcome, each.symptom): each for each in Ledger(ROOT / "results").read(repro.id)}
        for (outcome, symptom), result in stored.items():
            failures = find_failures([result.tail.replace(repro.path.name, "train.py")])
            found = {each.id for seen in failures for each in known_bugs(WRITTEN, seen)}
            is_raised = outcome == "reproduced" and repro.header.symptom[symptom].raises
            assert found == {repro.id} if is_raised else found <= {repro.id}, (repro.id, result.cell.release)
            matched |= found
    assert len(matched) >= 25


def test_a_name_that_the_subject_lacks_matches_with_no_frame_of_the_subject():
    repro = parse_repro(script(symptom='raises = "AttributeError"\nmatch = "no attribute .size."'), Path("gone.py"))
    assert known_bugs([repro], failure("AttributeError: module 'tiny' has no attribute 'size'", OWN)) == [repro]
    assert known_bugs([repro], failure("AttributeError: module 'mine' has no attribute 'size'", OWN)) == []
