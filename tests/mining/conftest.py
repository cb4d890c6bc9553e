import textwrap

import pytest

from tests.support.pytest_wheels import publish_pytest


class Library:
    """A repository of the package `tiny`, whose releases go to the test's index."""

    def __init__(self, project, index):
        self.project, self.index = project, index
        self.root = project.root.parent / "tiny"
        self.root.mkdir()
        self.source, self.tagged, self.functions = "tiny", True, {}
        self.git("init", "-q")

    def git(self, *args):
        return self.project.git(*args, cwd=self.root)

    @property
    def code(self):
        return "".join(f"def {name}{rest}\n" for name, rest in self.functions.items())

    def commit(self, subject, files=None, **functions):
        """Set functions of tiny.core, each as the text after its name, and write other files."""
        self.functions |= functions
        for name, text in {f"{self.source}/core.py": self.code, **(files or {})}.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(textwrap.dedent(text))
        self.git("add", "-A")
        self.git("commit", "-qm", subject)
        return self.git("rev-parse", "HEAD")

    def release(self, version):
        exports = "from tiny.core import *\n"
        self.commit(f"Release {version}", {f"{self.source}/__init__.py": f'__version__ = "{version}"\n{exports}'})
        self.index.add("tiny", version, exports, files={"tiny/core.py": self.code})
        if self.tagged:
            self.git("tag", f"v{version}")

    def mine(self, *args, **options):
        return self.project.repro("mine", "tiny", "--repo", self.root, *args, **options)


@pytest.fixture
def library(project, index):
    publish_pytest(index)
    return Library(project, index)
