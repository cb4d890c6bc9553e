"""Telling a bug's failure from a feature's."""

import builtins

import pytest

from harness.mining import signs
from harness.mining.history import Candidate, SourceChange
from harness.mining.pointer import symptom_of
from harness.platforms.base import PytestCase, Raised

TEST = "tests/test_x.py::test_y"


def failure(name, message, in_library=False):
    frames = [("/repro/work/tests/test_x.py", 7, "test_y")]
    frames += [("/repro/env/lib/python3.11/site-packages/tiny/core.py", 3, "work")] * in_library
    classes = tuple(f"builtins.{each.__name__}" for each in getattr(builtins, name).__mro__)
    return PytestCase("failed", (Raised(classes, message, tuple(frames)),), statement="assert work('hex')")


def change(names=(), files=1, text="", headings=()):
    return SourceChange(("core.py",) * files, frozenset(names), text, headings)


@pytest.mark.parametrize(
    ("case", "source", "lacks"),
    [
        (failure("AttributeError", "'Box' object has no attribute 'size'"), change(text="self.size = 1"), True),
        (failure("AttributeError", "module 'tiny' has no attribute 'half'"), change(), True),
        (failure("TypeError", "work() got an unexpected keyword argument 'fast'"), change(), True),
        (failure("TypeError", "f() got an unexpected keyword argument 'fast'", True), change(["f.fast"]), True),
        (failure("Exception", "DID NOT RAISE <class 'ValueError'>"), change(), True),
        (failure("AssertionError", "Regex pattern did not match."), change(), True),
        (failure("AttributeError", "'NoneType' object has no attribute 'size'", True), change(), False),
        (failure("AttributeError", "'list' object has no attribute 'shape'"), change(), False),
        (failure("TypeError", "f() got an unexpected keyword argument 'fast'", True), change(), False),
    ],
)
def test_a_missing_name_or_check_is_a_feature_but_a_wrong_object_or_inner_call_is_not(case, source, lacks):
    assert bool(signs.missing_feature(TEST, case, source, {"tiny"}, "1.0")) == lacks


@pytest.mark.parametrize(
    ("subject", "source", "how", "case", "is_bug"),
    [
        ("Fix the sum", change(files=6), "rewritten", failure("AssertionError", "assert 1 == 2"), True),
        ("Tidy up", change(), "new", failure("AssertionError", "assert 1 == 2"), True),
        ("Add a guard", change(), "new", failure("IndexError", "list index out of range", True), True),
        ("Tidy up", change(), "rewritten", failure("AssertionError", "assert 1 == 2"), False),
        ("Tidy up", change(files=5), "new", failure("AssertionError", "assert 1 == 2"), False),
        ("Sets", change(), "new", failure("ValueError", "unsupported type", True), False),
        ("Sets", change(headings=("## New features",)), "new", failure("AssertionError", "assert 0"), False),
        ("Bases", change(text='BASES["hex"] = 16'), "new", failure("KeyError", "'hex'", True), False),
        ("Fix a typo", change(), "rewritten", failure("AssertionError", "assert 'teh' == 'the'"), False),
    ],
)
def test_the_signs_are_weighed_together(subject, source, how, case, is_bug):
    candidate = Candidate("c", "p", subject, (), (), ())
    assert (not signs.doubts(candidate, source, TEST, how, case, {"tiny"})) == is_bug


def test_a_symptom_leaves_out_numbers_and_names_the_library_s_file_or_the_test_s_line():
    inside = symptom_of(TEST, failure("ValueError", "cannot fit (12,3) in float32", True), {"tiny"})
    assert inside == {"raises": "ValueError", "match": r"cannot fit \(\S+,\S+\) in float32", "frame": "core.py"}
    asserted = symptom_of(TEST, failure("AssertionError", "assert None == 0.53"), {"tiny"})
    assert asserted == {"raises": "AssertionError", "match": "", "frame": "test_x.py:7"}
