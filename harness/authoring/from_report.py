"""Draft a repro from a bug report. Nothing in the report is run, and nothing is fetched."""

import re
from collections.abc import Iterator, Sequence

from packaging.utils import canonicalize_name

from harness.authoring import header, stated
from harness.authoring.draft import Draft, symptom_for
from harness.authoring.packages import (
    imported_modules,
    library_module,
    own_modules,
    requirements_for,
    spellings,
)
from harness.authoring.paste import Paste, parse, read_paste
from harness.failures.tracebacks import Failure, Frame, find_failures

_MOST_SUSPECTS = 50


def draft_from_report(text: str, name: str, subject: str | None = None, release: str | None = None) -> Draft:
    """`subject` and `release` override what the report says; `name` is for messages."""
    paste = read_paste(text, name)
    code = next((piece for piece in paste.code if imported_modules(piece)), None)
    _, code = header.split_block(code or next(iter(paste.code), ""))
    failures = find_failures(paste.passages)
    frames = _frames_of(failures[0]) if failures else []

    imported = imported_modules(code)
    own = own_modules(frames, imported)
    imported = [module for module in imported if module.partition(".")[0] not in own]
    passed = list(filter(None, (library_module(frame, imported) for frame in frames)))
    source = stated.stated_source(paste.text)
    suspects = _suspects(paste, source, imported, passed)
    chosen = canonicalize_name(subject) if subject else next(iter(suspects), None)
    versions = stated.stated_versions(paste.text, chosen) if chosen else []

    required = requirements_for([*imported, *passed])
    wanted = dict.fromkeys(filter(None, [chosen, *requirements_for(imported)]))
    doubts = list(_code_doubts(paste, code, own))
    if guessed := [package for package in wanted if package != chosen or not subject]:
        doubts.append(f"check that these, guessed from module names, are the packages meant: {', '.join(guessed)}")
    if not subject and (others := [other for other in requirements_for(passed) if other != chosen]):
        doubts.append(f"check the subject: the traceback also passes through {', '.join(others)}")
    if not release and versions[1:]:
        doubts.append(f"check reported: the report also names {', '.join(versions[1:6])}")
    if kinds := {failure.type for failure in failures} - {first.type for first in failures[:1]}:
        doubts.append(f"check the symptom: the report also shows {', '.join(sorted(kinds)[:5])}")

    return Draft(
        code=code,
        dependencies=[required.get(package, package) for package in wanted],
        subject=chosen,
        reported=release or next(iter(versions), None),
        symptom=symptom_for(failures[0], imported) if failures else {},
        title=paste.title and re.sub(r"^(?:\[[^\]]*\]:? *)+", "", paste.title),
        source=source,
        python=stated.stated_python(paste.text),
        platform=stated.stated_platform(paste.text, "\n".join(frame.path for frame in frames)),
        doubts=doubts,
    )


def _frames_of(failure: Failure) -> list[Frame]:
    return [*failure.frames, *(failure.quoted.frames if failure.quoted else ())]


def _suspects(paste: Paste, source: str | None, imported: Sequence[str], passed: Sequence[str]) -> list[str]:
    """The packages that the bug may be in, likeliest first.

    That is the one where the report was filed, or else the first that the script's call entered:
    the innermost is usually only where the wrong value was noticed.
    """
    in_code, in_traceback = requirements_for(imported), requirements_for(passed)
    project = canonicalize_name(source.split("/")[-3]) if source else None

    def doubt(package: str) -> tuple[bool, ...]:
        has_version = bool(stated.stated_versions(paste.text, package))
        in_title = any(name in (paste.title or "").lower() for name in spellings(package))
        return (
            project not in spellings(package),
            package not in in_traceback,
            package not in in_code,
            package not in in_traceback and not in_title,
            package not in in_traceback and not has_version,
            # A debugger or a test runner may be outermost, but nobody states its version.
            package not in in_code and not has_version,
        )

    return sorted(list(in_traceback | in_code)[:_MOST_SUSPECTS], key=doubt)


def _code_doubts(paste: Paste, code: str, own: set[str]) -> Iterator[str]:
    if isinstance(error := parse(code), SyntaxError):
        yield f"mend the script: {error.msg} at {(error.text or '').strip()[:60]!r}"
    if own:
        yield f"supply the reporter's own modules: {', '.join(sorted(own))}"
    if paste.code[1:]:
        yield f"check the script: it is one of {len(paste.code)} pieces of code in the report"
