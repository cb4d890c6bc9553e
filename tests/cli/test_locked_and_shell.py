import sys

import pytest


def test_locked_replays_the_stored_lock_after_the_index_has_moved_on(project, index):
    index.add("dep", "1.0")
    index.add("tiny", "1.0", "import dep\ndef work():\n    return dep.fix()", requires=["dep"])
    project.add(header='as-of = "today"', symptom='raises = "AttributeError"')
    assert "no lock is stored" in project.repro("run", "bug", "--locked", status=2).err
    project.repro("run", "bug")
    index.add("dep", "2.0", "def fix():\n    return 42")

    replayed = project.repro("run", "bug", "--locked", "--json").cell
    assert (replayed["outcome"], replayed["stored"]) == ("reproduced", False)
    assert [each["lock"] for each in project.ledger()] == ["dep==1.0 tiny==1.0"]
    assert project.repro("run", "bug", "--json").cell["outcome"] == "clean"


@pytest.mark.skipif(sys.platform == "win32", reason="it types into a POSIX shell")
def test_a_shell_has_the_cells_packages_script_variables_and_prepared_files(project, index):
    index.history("tiny", "Bc")
    body = "import sys, tiny\nopen('saved', 'w').write(tiny.__version__) if sys.argv[1:] else tiny.work()\n"
    project.add(body=body, header='env = { WORD = "hello" }\nprepare = { release = "1.1", args = ["save"] }')
    typed = "python bug.py\npython -c 'import tiny; print(tiny.__version__)'\necho $WORD\ncat saved\nexit 7\n"
    run = project.repro("run", "bug", "--release", "1.0", "--shell", input=typed, status=7)
    assert run.out == "1.0\nhello\n1.1" and "TypeError: the bug" in run.err
    assert project.ledger() == []
