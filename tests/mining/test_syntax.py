"""Which tests a commit adds or changes."""

import pytest

from harness.mining.syntax import changed_definitions, changed_tests, parse

OLD = """
import pytest
CASES = [1]
@pytest.fixture
def box(): return 1
@pytest.mark.parametrize("x", CASES)
def test_cases(x): assert x
def test_box(box): assert box == 1
class TestGroup:
    def setup_method(self): self.size = 1
    def test_size(self, shared): assert self.size
"""


def changed(new, elsewhere=()):
    tests = changed_tests("t.py", parse(new.encode()), [parse(OLD.encode())], elsewhere)
    return {test.id.removeprefix("t.py::"): test.change for test in tests}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("(x): assert x", '(x: int) -> None:\n    """Prose."""\n    assert (x)  # a comment', {}),
        ("test_box", "test_renamed", {}),
        ("import pytest", "import os, pytest", {}),
        ("[1]", "[1, 2]", {"test_cases": "extended"}),
        ("[1]", "[1]\nCASES.append(2)", {"test_cases": "extended"}),
        ("return 1", "return 2", {"test_box": "extended"}),
        ("box == 1", "box == 2", {"test_box": "rewritten"}),
        ("self.size = 1", "self.size = 2", {"TestGroup::test_size": "extended"}),
        ("class", "def test_more(): assert 1\nclass", {"test_more": "new"}),
    ],
)
def test_a_test_changes_with_its_body_parameters_and_fixtures_only(old, new, expected):
    assert changed(OLD.replace(old, new)) == expected


def test_a_test_changes_with_a_fixture_of_another_file():
    conftest = "SIZE = 1\ndef shared(): return SIZE\ndef other(): return 0"
    names = changed_definitions(parse(conftest.encode()), parse(conftest.replace("1", "2").encode()))
    assert changed(OLD, names) == {"TestGroup::test_size": "extended"}
