"""Draft a repro from a plain script, by running it once like any trial and describing what it did."""

import tomllib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import msgspec
from packaging.requirements import Requirement

from harness.authoring import header
from harness.authoring.draft import Draft, symptom_for
from harness.authoring.packages import imported_modules, requirements_for
from harness.authoring.paste import parse
from harness.errors import InputError
from harness.failures.describe import describe
from harness.failures.scrub import pattern_for
from harness.failures.tracebacks import Failure, Frame, find_failures
from harness.files import read_text
from harness.platforms.base import Observation, Raised
from harness.runs.driver import Driver
from harness.runs.examine import Examination
from harness.runs.single import release_for, series_for
from harness.spec import values
from harness.spec.repro import MAX_BYTES, parse_repro


class NothingShown(InputError):
    """The script ran, and did nothing that could be a symptom."""

    exit_status = 1


def read_script(path: Path, subject: str | None, with_: Sequence[str] = ()) -> Draft:
    """What is known before it runs. A block of its own is trusted; without one, imports tell the dependencies."""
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

    files, imported = _follow_imports(code, path.parent)
    guessed = {} if "dependencies" in own else requirements_for(imported)
    wanted = guessed | {each if values.is_path(each) else Requirement(each).name: each for each in (*declared, *with_)}
    if not subject and len(wanted) != 1:
        raise InputError(
            f"{path}: say with --subject which package has the bug ({', '.join(wanted) or 'none is used'})"
        )
    subject = subject or next(iter(wanted))
    # A pin on the subject says where the bug was seen. It must not hold the releases that are run.
    requirement = Requirement(wanted.pop(subject, subject))
    pinned = [clause.version for clause in requirement.specifier if clause.operator == "==" and "*" not in str(clause)]
    requirement.specifier = type(requirement.specifier)()
    return Draft(
        code=code,
        dependencies=[str(requirement), *wanted.values()],
        subject=subject,
        reported=next(iter(pinned), None),
        symptom={},
        requires_python=own.get("requires-python"),
        files=files,
    )


def observed(driver: Driver, draft: Draft, place: Path, python: str | None, platform: str | None) -> Draft:
    """The draft with its symptom. `place` is where the script would lie, beside its files. Nothing is stored."""
    repro = parse_repro(msgspec.structs.replace(draft, symptom={"exit": 0}).text(), place)
    cell = series_for(driver.project.matrix, repro, python, platform).at(
        release_for(driver.resources, repro, draft.reported)
    )
    setup = driver.setups.of(repro, cell, retry=True)
    seen = Examination(repro, setup, driver.resources.environments, driver.resources.runner).run(1).seen
    where = f"{repro.subject} {cell.release}"
    if seen.stopped not in (None, "timeout"):
        raise NothingShown(f"on {where} the script {describe(seen)}, which is no symptom; assert on what it uses")
    if not (symptom := symptom_of(seen, imported_modules(draft.code))):
        raise NothingShown(f"the script ran clean on {where}; make it assert what is right, or try another --release")
    return msgspec.structs.replace(
        draft,
        reported=cell.release,
        symptom=symptom,
        python=setup.python.minor,
        platform=cell.series.platform,
        doubts=list(_doubts(seen)),
    )


def symptom_of(seen: Observation, imported: Collection[str]) -> dict[str, header.Value]:
    """Empty for a clean run."""
    if seen.raised:
        return symptom_for(_failure(seen.raised[0]), imported)
    if seen.stopped:
        return {"hangs": True}
    if seen.signal:
        return {"signal": seen.signal}
    if logged := [each for each in find_failures([seen.output]) if each.frames]:
        return symptom_for(msgspec.structs.replace(logged[0], logged=True), imported)
    if not seen.exit:
        return {}
    last_words = pattern_for(seen.output.rstrip().rpartition("\n")[2])
    return {"exit": seen.exit, **({"output": last_words} if last_words else {})}


def _failure(raised: Raised) -> Failure:
    # A class made at run time may have any name, such as `TaskError(ValueError)`.
    name = next(each for each in raised.classes if each.rpartition(".")[2].isidentifier())
    quoted = next((each for each in find_failures([raised.message]) if each.frames), None)
    frames = tuple(Frame(path, function) for path, _, function in raised.frames)
    return Failure(name, raised.message, frames, quoted=quoted and (quoted.quoted or quoted))


def _doubts(seen: Observation) -> Iterator[str]:
    if seen.raised and seen.raised[0].name in ("ModuleNotFoundError", "SyntaxError"):
        yield "check the symptom: it may come from a missing dependency (--with) or the wrong Python (--python)"
    if seen.stopped:
        yield "check that it hangs, and is not only slower than the timeout"
    if seen.exit == 0:
        yield "check the symptom: the script printed this traceback, but went on and exited 0"


def _follow_imports(code: str, folder: Path) -> tuple[list[str], list[str]]:
    """The modules beside the script that it uses, as file names, and all else that it or they import."""
    files: list[str] = []
    imported, foreign = imported_modules(code), []
    for module in imported:
        top = module.partition(".")[0]
        own = next((path for path in (folder / f"{top}.py", folder / top / "__init__.py") if path.is_file()), None)
        if not own:
            foreign.append(module)
        elif (name := own.relative_to(folder).parts[0]) not in files:
            files.append(name)
            for path in [own] if own.parent == folder else sorted(own.parent.rglob("*.py")):
                imported += imported_modules(read_text(path))
    return files, foreign
