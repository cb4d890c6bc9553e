"""What tells one failure of a user's command from another: its class, its message and the user's own line."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from msgspec import Struct

from harness.failures.scrub import one_line, steady
from harness.failures.tracebacks import find_failures
from harness.platforms.base import Raised

_UNITTEST_SUMMARY = re.compile(r"^FAILED \((?:failures|errors)=\d", re.MULTILINE)
_LIBRARY = re.compile(r"/(?:site|dist)-packages/(.+)")
_ABSOLUTE = re.compile(r"/|<|[A-Za-z]:/")
_KEPT_FRAMES = 30

Frames = Iterable[tuple[str, int, str]]


class Signature(Struct, frozen=True):
    """One failure. `place` is the innermost line of the user's own code, which no upgrade moves."""

    kind: str
    message: str = ""
    place: str = ""
    classes: tuple[str, ...] = ()  # of an exception: its own, then any known bases
    frames: tuple[tuple[str, int, str], ...] = ()  # those of libraries below `place`, by paths within site-packages

    def key(self, *, with_message: bool = True) -> str:
        """Return a text that is equal for all runs of this failure."""
        return f"{self.kind} {self.place} {steady(one_line(self.message)) if with_message else ''}"

    @property
    def headline(self) -> str:
        return f"{self.kind}: {one_line(self.message)}" if self.message.strip() else self.kind

    def __str__(self) -> str:
        return f"{self.headline} ({self.place})" if self.place else self.headline


class OwnCode(Struct, frozen=True):
    """Where the user's code is: their folder as a run saw it, and the source of each module installed from it."""

    folder: str
    installed: dict[str, str] = {}  # by path within site-packages

    def source(self, path: str) -> str | None:
        """Return a frame's file within the user's folder, or None if it is not theirs."""
        path = path.replace("\\", "/")
        if library := _LIBRARY.search(path):
            return self.installed.get(library[1])
        path = path.removeprefix(self.folder.replace("\\", "/") + "/")
        return None if _ABSOLUTE.match(path) or path.startswith("../") else self.installed.get(path, path)


def of_exception(raised: Raised, own: OwnCode) -> Signature:
    """Return the signature of an exception that was taken from inside the process."""
    message = raised.message.partition("\n +  ")[0]  # pytest goes on to explain each term of an assertion
    return _signature(raised.classes, message, raised.frames, own)


def of_output(ending: str, output: str, own: OwnCode) -> list[Signature]:
    """Return the failures that a failed command printed, the main one first. `ending` is like "exit 1"."""
    if not ending.startswith("exit"):
        return [Signature(ending)]
    failures = [each for each in find_failures([output]) if each.frames]
    found = [
        _signature((each.type,), each.message, ((frame.path, frame.line, frame.function) for frame in each.frames), own)
        for each in (reversed(failures) if _UNITTEST_SUMMARY.search(output) else failures[:1])
    ]
    return found or [Signature(ending, output.rstrip().rpartition("\n")[2].strip()[:1000])]


def _signature(classes: tuple[str, ...], message: str, frames: Frames, own: OwnCode) -> Signature:
    place, below = "", list[tuple[str, int, str]]()
    for path, line, function in frames:
        if source := own.source(path):
            place, below = f"{PurePosixPath(source)}:{line}" if line else source, []
        elif library := _LIBRARY.search(path.replace("\\", "/")):
            below.append((library[1], line, function))
    # A class keeps its name when a library moves it to another module.
    return Signature(classes[0].rpartition(".")[2], message[:1000], place, classes, tuple(below[-_KEPT_FRAMES:]))
