"""What tells one failure of a user's command from another.

The command can be anything, so this reads its output. A signature leaves out what differs between
runs of one failure (addresses, paths, numbers) and keeps what differs between failures.
"""

import re
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from harness.failures.scrub import steady

_FRAME = re.compile(r'\s+File "(?P<path>.+)", line (?P<line>\d+)')
_EXCEPTION = re.compile(r"(?P<kind>[A-Za-z_][\w.<>]*)(?::\s?(?P<message>.*))?")
_PYTEST_HEADING = re.compile(r"_+ (?P<test>(?!_ )\S.*?) _+")
_PYTEST_SUMMARY = re.compile(r"(?:FAILED|ERROR) (?P<test>\S+\.py\S*?(?:\[.*\])?)(?: - (?P<error>.*))?")
_UNITTEST_HEADING = re.compile(r"(?:FAIL|ERROR): (?P<test>\w+ \(.+\))")
_TRACEBACK = "Traceback (most recent call last):"
_LONGEST_LINE = 1000


class Signature(Struct, frozen=True):
    """`place` is a test, or a line of the user's own code, which no upgrade moves."""

    kind: str
    message: str | None
    place: str = ""

    def resembles(self, other: "Signature") -> bool:
        return (self.kind, self.place) == (other.kind, other.place)

    def matches(self, other: "Signature") -> bool:
        """A signature without a message, one whose message is not steady, matches any."""
        if not self.resembles(other):
            return False
        return self.message is None or steady(self.message) == steady(other.message or "")

    def __str__(self) -> str:
        text = f"{self.kind}: {self.message}" if self.message else self.kind
        return f"{text} ({self.place})" if self.place else text


def signatures(ending: str, output: str, project: Path) -> list[Signature]:
    """The failures that a failed run shows, the main one first. `ending` is like "exit 1"."""
    lines = [line[:_LONGEST_LINE].rstrip() for line in output.splitlines() if line.strip()]
    if not ending.startswith("exit"):
        return [Signature(ending, "")]
    found = _pytest(lines) or _tracebacks(lines, project)
    return found or [Signature(ending, (lines or [""])[-1].strip())]


def _error(text: str, place: str) -> Signature:
    if found := _EXCEPTION.fullmatch(text):
        # A class keeps its name when a library moves it to another module.
        return Signature(found["kind"].rpartition(".")[2], found["message"] or "", place)
    return Signature("AssertionError" if text.startswith("assert") else "failed", text, place)


def _pytest(lines: list[str]) -> list[Signature]:
    """Each failed test with the last error in its section; the summary's lines are cut short."""
    errors: dict[str, str] = {}
    test = ""
    for marked, block in groupby(lines, lambda line: line.split()[0] == "E" == line[0]):
        if marked:
            texts = [line[1:].strip() for line in block]
            # A SyntaxError quotes its file first.
            errors[test] = texts[-1] if texts[0].startswith('File "') else texts[0]
        else:
            headings = filter(None, map(_PYTEST_HEADING.fullmatch, block))
            test = [test, *(heading["test"] for heading in headings)][-1]
    if not errors:
        summaries = filter(None, map(_PYTEST_SUMMARY.fullmatch, lines))
        errors = {found["test"]: found["error"] or "" for found in summaries}
    return [_error(error, test) for test, error in errors.items()]


def _tracebacks(lines: list[str], project: Path) -> list[Signature]:
    """Each of unittest's failures, or else the last traceback that Python did not ignore."""
    by_test: dict[str, Signature] = {}
    test, place, reading = "", "", False
    for previous, line in zip(["", *lines], lines, strict=False):
        if heading := _UNITTEST_HEADING.fullmatch(line):
            test = heading["test"]
        elif line.endswith(_TRACEBACK):
            reading, place = not previous.startswith("Exception ignored"), ""
        elif reading and (frame := _FRAME.match(line)):
            path = project / frame["path"]
            library = "site-packages" in path.parts or path.name.startswith("<")
            if path.is_relative_to(project) and not library:
                place = f"{path.relative_to(project).as_posix()}:{frame['line']}"
        elif reading and not line.startswith(" "):
            by_test[test], reading = _error(line, test or place), False
    return list(by_test.values())
