"""Wheels, commits and projects that are on no index."""

import pytest

from tests.support import packages

FIXED, BROKEN = "def work(): return 42", "def work(): raise TypeError('the bug')"


@pytest.fixture(autouse=True)
def bug(project, index):
    index.history("tiny", "B")
    project.add(header='affected = [">=1"]')


def run(project, release, status=0):
    return project.repro("run", "bug", "--release", release, "--json", status=status).cell


def test_two_wheels_of_one_name_are_told_apart_by_content(project):
    cells = []
    for code in (BROKEN, FIXED):
        name, data = packages.wheel("tiny", "2.0.dev0", code)
        cells.append(run(project, project.write(f"night ly/{name}", data)))
    assert [each["outcome"] for each in cells] == ["reproduced", "clean"]
    assert len({each["release"] for each in cells}) == 2 and cells[0]["release"].startswith("2.0.dev0@")
    assert run(project, cells[0]["release"])["outcome"] == "reproduced"
    assert project.repro("report", "--json").json["changes"] == []


def test_a_wheel_that_has_expired_overwrites_no_result(project, index):
    name, index.files["tiny-2.0.dev1-py3-none-any.whl"] = packages.wheel("tiny", "2.0.dev1", FIXED)
    url = index.url.replace("/simple", f"/files/{name}")
    assert run(project, url)["outcome"] == "clean"
    before = project.ledger()
    del index.files[name]
    assert "404" in project.repro("run", "bug", "--release", url, status=3).err
    assert project.ledger() == before


def test_a_git_ref(project, tmp_path):
    source = packages.source_tree(tmp_path / "source", "tiny", "2.0", BROKEN)
    project.git("init", cwd=source)
    project.git("add", ".", cwd=source)
    project.git("commit", "-m", "Break it", cwd=source)
    project.git("checkout", "-b", "fix", cwd=source)
    packages.source_tree(source, "tiny", "2.0", FIXED)
    project.git("commit", "-am", "Fix it", cwd=source)
    fixed, broken = (run(project, f"git+{source}@{ref}") for ref in ("fix", "main"))
    assert (fixed["outcome"], broken["outcome"]) == ("clean", "reproduced")
    assert fixed["release"] == f"2.0@{project.git('rev-parse', 'fix', cwd=source)[:20]}"
    assert "no branch, tag or commit" in project.repro("run", "bug", "--release", f"git+{source}@nope", status=2).err


def test_a_wheel_of_another_package_is_refused(project):
    wheel = project.write(*packages.wheel("other", "1.0"))
    assert "the repro's subject is tiny" in project.repro("run", "bug", "--release", wheel, status=2).err


def test_editing_the_projects_own_package_reruns_its_repro(project):
    def cell():
        found = project.repro("matrix", "--json").cell
        return found["outcome"], found["stored"]

    packages.source_tree(project.root, "ours", "0.1", "import tiny\ndef train(): tiny.work()", requires=["tiny"])
    project.add(body="import ours\nours.train()", dependencies=[".."])
    assert [cell(), cell()] == [("reproduced", False), ("reproduced", True)]
    project.write("ours/__init__.py", "def train(): pass")
    assert cell() == ("clean", False)
    assert str(project.root) not in str(project.ledger())
