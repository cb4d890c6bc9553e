"""How stored results and a header are weighed against a set of packages."""

from pathlib import Path

import pytest

from harness.checking.evidence import BugEvidence
from harness.checking.installation import Installation
from harness.spec.repro import parse_repro
from tests.support.project import script
from tests.support.results import history

LINUX, WINDOWS = frozenset({"linux"}), frozenset({"windows"})


def known(states, header="", dependencies=(), **options):
    repro = parse_repro(script("", header=header, dependencies=dependencies), Path("bug.py"))
    evidence = BugEvidence(repro, history(repro, states, **options), lambda platform: frozenset({platform}))

    def standing(release, python="3.11", labels=LINUX, certain=True, other_pythons=(), **versions):
        found = evidence.standing(Installation({"tiny": release, **versions}, python, labels, certain, other_pythons))
        return f"{found.basis} {found.affected}"

    return standing


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ("1.0", "measured False"),
        ("1.1", "unknown None"),
        ("1.3", "unknown None"),
        ("1.4.0+cpu", "measured True"),
        ("1.4+patched", "unknown None"),
        ("1.5", "inferred True"),
        ("1.6", "measured True"),
        ("1.7", "unknown None"),
        ("1.9", "unknown None"),
        ("", "unknown None"),
    ],
)
def test_results_alone_reach_only_between_releases_with_the_bug(release, expected):
    assert known("c.c.Bof.c")(release) == expected


def test_the_header_fills_gaps_unless_results_contradict_it():
    standing = known("c...c", 'affected = ["==1.2"]')
    assert [standing(each) for each in ("1.1", "1.2", "2.0")] == ["inferred False", "inferred True", "inferred False"]
    outdated = known("B.B", 'affected = ["<1.1"]')
    assert [outdated(each) for each in ("1.1", "1.2", "1.3")] == ["inferred True", "measured True", "unknown None"]


def test_a_bug_that_needs_another_package_flags_exactly_the_locks_with_both():
    standing = known("ccBBBc", 'affected = [{releases = "<1.5", with = ["helper>=2.1"]}]')  # helper 2.1 from tiny 1.2
    for minor in range(7):
        for helper in (None, "2.0", "2.1", "2.9"):
            found = standing(f"1.{minor}", **({"helper": helper} if helper else {}))
            assert found.endswith(str(minor < 5 and helper in ("2.1", "2.9")))
    assert standing("1.2", helper="2.1") == "measured True"
    assert standing("1.2", helper="2.9") == "inferred True"
    assert standing("1.0", helper="2.1") == "inferred True"


def test_python_and_platform_count_where_the_header_names_them():
    on_python = known("B", 'affected = [{python = "<3.11"}]', series={"python": "3.10"})
    assert [on_python("1.0", each) for each in ("3.9", "3.10", "3.11")] == [
        "inferred True",
        "measured True",
        "inferred False",
    ]
    assert on_python("1.0", "3.11", other_pythons=("3.10",)) == "unknown None"
    on_windows = known("B", 'affected = [{platform = "windows"}]', series={"platform": "windows"})
    assert [on_windows("1.0", labels=each) for each in (LINUX, WINDOWS)] == ["inferred False", "measured True"]
    assert known("B")("1.0", labels=WINDOWS) == "inferred True"


def test_what_a_lock_cannot_say_is_unknown_and_not_clean():
    assert known("B", 'needs = ["cuda"]')("1.0", certain=False) == "unknown None"
    assert known("B", 'needs = ["cuda"]')("1.0") == "inferred False"
    pinned = known("B", dependencies=["helper==2.0"])
    assert [pinned("1.0", helper=each) for each in ("2.0", "3.0")] == ["measured True", "unknown None"]


def test_below_the_oldest_release_that_showed_it_a_mined_bug_is_unknown():
    standing = known("..B.c", 'affected = ["<1.4"]\nunknown = ["<1.2"]')
    assert [standing(f"1.{minor}") for minor in (1, 2, 3, 5)] == [
        *("unknown None", "measured True", "inferred True", "inferred False")
    ]


def test_a_prerelease_of_the_fix_or_of_the_regression_is_unknown():
    standing = known("cBcc", 'affected = [">=1.1,<1.2"]')
    assert [standing(each) for each in ("1.1rc1", "1.2.dev0", "1.3rc1")] == [*["unknown None"] * 2, "inferred False"]


def test_a_minor_python_is_unknown_where_only_some_patch_releases_have_the_bug():
    standing = known("", 'affected = [{python = ">=3.9.2,<3.10"}]')
    assert [standing("1.0", each) for each in ("3.9", "3.9.1", "3.8")] == ["unknown None", *["inferred False"] * 2]


def test_runs_that_disagree_decide_only_for_the_packages_that_they_had():
    repro = parse_repro(script(), Path("bug.py"))
    results = history(repro, "c", lock="dep==1 same==1") + history(repro, "B", day=1, lock="dep==2 same==1")
    evidence = BugEvidence(repro, results, lambda platform: LINUX)
    locks = [{"tiny": "1.0", "same": "7", "dep": each} for each in "123"]
    assert [evidence.standing(Installation(each, "3.11", LINUX)).affected for each in locks] == [False, True, None]


def test_a_pointers_test_runner_is_no_condition_of_its_bug():
    pointer = f'[tool.repro.pytest]\ntests = ["test_a.py::test_b"]\nrepository = "r"\ncommit = "{"0" * 40}"'
    assert known("B", pointer, ["pytest>=6"])("1.0", pytest="5.4") == "measured True"
