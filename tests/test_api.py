import re
import subprocess
import sys

from tests.support.project import ROOT

MORE = """
from harness.api import InputError
assert [each.change.after for each in harness.bisect("bug").changes] == ["1.1", "1.2"]
assert harness.report("repros/bug.py").timelines[0].results[1].versions == {"tiny": "1.1"}
assert harness.check("old.txt", "new.txt").exit_status == 1
(found,) = harness.upgrade("old.txt", "new.txt", ["python", "-c", "import tiny; tiny.work()"]).breaks
assert (found.culprits[0].first_bad, found.failure) == ("1.1", "TypeError: the bug")
try:
    harness.run("bug", python=3.10)
except InputError as error:
    print(error)
"""


def test_the_documented_example_and_the_other_calls(project, index):
    index.history("tiny", "cBc")
    project.add()
    project.write("old.txt", "tiny==1.0\n")
    project.write("new.txt", "tiny==1.1\n")
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL)[1]
    command = [sys.executable, "-c", example + MORE]
    done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "regressed after 1.0 by 1.1",
        "fixed after 1.1 by 1.2",
        "python: put the value in quotes; without them it is the number 3.1",
    ], done.stderr
