"""Draft a repro from a plain script, by running it like any trial and describing what it did."""

import filecmp
import os
import shutil
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from harness.authoring import header
from harness.authoring.draft import Draft, Given
from harness.authoring.packages import imported_modules, requirements_for
from harness.authoring.sandbox_causes import sandbox_cause
from harness.authoring.script_data import ScriptData, string_constants
from harness.authoring.script_imports import follow_imports
from harness.authoring.symptoms import Keys, failure_of, symptom_for
from harness.authoring.syntax import parse
from harness.authoring.trying.attempt import Attempt, Attempts
from harness.authoring.trying.missing import missing_in
from harness.authoring.trying.repairs import with_program
from harness.errors import InputError
from harness.failures.scrub import pattern_for
from harness.failures.tracebacks import find_failures
from harness.files import read_text
from harness.platforms.base import Observation
from harness.spec import values
from harness.spec.repro import MAX_BYTES

_MOST_RUNS = 10


class NothingShown(InputError):
    """The script ran, and did nothing that could be a symptom."""

    exit_status = 1


def read_script(path: Path, given: Given, folder: Path) -> tuple[Draft, dict[str, Path]]:
    """Return what is known before the script runs, for a repro in `folder`, and the modules to copy there.

    A block of its own is trusted. Without one, its imports tell the dependencies.
    """
    source = read_text(path, MAX_BYTES)
    if isinstance(error := parse(source), SyntaxError):
        raise InputError(f"{path}:{error.lineno or 1}: this is not Python: {error.msg}; a report goes with --from")
    toml, code = header.split_block(source)
    try:
        own = tomllib.loads(toml)
        declared = [values.requirement(str(each)) for each in own.get("dependencies", ())]
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: its script block cannot be read: {error}") from None
    if "repro" in own.get("tool", ()):
        raise InputError(f"{path}: this is a repro already; `repro run {path}` runs it")

    imports = follow_imports(code, path.parent, given.subject)
    guessed = {} if "dependencies" in own else requirements_for(imports.foreign, imports.provided)
    named = [each for each in (*declared, *given.with_) if not values.is_path(each)]
    wanted = guessed | {Requirement(each).name: each for each in named}
    if imports.project:
        wanted.pop(imports.project_name or "", None)
    if not given.subject and len(wanted) != 1:
        raise InputError(
            f"{path}: say with --subject which package has the bug ({', '.join(wanted) or 'none is used'})"
        )
    subject = given.subject or next(iter(wanted))
    # A pin on the subject says where the bug was seen. It must not hold the releases that are run.
    requirement = Requirement(wanted.pop(subject, subject))
    pinned = [clause.version for clause in requirement.specifier if clause.operator == "==" and "*" not in str(clause)]
    requirement.specifier = SpecifierSet()
    local = [*(path.parent / each for each in declared if values.is_path(each)), *filter(None, [imports.project])]
    draft = Draft(
        code=code,
        dependencies=[str(requirement), *wanted.values(), *dict.fromkeys(_path_from(folder, each) for each in local)],
        subject=subject,
        reported=given.release or next(iter(pinned), None),
        symptom={},
        requires_python=",".join(filter(None, (own.get("requires-python"), imports.requires_python))),
        files=list(imports.own),
        conda=given.conda,
        settings=given.settings,
    )
    return draft, imports.own


def draft_from_script(
    script: Path, given: Given, args: Sequence[str], data: Sequence[Path], attempts: Attempts
) -> Draft:
    """Return the draft with its symptom, and leave the files that it lists beside it. No result is stored."""
    folder, inputs = attempts.path.parent, ScriptData(attempts.driver.project, script)
    draft, modules = read_script(script, given, folder)
    draft = replace(draft, args=[inputs.argument(each) for each in args])
    inputs.mounted.update(Path(os.path.abspath(each)) for each in data)
    sources = [draft.code, *(read_text(each) for each in modules.values() if each.is_file())]
    inputs.add_named(text for source in sources for text in string_constants(source))
    with ExitStack() as undo:
        _make_folder(folder, undo)
        for _ in range(_MOST_RUNS):
            copies = modules | inputs.copied
            _copy_into(folder, copies, undo)
            attempt = attempts.run(replace(draft, files=list(copies), data=inputs.entries(folder)))
            missing = missing_in(attempt)
            if missing and missing.kind == "program" and (better := with_program(draft, missing.name)):
                draft = better
            elif not (attempt.seen and attempt.seen.exit != 0 and inputs.add_missed(attempt.seen)):
                break
        described = _with_symptom(attempt, inputs, attempts)
        undo.pop_all()
    return described


def symptom_of(seen: Observation, imported: Collection[str]) -> Keys:
    """Return the symptom that describes what a script did. It is empty for a clean run."""
    if seen.raised:
        return symptom_for(failure_of(seen.raised[0]), imported)
    if seen.stopped:
        return {"hangs": True}
    if seen.signal:
        return {"signal": seen.signal}
    if logged := [each for each in find_failures([seen.output]) if each.frames]:
        return symptom_for(replace(logged[0], logged=True), imported)
    if not seen.exit:
        return {}
    last_words = pattern_for(seen.output.rstrip().rpartition("\n")[2])
    return {"exit": seen.exit, **({"output": last_words} if last_words else {})}


def _with_symptom(attempt: Attempt, inputs: ScriptData, attempts: Attempts) -> Draft:
    draft, seen = attempt.draft, attempt.seen
    if not seen:
        assert attempt.obstacle
        raise attempt.obstacle
    where = f"{draft.subject} {draft.reported}"
    if seen.stopped not in (None, "timeout"):
        raise NothingShown(f"on {where} the script {attempt.ending}, which is no symptom; assert on what it uses")
    if not (symptom := symptom_of(seen, imported_modules(draft.code))):
        raise NothingShown(f"the script ran clean on {where}; make it assert what is right, or try another --release")
    if cause := sandbox_cause(attempt, seen, inputs):
        raise NothingShown(
            f"the script failed with {attempt.ending}\nThat may not be the bug, so nothing was written: {cause}"
        )
    platform = attempts.cell_of(draft)[1].series.platform
    return replace(draft, symptom=symptom, python=attempt.python, platform=platform, doubts=list(_doubts(seen)))


def _doubts(seen: Observation) -> Iterator[str]:
    if seen.raised and seen.raised[0].name in ("ModuleNotFoundError", "SyntaxError"):
        yield "check the symptom: it may come from a missing dependency (--with) or the wrong Python (--python)"
    if seen.raised and seen.raised[0].name == "FileNotFoundError":
        yield "check the symptom: the file is not on this machine either, but the script may expect it to be"
    if seen.stopped:
        yield "check that it hangs, and is not only slower than the timeout"
    if seen.exit == 0:
        yield "check the symptom: the script printed this traceback, but went on and exited 0"


def _path_from(folder: Path, path: Path) -> str:
    """Return a dependency's path as a repro in this folder gives it."""
    relative = Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    return relative if relative.startswith(".") else f"./{relative}"


def _copy_into(folder: Path, files: Mapping[str, Path], undo: ExitStack) -> None:
    """Copy the script's own files to where the repro goes, but never over another repro's."""
    for name, origin in files.items():
        for source in sorted(origin.rglob("*")) if origin.is_dir() else [origin]:
            copy = folder / name / source.relative_to(origin)
            if not source.is_file() or "__pycache__" in source.parts:
                continue
            if not copy.exists():
                _make_folder(copy.parent, undo)
                undo.callback(copy.unlink, missing_ok=True)
                shutil.copy(source, copy)
            elif not filecmp.cmp(source, copy, shallow=False):
                raise InputError(f"{copy}: the script uses {source}, but a different file has its name here")


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for each in reversed((folder, *folder.parents)):
        if not each.exists():
            each.mkdir()
            undo.callback(each.rmdir)
