from tests.support.results import store


def test_an_upgrade_that_brings_a_bug_fails_and_nothing_is_asked_of_the_index(project, index):
    for name, states in (("comes", "ccB"), ("goes", "Bcc")):
        project.add(name)
        store(project, states, name)
    project.write("old.txt", "Tiny==1.0\r\n".encode("utf-16"))
    project.write("new.txt", "tiny==1.2")
    run = project.repro("check", "old.txt", "--to", "new.txt", "--json", status=1)
    effects = {bug["repro"]: (bug["effect"], bug["to"]["basis"]) for bug in run.json["bugs"]}
    assert effects == {"comes": ("brings", "measured"), "goes": ("fixes", "measured")}
    assert "the upgrade brings no known bug" in project.repro("check", "new.txt", "--to", "new.txt").out
    assert index.requests == []


def test_without_a_lock_it_reads_the_active_environment(project):
    project.add()
    store(project, "cB")
    project.write("venv/pyvenv.cfg", "version = 3.9.2\n")
    project.write("venv/lib/python3.9/site-packages/tiny-1.1.dist-info/METADATA", "Name: Tiny\nVersion: 1.1\n")
    run = project.repro("check", env={"VIRTUAL_ENV": str(project.root / "venv")})
    assert run.out.startswith("the current environment: affected by 1 known bug (Python 3.9.2, ")
