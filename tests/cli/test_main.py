import os
import re
import sys
from contextlib import suppress

import pytest

from harness import __version__


def test_the_version(project):
    assert project.repro("--version").out == f"repro-harness {__version__}\n"


def test_list_shows_ids_subjects_and_titles(project):
    project.add(header='title = "It breaks"\nreported = "1.0"')
    project.write("repros/helper.py", "NOT_A_REPRO = True\n")
    assert project.repro("list").out == "bug  tiny 1.0  It breaks\n"
    assert len(project.repro("list", "--all", "--json").json["repros"]) > 1


def test_pyproject_moves_the_folders(project, index):
    index.history("tiny", "B")
    project.write("pyproject.toml", '[tool.repro]\nrepros = "qa/bugs"\nresults = "qa/ledger"\n')
    project.write("qa/bugs/moved.py", project.add().read_text())
    assert project.repro("matrix", "--json", cwd=project.root / "qa").cell["repro"] == "moved"
    assert (project.root / "qa/ledger/moved.jsonl").exists()


def test_the_shell_completes_ids(project):
    project.add()
    env = {"_REPRO_COMPLETE": "bash_complete", "COMP_WORDS": "repro run bu", "COMP_CWORD": "2"}
    assert project.repro(env=env).out.split() == ["plain,bug"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_live_progress_and_colour_unless_it_is_unwanted(project, index, no_color, coloured):
    index.history("tiny", "B")
    project.add()
    ours, theirs = os.openpty()
    shown = b""
    with project.start("matrix", env={"NO_COLOR": no_color, "TERM": "xterm"}, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal, suppress(OSError):  # Linux signals the end with an error
            while chunk := terminal.read(4096):
                shown += chunk
    assert b"of 1 cells" in shown and b"bug: reproduced on tiny 1.0" in shown
    assert bool(re.search(rb"\x1b\[3\dm", shown)) is coloured
