"""`repro mine`, on repositories that the tests make."""

import pytest

from harness.spec.repro import load_repro

MEAN, FIXED_MEAN = "(xs): return sum(xs) / len(xs)", "(xs): return sum(xs) / len(xs) if xs else 0"
TEST_MEAN = "import tiny\ndef test_mean_of_nothing():\n    assert tiny.mean([]) == 0, 'UPSTREAM'\n"


def check(name, condition):
    return {f"tests/test_{name}.py": f"import tiny\ndef test_{name}():\n    assert {condition}\n"}


def by_commit(run):
    found = run.json
    assert found["candidates"] == len(found["bugs"]) + len(found["rejected"])
    return {each["commit"]: each for each in found["bugs"]}, {each["commit"]: each["why"] for each in found["rejected"]}


def test_bugs_are_kept_with_their_timelines_and_all_else_is_rejected_with_a_reason(library, project):
    library.commit("Start", double="(x): return 2 * x")
    library.release("1.0")
    library.commit("Add mean, and speed up double", mean=MEAN, double="(x): return 2 * abs(x)")
    library.release("1.1")
    crash = library.commit("UPSTREAM tidying", {"tests/test_mean.py": TEST_MEAN}, mean=FIXED_MEAN)
    feature = library.commit("Fix the lack of a half", check("half", "tiny.half(4) == 2"), half="(x): return x / 2")
    # The import at the top is new, and only one parameter shows the bug.
    test = "import pytest\nfrom tiny import double, half\nhalve = lambda x: half(x)\n"
    test += "@pytest.mark.parametrize('x', [1, -1])\ndef test_double(x):\n    assert double(x) == x + x\n"
    regression = library.commit("Fix negatives", {"tests/test_double.py": test}, double="(x): return x * 2")
    late = library.commit("Fix more", check("late", "tiny.mean(()) == 0"), double="(x): return x + x")
    harmless = library.commit("Fix nothing", check("two", "tiny.double(1) == 2"), double="(x): return 2 * x")
    # On 1.1 its test stops at the mean, and never reaches the bug that it is about.
    library.commit("Add a slip", double="(x): return 2 * x if x else None")
    both = check("zero", "tiny.double(tiny.mean([])) == 0")
    masked = library.commit("Fix zero", both, double="(x): return 2 * x")
    library.release("1.2")
    unreleased = library.commit("Fix text", check("text", "tiny.half('') == 0"), half="(x): return x / 2 if x else 0")

    bugs, rejected = by_commit(library.mine("--json"))

    assert rejected == {
        feature: "the test needs a name that 1.1 lacks: half",
        late: "its tests pass on its parent, so something other than this commit made them pass",
        masked: "its tests fail on 1.1 for another reason than on its parent",
        harmless: "its tests pass on 1.1 too",
        unreleased: "no release has this commit yet",
    }
    assert {commit: (bug["tests"], bug["before"], bug["after"], bug["began_in"]) for commit, bug in bugs.items()} == {
        crash: (["tests/test_mean.py::test_mean_of_nothing"], "1.1", "1.2", None),
        regression: (["tests/test_double.py::test_double[-1]"], "1.1", "1.2", "1.1"),
    }
    old, new = (load_repro(project.root / bugs[commit]["path"]) for commit in (crash, regression))
    assert [old.expects(each, "3.11", frozenset(), {}) for each in ("1.0", "1.1", "1.2")] == [None, True, False]
    assert [new.expects(each, "3.11", frozenset(), {}) for each in ("1.0", "1.1", "1.2")] == [False, True, False]
    assert [(each.raises, each.match, each.frame) for each in old.header.symptom] == [
        ("ZeroDivisionError", "division by zero", "core.py")
    ]
    stored = {each["cell"]["release"]: each["outcome"] for each in project.ledger(old.id)}
    assert stored == {"1.0": "other", "1.1": "reproduced", "1.2": "clean"}
    assert "UPSTREAM" not in old.source + str(project.ledger(old.id))
    assert project.repro("run", old.path, "--fresh", "--json").cell["outcome"] == "reproduced"

    # A second run goes on from what is stored, and keeps what the user wrote.
    old.path.write_text(old.source.replace(old.title, "My own title"))
    again = library.mine()
    assert "since at least 1.1, fixed in 1.2" in again.out and "since 1.1, fixed in 1.2" in again.out
    assert "My own title" in again.out
    assert len(project.ledger(old.id)) == 3 and "reproduced" not in again.err


def test_a_src_layout_without_tags_whose_tests_need_a_package_and_a_merge(library, project, index):
    library.source, library.tagged = "src/tiny", False
    index.add("helper", "1.0", "EMPTY = []", date="2023-01-01")
    library.commit("Start", mean=MEAN)
    library.release("1.0")
    library.git("checkout", "-qb", "topic")
    library.commit("Guard", mean=FIXED_MEAN)
    test = "import helper, tiny\ndef test_mean():\n    assert tiny.mean(helper.EMPTY) == 0\n"
    library.commit("Test it", {"tests/test_mean.py": test})
    library.git("checkout", "-q", "main")
    library.git("merge", "-q", "--no-ff", "topic")
    merge = library.git("rev-parse", "HEAD")
    library.release("1.1")

    (bug,) = library.mine("--json", "--output", "found").json["bugs"]

    assert (bug["commit"], bug["before"], bug["after"]) == (merge, "1.0", "1.1")
    assert bug["path"].startswith("found/")
    assert "helper" in load_repro(project.root / bug["path"]).dependencies


def test_a_backported_fix_counts_from_the_release_that_got_it_and_keep_overrules_the_signs(library, project):
    library.commit("Start", parse="(text): return int(text)")
    library.release("1.0")
    library.git("checkout", "-qb", "maintenance")
    library.commit("Backport", parse="(text): return int(text, 0)")
    library.release("1.0.1")
    library.git("checkout", "-q", "main")
    commit = library.commit("Add support for hex", check("hex", "tiny.parse('0x1') == 1"))
    library.release("1.1")

    assert "looks like a feature" in by_commit(library.mine("--json"))[1][commit]
    (bug,) = library.mine("--json", "--keep", commit[:8], "--draft").json["bugs"]

    assert (bug["before"], bug["after"]) == ("1.0", "1.0.1")
    assert not project.ledger(bug["repro"])


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("--commits", "v1.0..v9"), 'no branch, tag or commit "v9"'),
        (("--keep", "v1.0"), "does not change both source and tests"),
    ],
)
def test_bad_input_is_named(library, args, message):
    library.commit("Start", mean=MEAN)
    library.release("1.0")
    assert message in library.mine(*args, status=2).err
