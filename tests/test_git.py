import pytest

from harness.git import GitFailed, check_out


def test_a_repository_may_lack_a_video_but_not_a_python_file(project):
    for name in ("video.gif", "code.py"):
        project.write(name, name)
    for command in ("init", "add .", "commit -m first"):
        project.git(*command.split())
    commit = project.git("rev-parse", "HEAD")

    def lose(name):
        blob = project.git("rev-parse", f"HEAD:{name}")
        (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
        (project.root / name).unlink()

    lose("video.gif")
    project.write("code.py", "edited")
    check_out(project.root, commit, "origin")
    assert (project.root / "code.py").read_text() == "code.py"
    lose("code.py")
    with pytest.raises(GitFailed):
        check_out(project.root, commit, "origin")
