import pytest

from harness.spec.selection import named, select, selection

AVAILABLE = ["0.9", "1.0", "1.0.1", "1.1rc1", "1.1", "1.1.2", "2.0", "2.1rc1"]


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("all", "1.0 1.0.1 1.1 1.1.2 2.0"),
        ("all, pre", "1.0 1.0.1 1.1rc1 1.1 1.1.2 2.0 2.1rc1"),
        ("minors", "1.0.1 1.1.2 2.0"),
        ("Minors,pre,reported", "1.0 1.0.1 1.1.2 2.0 2.1rc1"),
        ("latest", "2.0"),
        ("<1.1", "0.9 1.0 1.0.1"),
        ("1.1.*", "1.1 1.1.2"),
        ("<2,minors", "0.9 1.0.1 1.1.2"),
        ("v0.9, 2.0", "0.9 2.0"),
        ("reported", "1.0"),
    ],
)
def test_a_selection(text, chosen):
    terms = selection(text)
    assert {*select(terms, AVAILABLE, ">=1", "1.0"), *named(terms, "1.0")} == set(chosen.split())
