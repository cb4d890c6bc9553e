"""Follows docs/tutorial.md from top to bottom, on the real index."""

import re
import shlex

import pytest

from tests.support.project import ROOT

BLOCKS = re.findall(r"(?ms)^(`{3,})(\w+)\n(.*?)^\1$", (ROOT / "docs" / "tutorial.md").read_text("utf-8"))


@pytest.mark.slow
def test_the_commands_end_as_the_tutorial_says_and_print_what_it_shows(real_project):
    printed, statuses = "", []
    for _, language, body in BLOCKS:
        if language == "markdown":
            real_project.write("report.md", body)
        elif language == "diff":
            old, new = (
                "".join(line[1:] for line in body.splitlines(True) if line[0] in kinds) for kinds in (" ", " +")
            )
            text = (real_project.root / "repros/group-list.py").read_text()
            assert old in text
            real_project.write("repros/group-list.py", text.replace(old, new))
        elif language == "text":
            assert body.strip() in printed
        for line in body.splitlines() if language == "sh" else ():
            program, *words = shlex.split(line, comments=True)
            if program == "git":
                real_project.git(*words)
            else:
                statuses.append(int(line.endswith("# exits 1")))
                printed = real_project.repro(*words, status=statuses[-1]).out
    assert 1 in statuses and statuses[-1] == 0
