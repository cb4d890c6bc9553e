"""Which later release counts as a fix, and which upgrade is advised."""

from harness.checking.fixes import best_upgrade, first_fix


def test_an_unknown_release_is_no_fix():
    assert first_fix({"1.1": None, "1.2": True}) is None
    assert str(first_fix({"1.1": None, "1.2": False})) == "fixed by 1.2"
    assert str(first_fix({"1.1": None, "1.2": True, "1.3": False})) == "fixed in 1.3"


def test_an_upgrade_counts_only_what_is_known_on_both_sides():
    bugs = {
        "fixed": (True, {"1.1": None, "1.2": False, "1.3": False}),
        "brought": (False, {"1.1": False, "1.2": True, "1.3": True}),
        "unknown": (None, {"1.1": False, "1.2": True, "1.3": False}),
    }
    best = best_upgrade("tiny", "1.0", bugs)
    assert (best.to, best.fixes, best.brings) == ("1.2", ("fixed",), ("brought",))
