"""The search for where a bug began never claims more than its runs showed."""

from itertools import product

from harness.mining import windows
from harness.search.evidence import Untested
from harness.spec.values import in_range

MEANING = {"B": True, "c": False, "o": None}


def search(states, anchor, versions):
    evidence = {anchor: True, anchor + 1: False}
    while True:
        try:
            found = windows.spans(len(states), anchor, evidence)
        except Untested as untested:
            evidence[untested.probes[0]] = MEANING[states[untested.probes[0]]]
        else:
            break

    def claim(version):
        if any(in_range(version, each) for each in windows.unknown(found, versions)):
            return None
        return any(in_range(version, each) for each in windows.affected(found, versions))

    return [claim(each) for each in versions], evidence, found


def test_the_header_agrees_with_every_run_and_a_start_rests_on_a_pass():
    versions = [f"1.{minor}" for minor in range(9)]
    for earlier, later in product(product("Bco", repeat=5), ("cc", "BB", "cB", "oB", "oo")):
        states = f"{''.join(earlier)}Bc{later}"
        claims, evidence, found = search(states, 5, versions)
        for at, shown in evidence.items():
            assert shown is None or claims[at] in (shown, None), states
        assert claims[5:7] == [True, False], states
        assert (claims[-1] is True) == states.endswith("B"), states
        for at in range(found[0].first):
            assert claims[at] is not False or any(evidence.get(other) is False for other in range(at, 5)), states


def test_one_window_is_found_exactly_even_across_a_release_that_cannot_tell():
    versions = [f"1.{minor}" for minor in range(12)]
    for start in range(11):
        states = "c" * start + "B" * (11 - start) + "c"
        assert search(states, 10, versions)[0] == [MEANING[each] for each in states]
    assert search("ccBoBc", 4, versions[:6])[0] == [False, False, True, True, True, False]
    assert search("ccoBBc", 4, versions[:6])[0] == [False, False, None, True, True, False]


def test_a_fix_between_a_pre_release_and_its_release():
    assert search("oBc", 1, ["1.0a1", "1.0a2", "1.0"])[0] == [None, True, False]
