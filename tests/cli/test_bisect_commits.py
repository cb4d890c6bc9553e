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


def test_untagged_releases_are_found_by_their_files_though_the_version_was_raised_early(project, index, tmp_path):
    repo = tmp_path / "repo"
    index.add("tiny", "1.0", GOOD, date="2024-01-10")
    index.add("tiny", "1.1", BUG, date="2024-03-10")
    project.add(header='reported = "1.1"')
    project.git("init", repo)
    steps = [("1.0", GOOD, "first"), ("1.1", GOOD, "raise the version"), ("1.1", BUG, "guilty"), ("1.1", GOOD, "fix")]
    for month, (version, code, subject) in enumerate(steps, 1):
        source_tree(repo, "tiny", version, f'__version__ = "{version}"\n{code}')
        project.env["GIT_COMMITTER_DATE"] = f"2024-0{month}-01T00:00:00Z"
        project.git("add", ".", cwd=repo)
        project.git("commit", "-m", subject, cwd=repo)
    subjects, change = traced(project)
    assert subjects == ["guilty"]
    assert [each["found_by"] for each in change["release_commits"]] == ["files", "files"]
    assert "1.1 has no tag" in project.repro("bisect", "bug", "--repo", repo).out


@pytest.mark.parametrize(("versions", "found_by"), [(("1.0", "1.1", "1.1"), "version"), (("0",) * 3, "date")])
def test_a_release_whose_files_no_commit_has_is_found_otherwise(project, index, tmp_path, versions, found_by):
    repo = tmp_path / "repo"
    index.add("tiny", "1.0", GOOD, date="2024-01-10")
    index.add("tiny", "1.1", BUG, date="2024-03-10")
    project.add(header='reported = "1.1"')
    project.git("init", repo)
    for month, (version, code) in enumerate(zip(versions, (GOOD, f"{GOOD}# later\n", BUG), strict=True), 1):
        source_tree(repo, "tiny", version, code)
        project.env["GIT_COMMITTER_DATE"] = f"2024-0{month}-01T00:00:00Z"
        project.git("add", ".", cwd=repo)
        project.git("commit", "-m", f"month {month}", cwd=repo)
    subjects, change = traced(project)
    assert subjects == ["month 3"]
    assert [each["found_by"] for each in change["release_commits"]] == [found_by] * 2


def between(project, refs, status=0):
    return project.repro("bisect", "bug", "--repo", "../repo", "--commits", refs, "--json", status=status).json


def test_any_two_refs_are_bisected_though_nothing_was_released(project, commit, tmp_path):
    commit("first", GOOD, "start")
    commit("harmless", GOOD)
    commit("guilty", BUG)
    commit("later", BUG)
    project.git("checkout", "-b", "fix", cwd=tmp_path / "repo")
    commit("broken", BROKEN)
    commit("mended", GOOD)
    [change] = between(project, "start..main")["changes"]
    assert (change["kind"], [each["subject"] for each in change["commits"]]) == ("regressed", ["guilty"])
    [change] = between(project, "fix..main")["changes"]
    assert (change["kind"], [each["subject"] for each in change["commits"]]) == ("fixed", ["mended", "broken"])
    assert "between were not tested" in between(project, "start..fix", status=3)["problem"]
    assert not project.ledger()
    assert (
        'mean "main"' in project.repro("bisect", "bug", "--repo", "../repo", "--commits", "start..mian", status=2).err
    )


def test_commits_of_a_compiled_library_run_over_one_wheel(project, index, commit):
    compiled(index, (GOOD, ""))
    commit("first", GOOD, "v1.0")
    commit("guilty", BUG)
    commit("last", BUG)
    [change] = between(project, "v1.0..")["changes"]
    assert (change["commits"][0]["subject"], change["commits_over"]) == ("guilty", "1.0")
