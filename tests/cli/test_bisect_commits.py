import pytest

from tests.support.packages import source_tree

pytestmark = pytest.mark.slow
GOOD, BUG, BROKEN = "def work():\n    return 42\n", "def work():\n    raise TypeError('the bug')\n", "raise OSError\n"


@pytest.fixture
def commit(project, tmp_path):
    (tmp_path / "repo").mkdir()
    project.git("init", cwd=tmp_path / "repo")
    project.add(header='reported = "1.1"')

    def commit(subject, code, tag=None):
        source_tree(tmp_path / "repo", "tiny", "1.0", f"{code}# {subject}\n")
        project.git("add", ".", cwd=tmp_path / "repo")
        project.git("commit", "-m", subject, cwd=tmp_path / "repo")
        if tag:
            project.git("tag", "-a", "-m", tag, tag, cwd=tmp_path / "repo")

    return commit


def traced(project, status=0):
    [change] = project.repro("bisect", "bug", "--repo", "../repo", "--json", status=status).json["changes"]
    return [each["subject"] for each in change["commits"]], change


def compiled(index, *codes):
    for minor, (code, native) in enumerate(codes):
        index.add("tiny", f"1.{minor}", code, tag="py3-none-manylinux2014_x86_64", files={"tiny/native.so": native})


def test_a_pure_library_is_built_from_each_commit(project, index, commit):
    index.history("tiny", "cB")
    commit("first", GOOD, "v1.0")
    commit("harmless", GOOD)
    commit("guilty", BUG)
    commit("release", BUG)
    assert "has no tag for tiny 1.1" in traced(project, status=2)[1]["commits_problem"]
    commit("tagged", BUG, "tiny-1.1.0")
    subjects, change = traced(project)
    assert (subjects, change["commits_over"]) == (["guilty"], None)


def test_a_compiled_library_gets_the_commits_python_files_and_undecided_ones_widen_the_answer(project, index, commit):
    compiled(index, (GOOD, ""), (BUG, ""))
    commit("first", GOOD, "v1.0")
    commit("harmless", GOOD)
    commit("broken", BROKEN)
    commit("guilty", BUG)
    commit("last", BUG, "v1.1")
    subjects, change = traced(project)
    assert subjects == ["guilty", "broken"]
    assert change["commits_over"] == "1.1"


def test_a_change_in_compiled_code_is_put_down_to_no_commit(project, index, commit):
    code = "def work():\n    if open(__path__[0] + '/native.so').read(): raise TypeError('the bug')\n    return 42\n"
    compiled(index, (code, ""), (code, "bug"))
    for subject, tag in (("first", "v1.0"), ("second", None), ("third", None), ("last", "v1.1")):
        commit(subject, code, tag)
    subjects, change = traced(project)
    assert subjects == []
    assert "compiled code" in change["commits_problem"]


def test_a_fix_that_only_the_older_releases_branch_had(project, index, commit, tmp_path):
    index.history("tiny", "cB")
    commit("fork", BUG)
    commit("main goes on", BUG, "v1.1")
    project.git("checkout", "-b", "stable", "HEAD~", cwd=tmp_path / "repo")
    commit("hotfix", GOOD)
    commit("release", GOOD, "v1.0")
    subjects, change = traced(project)
    assert (subjects, change["commits_reversed"]) == (["hotfix"], True)
