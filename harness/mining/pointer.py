"""Writes the repro that points to a commit's tests. It holds facts only: no line of the tests, no commit message."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec import Struct

from harness.authoring import header
from harness.failures.scrub import pattern_for
from harness.platforms.base import PytestCase, Raised
from harness.spec.repro import Repro, parse_repro

SymptomKeys = Mapping[str, header.Value]

_NUMBER = re.compile(r"(?<![\w\\{])-?\d+(?:\\\.\d*)?(?:e(?:-|\\\+)\d+)?(?![\w}])")


class PointerText(Struct, frozen=True, kw_only=True):
    """Holds what a mined repro's header says."""

    subject: str
    repository: str
    commit: str
    tests: Sequence[str]
    timeout: float
    dependencies: Collection[str] = ()
    symptoms: Sequence[SymptomKeys] = ({"exit": 1},)  # a stand-in, until the tests have run
    title: str = ""
    reported: str = ""

    def text(self) -> str:
        on_github = re.fullmatch(r"(https://github\.com/[\w.-]+/[\w.-]+?)(\.git)?/?", self.repository)
        source = on_github and f"{on_github[1]}/commit/{self.commit}"
        about = {"title": self.title, "source": source, "subject": self.subject, "reported": self.reported}
        where = {"repository": self.repository, "commit": self.commit, "tests": self.tests, "guard-imports": True}
        tables: list[tuple[str, Mapping[str, Any]]] = [("[tool.repro]", {**about, "timeout": self.timeout})]
        tables += [("[tool.repro.pytest]", where), *(("[[tool.repro.symptom]]", each) for each in self.symptoms)]
        lines = header.assignment("dependencies", sorted(self.dependencies))
        for name, keys in tables:
            lines += [
                "",
                name,
                *(line for key, value in keys.items() if value for line in header.assignment(key, value)),
            ]
        return header.block(lines)

    def repro(self, path: Path) -> Repro:
        return parse_repro(self.text(), path)


def repro_id(subject: str, test: str, commit: str) -> str:
    """Return an id made of the subject, the first words of the test's name and the start of the commit's hash."""
    words = re.findall(r"[a-z0-9]+", function_of(test).rpartition("::")[2].removeprefix("test").lower())
    return "-".join((subject, *words[:4], commit[:7]))


def function_of(test: str) -> str:
    """Return a test's node id without its parameters."""
    return test.partition("[")[0]


def library_frames(raised: Raised, test: str, packages: Collection[str]) -> list[tuple[str, int, str]]:
    """Return the subject's frames that lie below the last frame of the test's own file."""
    own = [at for at, (path, _, _) in enumerate(raised.frames) if _is_file_of(test, path)]
    below = raised.frames[own[-1] + 1 if own else 0 :]
    return [frame for frame in below if _top_module(frame[0]) in packages]


def symptom_of(test: str, case: PytestCase, packages: Collection[str]) -> SymptomKeys:
    """Return the symptom of a test that raised: its class, message, and the subject's file or the test's line."""
    raised = case.raised[0]
    name = next(filter(str.isidentifier, (each.rpartition(".")[2] for each in raised.classes)))
    pattern = _NUMBER.sub(r"\\S+", pattern_for(raised.message) or "")
    if inside := library_frames(raised, test, packages):
        path, _, function = inside[-1]
        frame = function if path.endswith("/__init__.py") and function.isidentifier() else PurePosixPath(path).name
        return {"raises": name, "match": pattern, "frame": frame}
    lines = [f"{PurePosixPath(path).name}:{line}" for path, line, _ in raised.frames if _is_file_of(test, path)]
    # The line says which check failed. Its message holds values that may differ in each run, or the test's own words.
    is_check = lines and (name == "AssertionError" or case.statement.startswith("raise "))
    return {"raises": name, "match": "" if is_check else pattern, "frame": lines[-1] if lines else ""}


def title_of(test: str, symptom: SymptomKeys, source_files: Sequence[str]) -> str:
    """Return a title that says which test fails, how, and which file had to change."""
    how = f"fails with {symptom['raises']}" if "raises" in symptom else "hangs" if "hangs" in symptom else "crashes"
    changed = f"; the fix is in {PurePosixPath(source_files[0]).name}" if len(source_files) == 1 else ""
    return f"{function_of(test).rpartition('::')[2]} {how}{changed}"


def _is_file_of(test: str, path: str) -> bool:
    return f"/{path}".endswith(f"/{test.partition('::')[0]}")


def _top_module(path: str) -> str:
    """Return the top-level module of an installed file, or of a copy of it that tests in the package run with."""
    return re.split(r"/site-packages/|/work/(?:src/)?", path)[-1].partition("/")[0].removesuffix(".py")
