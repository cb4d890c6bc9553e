"""Make a repro of a pytest test, with a symptom that is learnt from running it."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

import msgspec
from packaging.requirements import Requirement

from harness.authoring import header
from harness.authoring.test_requirements import requirements_of_tests
from harness.errors import InputError, nearest
from harness.files import digest
from harness.planning.plan import choose
from harness.runs.driver import Driver
from harness.runs.learning import Learnt, learn
from harness.runs.single import release_for, series_for
from harness.spec.cell import Cell, Series
from harness.spec.pytest_settings import SETTINGS_FILES
from harness.spec.repro import Repro, parse_repro
from harness.spec.values import is_path

log = logging.getLogger(__name__)
Keys = dict[str, header.Value]
_MATCHES_NOTHING: Keys = {"match": "(?!)"}
_MAX_INCLUDED = 20


class NoFailure(InputError):
    """The test's body did not fail, so there is no symptom to keep."""

    exit_status = 1

    def __init__(self, message: str, draft: "PointerDraft") -> None:
        super().__init__(message)
        self.draft = draft


class PointerDraft(msgspec.Struct, frozen=True):
    """A repro that points to one test of a folder, as far as it is known."""

    path: Path  # where its file would lie
    root: Path
    test: str
    subject: str
    dependencies: Sequence[str] = ()
    include: Sequence[str] = ()
    reported: str | None = None
    symptoms: Sequence[Keys] = (_MATCHES_NOTHING,)

    def text(self) -> str:
        folder = PurePath(os.path.relpath(self.root, self.path.parent.resolve())).as_posix()
        own: Keys = {"title": f"{self.test.partition('::')[2] or self.test} fails", "subject": self.subject}
        included: Keys = {"include": self.include} if self.include else {}
        tables: list[tuple[str, Keys]] = [
            ("[tool.repro]", own | ({"reported": self.reported} if self.reported else {})),
            ("[tool.repro.pytest]", {"folder": folder, "tests": [self.test], **included}),
            *(("[[tool.repro.symptom]]", each) for each in self.symptoms),
        ]
        lines = header.assignment("dependencies", self.dependencies)
        for heading, keys in tables:
            lines += ["", heading, *(line for key, value in keys.items() for line in header.assignment(key, value))]
        return header.block(lines)

    def repro(self) -> Repro:
        return parse_repro(self.text(), self.path)


def draft_pointer(name: str, subject: str, path: Path | None = None) -> PointerDraft:
    """Return the draft for PATH::TEST, with no symptom yet. Without `path`, its id is made from the test's name."""
    typed, _, inner = name.partition("::")
    file = Path(typed).parent.resolve() / Path(typed).name
    if not file.is_file() or file.suffix != ".py":
        raise InputError(f"{typed}: no such Python file{nearest(typed, map(str, Path(typed).parent.glob('*.py')))}")
    root = _root_of(file)
    test = "::".join(filter(None, (file.relative_to(root).as_posix(), inner)))
    words = re.sub(r"\W+", "-", inner or file.stem, flags=re.ASCII).strip("-")[:60]
    draft = PointerDraft(path or root / f"{words}-{digest(test, subject)[:6]}.py", root, test, subject)
    repro = draft.repro()
    needed = requirements_of_tests(root, repro.listed, [test.partition("::")[0]], subject)
    known = {Requirement(each).name for each in repro.dependencies if not is_path(each)}
    return msgspec.structs.replace(draft, dependencies=[each for each in needed if Requirement(each).name not in known])


def pointer_text(
    driver: Driver,
    name: str,
    subject: str,
    path: Path,
    release: str | None = None,
    with_: Sequence[str] = (),
    python: str | None = None,
    platform: str | None = None,
) -> str:
    """Return the file that keeps PATH::TEST as a repro at `path`. Raises NoFailure."""
    draft = draft_pointer(name, subject, path)
    chosen = {Requirement(each).name: each for each in (*draft.dependencies, *with_)}
    draft = msgspec.structs.replace(draft, dependencies=list(chosen.values()))
    repro = draft.repro()
    releases = [release_for(driver.resources, repro, release)] if release else newest_first(driver, subject)
    return with_symptom(driver, draft, [series_for(driver.project.matrix, repro, python, platform)], releases).text()


def newest_first(driver: Driver, subject: str) -> list[str]:
    return choose(subject, ["all"], driver.resources.index)[::-1]


def with_symptom(
    driver: Driver, draft: PointerDraft, series: Sequence[Series], releases: Sequence[str]
) -> PointerDraft:
    """Return the draft with the symptom of the first of these releases on which the test's body fails.

    That release becomes `reported`, if it is on the index. Raises NoFailure.
    """
    reasons = []
    for cell in (each.at(release) for release in dict.fromkeys(releases) for each in series):
        draft, learnt = tried(driver, draft, cell)
        if learnt.symptoms:
            symptoms: list[Keys] = [dict(each) for each in learnt.symptoms]
            return msgspec.structs.replace(
                draft, symptoms=symptoms, reported=cell.release if cell.is_published else None
            )
        reasons.append(f"on {draft.subject} {cell.release}, {learnt.why_not}{learnt.advice and '; '}{learnt.advice}")
        log.info("no symptom %s", reasons[-1])
    others = f"; nor does its body fail on the {len(reasons) - 1} others tried" if len(reasons) > 1 else ""
    raise NoFailure(f"{draft.test} shows no symptom: {reasons[0] if reasons else 'there is no release'}{others}", draft)


def tried(driver: Driver, draft: PointerDraft, cell: Cell) -> tuple[PointerDraft, Learnt]:
    """Run the test in a cell. Returns the draft with any files of the project that it turned out to need."""
    learnt = learn(driver, draft.repro(), cell)
    while learnt.left_behind and len(draft.include) < _MAX_INCLUDED:
        draft = msgspec.structs.replace(draft, include=[*draft.include, *learnt.left_behind])
        learnt = learn(driver, draft.repro(), cell)
    return draft, learnt


def _root_of(file: Path) -> Path:
    """Return the folder of the project that holds a test file."""

    def around() -> Iterator[Path]:
        for folder in file.parents:
            yield folder
            if (folder / ".git").exists():
                return

    for marks in (("pyproject.toml", "setup.py", ".git"), SETTINGS_FILES):
        if found := next((folder for folder in around() if any((folder / each).exists() for each in marks)), None):
            return found
    return Path.cwd() if file.is_relative_to(Path.cwd()) else file.parent
