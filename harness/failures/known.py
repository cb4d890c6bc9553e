"""Tells whether an exception from a log or a user's tests is the symptom of a known repro.

A symptom was written to judge the repro's own script, where little else can go wrong. In other code the same class and
message may have any cause, so the exception must also have come through the repro's subject.
"""

import builtins
import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

import regex
from packaging.requirements import Requirement

from harness.failures.tracebacks import Failure, Frame
from harness.spec.header import Affected, Symptom
from harness.spec.repro import BLOCK, Repro
from harness.spec.values import in_range, is_path

_SEARCH_SECONDS = 1
_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+(\w+)", re.MULTILINE)


def known_bugs(
    repros: Iterable[Repro], failure: Failure, package: str | None = None, release: str | None = None
) -> list[Repro]:
    """Return the repros whose symptom the failure shows.

    With a package, only those that are about it or need it are returned, and with its release only those whose header
    does not rule that release out.
    """
    return [
        repro
        for repro in repros
        if (package is None or _concerns(repro, package, release)) and symptom_shown(repro, failure) is not None
    ]


def symptom_shown(repro: Repro, failure: Failure) -> int | None:
    """Return the number of the repro's first symptom that the failure shows, or that an exception quoted in it does."""
    for number, symptom in enumerate(repro.header.symptom):
        if any(_shows(repro, symptom, each) for each in _with_quoted(failure)):
            return number
    return None


def lacks_only_frames(repro: Repro, failure: Failure) -> bool:
    """Return whether the failure has a symptom's class and message, but no traceback to confirm it by."""
    if failure.frames or failure.message.startswith("assert "):
        return False
    return any(_has_class(symptom, failure) and _matched_text(symptom, failure) for symptom in repro.header.symptom)


def found_text(pattern: str, text: str) -> str:
    """Return what a header's pattern finds in the text. A pattern that takes too long finds nothing."""
    try:
        found = regex.search(pattern, text, regex.MULTILINE, timeout=_SEARCH_SECONDS)
    except TimeoutError:
        return ""
    return found[0] if found else ""


def subject_modules(repro: Repro) -> frozenset[str]:
    """Return the names, in lower case, under which the repro's subject is imported."""
    return _subject_modules(repro.subject, repro.source, repro.dependencies)


@lru_cache(maxsize=1024)
def _subject_modules(subject: str, source: str, dependencies: tuple[str, ...]) -> frozenset[str]:
    own = subject.replace("-", "_")
    imported = {name.lower() for name in _IMPORT.findall(source)} - sys.stdlib_module_names
    others = {Requirement(each).name.replace("-", "_") for each in dependencies if not is_path(each)}
    return frozenset({own} if own in imported else {own, *(imported - others)})


def _concerns(repro: Repro, package: str, release: str | None) -> bool:
    entries = repro.header.affected
    if package == repro.subject:
        if release is None or entries is None:
            return True
        return any(in_range(release, entry.releases) for entry in (*entries, *repro.header.unknown))
    return any(_needs(entry, package, release) for entry in entries or ())


def _needs(entry: Affected, package: str, release: str | None) -> bool:
    return any(
        needed.name == package and (release is None or needed.specifier.contains(release, prereleases=True))
        for needed in map(Requirement, entry.with_)
    )


def _with_quoted(failure: Failure) -> Iterator[Failure]:
    yield failure
    if quoted := failure.quoted:
        yield Failure(quoted.type, quoted.message, (*failure.frames, *quoted.frames))


def _shows(repro: Repro, symptom: Symptom, failure: Failure) -> bool:
    if not _has_class(symptom, failure):
        return False
    text = _matched_text(symptom, failure)
    if symptom.warns:  # a warning has no traceback, and names the caller's line
        return bool(text)
    if any(_is_in_repro(repro, frame) for frame in failure.frames):  # the repro itself ran, so its own rule holds
        is_placed = not symptom.frame or any(_is_named(symptom.frame, frame) for frame in failure.frames)
        return is_placed and bool(text if symptom.match else symptom.frame or symptom.statement)
    in_subject = [frame for frame in failure.frames if _is_in_subject(repro, frame)]
    if not symptom.frame:
        if failure.type == "AssertionError" and not (in_subject and in_subject[-1] is failure.frames[-1]):
            return _is_worded_by_script(repro, failure, text)
        return bool(text) and bool(
            in_subject or _lacks_name(repro, failure) or not (failure.frames or repro.header.pytest)
        )
    named = [frame for frame in in_subject if _is_named(symptom.frame, frame)]
    if text:
        return bool(named)
    # A KeyError's message is only the key, which is the caller's data. Without a message, the place must be exact.
    raised_there = bool(named) and named[-1] is failure.frames[-1] and not symptom.frame.endswith(".py")
    return raised_there and (not symptom.match or symptom.raises == "KeyError")


def _lacks_name(repro: Repro, failure: Failure) -> bool:
    """Return whether the subject's module lacks a name. That is raised with no frame of the subject."""
    found = re.match(r"module '(\w+)[\w.]*' has no attribute|cannot import name '\w+' from '(\w+)", failure.message)
    return bool(found and (found[1] or found[2]).lower() in subject_modules(repro))


def _has_class(symptom: Symptom, failure: Failure) -> bool:
    """Return whether the failure is of the symptom's class. A log shows no base classes, but a name may end in one."""
    wanted = (symptom.raises or symptom.warns or "").rpartition(".")[2]
    built_in = getattr(builtins, failure.type, Exception)
    return failure.type.endswith(wanted) or any(base.__name__ == wanted for base in getattr(built_in, "__mro__", ()))


def _matched_text(symptom: Symptom, failure: Failure) -> str:
    if not symptom.match:
        return ""
    # An exception that relays another process's has that one's class in its message, and a log shows only the latter.
    relayed = "" if symptom.raises else f"{failure.type}: {failure.message}"
    return found_text(symptom.match, failure.message) or found_text(symptom.match, relayed)


def _path(frame: Frame) -> PurePosixPath:
    return PurePosixPath(re.sub(r"\\+", "/", frame.path).lower())


def _is_named(name: str, frame: Frame) -> bool:
    written, path = name.replace("\\", "/").lower(), str(_path(frame))
    return written in path or name in frame.function or (":" in name and f"{path}:{frame.line}".endswith(written))


def _is_in_subject(repro: Repro, frame: Frame) -> bool:
    """Return whether the frame is in the subject's code, installed or in a checkout.

    A user's home folder or project may be named after the package, so what leads to a `site-packages` does not count.
    """
    inside = re.split(r"(?:site|dist)-packages/", str(_path(frame).with_suffix("")))
    parts = inside[-1].split("/")
    if len(inside) == 1 and (parts[-1].startswith("test_") or "tests" in parts or frame.function == "<module>"):
        return False
    return not subject_modules(repro).isdisjoint(parts if len(inside) == 1 else parts[:1])


def _is_in_repro(repro: Repro, frame: Frame) -> bool:
    """Return whether the frame is in the repro's own script, or in one of the tests that it points to."""
    if not repro.header.pytest:
        return _path(frame).name == repro.path.name.lower()
    tests = (test.partition("[")[0].split("::") for test in repro.header.pytest.tests)
    return any(
        f"/{_path(frame)}".endswith(f"/{file.lower()}") and [frame.function] == names[-1:] for file, *names in tests
    )


def _is_worded_by_script(repro: Repro, failure: Failure, text: str) -> bool:
    """Return whether a failed assertion is in the words of the repro's script, as from a copy of that script."""
    script = " ".join(re.findall(r"\w+", BLOCK.sub("", repro.source)))
    pairs = pairwise(re.findall(r"[^\W\d]\w*", text))
    return not failure.message.startswith("assert ") and any(f" {first} {second} " in script for first, second in pairs)
