from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.authoring.accept import Refused, measured
from harness.ledger.result import FORMAT, Outcome, Result
from harness.spec.cell import Series
from harness.spec.header import Affected
from harness.spec.repro import parse_repro
from harness.spec.values import in_range
from tests.support.project import script

OUTCOMES = {"B": Outcome.REPRODUCED, "c": Outcome.CLEAN, "o": Outcome.OTHER, "f": Outcome.FLAKY}
RELEASES = [f"1.{minor}" for minor in range(12)]


def line(states, platform="linux", python="3.9.1", releases=RELEASES, lock="", **series):
    """A dot is a release that was not run."""
    cells = map(Series("bug", platform, **series).at, releases)
    return [
        Result(FORMAT, cell, OUTCOMES[state], datetime.now(UTC), python=python, lock=lock)
        for cell, state in zip(cells, states, strict=False)
        if state != "."
    ]


def claims(results, header="", published=RELEASES):
    repro = parse_repro(script(header=header), Path("bug.py"))
    return measured(repro, results, published, lambda platform: frozenset([platform]))


def entries(results, header="", published=RELEASES):
    return list(claims(results, header, published).affected)


def claimed(results, header="", count=6):
    """What the rewritten header says of each release: B, c, or ? for nothing."""
    affected, unknown = claims(results, header, RELEASES[:count])
    return "".join(
        "?" if any(in_range(at, each.releases) for each in unknown) else
        "B" if any(in_range(at, each.releases) for each in affected) else "c"
        for at in RELEASES[:count]
    )  # fmt: skip


@pytest.mark.parametrize(
    ("states", "ranges"),
    [
        ("BBc", ["<1.2"]),
        ("cBBc", [">=1.1,<1.3"]),
        ("cBB", [">=1.1"]),
        ("BBB", [">=1.0"]),
        ("BccBc", ["<1.1", ">=1.3,<1.4"]),
        ("cBo.Bc", [">=1.1,<1.5"]),
        ("ooBc", [">=1.2,<1.3"]),
        ("..Bc", ["<1.3"]),
        ("cBoo", [">=1.1"]),
        ("ccc", []),
    ],
)
def test_windows(states, ranges):
    assert entries(line(states)) == [Affected(each) for each in ranges]


def test_nothing_is_claimed_below_the_releases_worth_running():
    assert entries(line("...Bc"), 'releases = ">=1.2"') == [Affected(">=1.2,<1.4")]


def test_a_bug_in_a_prerelease_of_the_fix_is_covered():
    releases = ["1.0", "1.1rc1", "1.1"]
    assert entries(line("BBc", releases=releases), published=["1.0", "1.1"]) == [Affected("<=1.1rc1")]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text("Bco.", max_size=len(RELEASES)))
def test_what_is_accepted_fits_the_results_and_names_only_measured_fixes(states):
    try:
        accepted = entries(line(states))
    except Refused:
        assert set(states) & {"o", "."} or not states
        return
    bug = [any(in_range(release, entry.releases) for entry in accepted) for release in RELEASES]
    for at, state in enumerate(states):
        assert state not in "Bc" or bug[at] == (state == "B")
        if at and bug[at - 1] and not bug[at]:
            assert states[at - 1 : at + 1] == "Bc"


@pytest.mark.parametrize(
    ("header", "states", "expected"),
    [
        ('reported = "1.0"', ".....c", "B????c"),
        ('affected = ["<1.2"]', "...cBc", "BBccBc"),
        ('affected = ["<1.2"]', "....B.", "BB??B?"),
        ('affected = [">=1.0"]', "BBc...", "BBc???"),
        ('affected = [">=1.0"]', ".....c", "BBBBBc"),
        ("", "c....c", "c????c"),
        ("", "ooBc..", "??Bc??"),
        ('affected = ["<1.4"]\nunknown = ["<1.3"]', ".cBBc.", "?cBBcc"),
    ],
)
def test_a_release_that_was_not_run_keeps_its_word_or_becomes_unknown(header, states, expected):
    assert claimed(line(states), header) == expected


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text("Bco.", min_size=6, max_size=6), st.sets(st.sampled_from(RELEASES[:6])), st.booleans())
def test_every_claim_was_measured_or_declared(states, declared, has_header):
    header = f"affected = {sorted(declared)}" if has_header else ""
    try:
        after = claimed(line(states), header)
    except Refused:
        return
    for release, state, claim in zip(RELEASES, states, after, strict=False):
        before = "B" if release in declared else "c"
        assert claim == state if state in "Bc" else claim == "?" or (has_header and claim == before)


def test_a_local_label_stays_out_of_the_ranges():
    releases = ["1.0", "1.1+cpu", "1.2"]
    assert entries(line("cBc", releases=releases), published=releases) == [Affected(">=1.1,<1.2")]
    with pytest.raises(Refused, match="cells of one release disagree"):
        entries(line("cBc", releases=["1.0", "1.0+patched", "1.1"]))


def test_a_python_that_was_not_run_is_unknown():
    found = claims(line("cc") + line("Bc", python="3.10.2"), published=RELEASES[:2])
    assert found.unknown == (Affected(python="!=3.10,!=3.9"),)


def test_series_that_agree_need_no_condition_and_others_get_the_one_that_parts_them():
    assert entries(line("Bc") + line("Bc", "windows", "3.8.2")) == [Affected("<1.1")]
    assert entries(line("cc") + line("Bc", "windows")) == [Affected("<1.1", platform="windows")]
    assert entries(line("cc") + line("Bc", python="3.10.2")) == [Affected("<1.1", python="==3.10")]
    pinned = line("Bc", lock="dep==2.0", with_=("dep>=2",))
    assert entries(line("cc", lock="dep==1.0") + pinned) == [Affected("<1.1", with_=("dep>=2",))]


def test_the_authors_conditions_survive():
    header = 'affected = [{ releases = "<1.1", platform = "windows" }]'
    assert entries(line("BBc", "windows"), header) == [Affected("<1.2", platform="windows")]
    assert entries(line("ccc"), header) == [Affected("<1.1", platform="windows")]
    with pytest.raises(Refused, match=r"cannot stand in for its entry .*windows"):
        entries(line("cBc"), header)


@pytest.mark.parametrize(
    ("results", "why"),
    [
        (line("Bfc"), "1.1 is flaky"),
        (line("oo"), "no cell was decided"),
        (line("cBo.c"), r'may lie at 1.2, 1.3, .* affected = \[">=1.1,<1.4"\]'),
        (line("c.Bc"), r'may lie at 1.1, .* affected = \[">=1.1,<1.3"\]'),
        (line("Bc") + line("BB", as_of="today"), "cells of one release disagree"),
    ],
)
def test_refusals(results, why):
    with pytest.raises(Refused, match=why):
        entries(results)


def test_accept_changes_one_line_and_a_narrow_run_forgets_nothing(project, index):
    index.history("tiny", "cBcB")
    text = "\ufeff" + script(header='affected = ["<1.1"]  # a guess').replace("\n", "\r\n")
    path = project.write("repros/bug.py", text)
    project.repro("matrix", status=1)

    run = project.repro("matrix", "--releases", "1.1", "--accept", "--json")

    assert path.read_bytes() == text.replace('["<1.1"]', '[">=1.1,<1.2", ">=1.3"]').encode()
    assert 'bug: wrote affected = [">=1.1,<1.2", ">=1.3"]' in run.err
    assert run.cell["stored"] and not run.cell["surprise"]


def test_a_refusal_leaves_the_file_and_fails(project, index):
    index.history("tiny", "Boc")
    before = project.add().read_bytes()
    assert "bug: not accepted: a change may lie at 1.1" in project.repro("matrix", "--accept", status=3).out
    assert (project.root / "repros/bug.py").read_bytes() == before


def test_after_a_narrow_run_check_calls_no_release_clean_that_was_not_run(project, index):
    index.history("tiny", "BBcc")
    project.add()
    run = project.repro("matrix", "--releases", "latest", "--accept")
    assert 'wrote affected = [] and unknown = ["<=1.2"]' in run.out
    project.write("lock.txt", "tiny==1.0")
    assert project.repro("check", "lock.txt", "--json").json["bugs"][0]["affected"] is None
    assert 'wrote affected = ["<1.2"] and unknown = []' in project.repro("matrix", "--accept").out
