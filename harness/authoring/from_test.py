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
from harness.errors import InputError, Unavailable, Uninstallable, nearest
from harness.failures.scrub import pattern_for
from harness.files import digest
from harness.planning.plan import choose
from harness.platforms.base import Observation, PytestCase
from harness.runs.driver import Driver
from harness.runs.examine import Examination
from harness.runs.single import release_for, series_for
from harness.spec.cell import Cell, Series
from harness.spec.pytest_settings import SETTINGS_FILES
from harness.spec.repro import Repro, parse_repro
from harness.spec.values import is_path
from harness.trials.pytest_cases import describe_case, failed_in_body, named_cases

log = logging.getLogger(__name__)
Keys = dict[str, header.Value]
_MATCHES_NOTHING: Keys = {"match": "(?!)"}
_MAX_SYMPTOMS = 20


class NoFailure(InputError):
    """The test's body did not fail, so there is no symptom to keep."""

    exit_status = 1


class PointerDraft(msgspec.Struct, frozen=True):
    """A repro that points to one test of a folder, as far as it is known."""

    path: Path  # where its file would lie
    root: Path
    test: str
    subject: str
    dependencies: Sequence[str] = ()
    reported: str | None = None
    symptoms: Sequence[Keys] = (_MATCHES_NOTHING,)

    def text(self) -> str:
        folder = PurePath(os.path.relpath(self.root, self.path.parent.resolve())).as_posix()
        own: Keys = {"title": f"{self.test.partition('::')[2] or self.test} fails", "subject": self.subject}
        tables: list[tuple[str, Keys]] = [
            ("[tool.repro]", own | ({"reported": self.reported} if self.reported else {})),
            ("[tool.repro.pytest]", {"folder": folder, "tests": [self.test]}),
            *(("[[tool.repro.symptom]]", each) for each in self.symptoms),
        ]
        lines = header.assignment("dependencies", self.dependencies)
        for heading, keys in tables:
            lines += ["", heading, *(line for key, value in keys.items() for line in header.assignment(key, value))]
        return header.block(lines)

    def repro(self) -> Repro:
        return parse_repro(self.text(), self.path)


class Learnt(msgspec.Struct, frozen=True):
    """What one cell showed of a test."""

    symptoms: list[dict[str, str | bool]] = []
    passed: bool = False
    why_not: str = ""  # there is no symptom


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
    repro, reasons = draft.repro(), []
    for cell in (each.at(release) for release in dict.fromkeys(releases) for each in series):
        learnt = learn(driver, repro, cell)
        if learnt.symptoms:
            symptoms: list[Keys] = [dict(each) for each in learnt.symptoms]
            return msgspec.structs.replace(
                draft, symptoms=symptoms, reported=cell.release if cell.is_published else None
            )
        reasons.append(f"on {draft.subject} {cell.release}, {learnt.why_not}")
        log.info("no symptom %s", reasons[-1])
    others = f"; nor does its body fail on the {len(reasons) - 1} others tried" if len(reasons) > 1 else ""
    raise NoFailure(f"{draft.test} shows no symptom: {reasons[0] if reasons else 'there is no release'}{others}")


def learn(driver: Driver, repro: Repro, cell: Cell) -> Learnt:
    """Run a pointer's tests in one cell, and describe their failures. The answer is kept in the cache."""
    resources = driver.resources
    try:
        setup = driver.setups.of(repro, cell, retry=driver.options.fresh)
    except (Uninstallable, Unavailable) as error:
        return Learnt(why_not=f"it cannot be run: {str(error).splitlines()[0]}")

    def run() -> Learnt:
        finding = Examination(repro, setup, resources.environments, resources.runner).run(1)
        return _learnt(repro, finding.seen)

    name = f"locks/learnt-{setup.content_key(repro)}.json"
    if not driver.options.fresh and (kept := resources.cache.load(name, Learnt)):
        return kept
    learnt = run()
    if any(re.search(r"\d", str(each.get("match", ""))) for each in learnt.symptoms):
        again = run().symptoms  # a number that differs between two runs is no part of the symptom
        steady = [each if each in again else _with_any_numbers(each) for each in learnt.symptoms]
        learnt = Learnt(_distinct(steady))
    resources.cache.save(name, learnt)
    return learnt


def symptom_of_case(case: PytestCase, seen: Observation) -> dict[str, str | bool]:
    """Return the keys of a symptom that this failure of a test would match again; none if it cannot be a symptom."""
    if not failed_in_body(case):
        return {}
    if not case.raised:
        return {"hangs": True} if seen.stopped == "timeout" else {"signal": seen.signal} if seen.signal else {}
    raised = case.raised[0]
    # A class that is made at run time may have any name, such as `TaskError(ValueError)`.
    name = next(bare for each in raised.classes if (bare := each.rpartition(".")[2]).isidentifier())
    keys = {"raises": name, "match": pattern_for(raised.message), "statement": case.statement}
    return {key: value for key, value in keys.items() if value}


def _learnt(repro: Repro, seen: Observation) -> Learnt:
    assert repro.header.pytest
    cases = named_cases(seen, repro.header.pytest.tests)
    failures = (symptom_of_case(case, seen) for case in cases.values() if not _lacks_a_package(case, repro.subject))
    if symptoms := _distinct([each for each in failures if each]):
        return Learnt(symptoms)
    for test, case in cases.items():
        if case.outcome != "passed":
            advice = "; --with adds a package" if _lacks_a_package(case, repro.subject) else ""
            return Learnt(why_not=describe_case(test, case, seen) + advice)
    return Learnt(passed=True, why_not="it passes")


def _lacks_a_package(case: PytestCase, subject: str) -> bool:
    """Return whether the project's own code imported something, other than the subject, that the cell lacks."""
    raised = case.raised[0] if case.raised else None
    missing = raised and re.match(r"No module named '(\w+)'", raised.message)
    frames = [path for path, _, _ in raised.frames if "importlib" not in path] if raised else []
    return bool(missing and missing[1] != subject.replace("-", "_") and frames and "site-packages" not in frames[-1])


def _with_any_numbers(symptom: dict[str, str | bool]) -> dict[str, str | bool]:
    """Return the symptom with its message cut short before the first number."""
    start = re.split(r"-?\d|0x\[", str(symptom.get("match", "")))[0].rstrip("\\ ")
    return {key: value for key, value in (symptom | {"match": start}).items() if value}


def _distinct(symptoms: Sequence[dict[str, str | bool]]) -> list[dict[str, str | bool]]:
    return list({str(each): each for each in symptoms}.values())[:_MAX_SYMPTOMS]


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
