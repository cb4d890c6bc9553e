"""A repro in the making: what is known of it so far, and its text."""

import re
import textwrap
from collections.abc import Collection, Sequence

import msgspec

from harness.authoring import header
from harness.authoring.packages import library_module
from harness.failures.scrub import escape, pattern_for
from harness.failures.tracebacks import Failure

# Without code a draft must not exit 0, which would read as clean.
_NO_CODE = 'raise NotImplementedError("TODO: write the script")\n'


class Draft(msgspec.Struct, frozen=True, kw_only=True):
    code: str
    dependencies: Sequence[str]
    subject: str | None
    reported: str | None
    symptom: dict[str, header.Value]
    title: str | None = None
    source: str | None = None
    requires_python: str | None = None
    python: str | None = None
    """The Python that the bug was seen on. Like `platform`, it is no limit on the repro."""
    platform: str | None = None
    files: Sequence[str] = ()
    settings: dict[str, header.Value] = {}
    """Further keys of [tool.repro]."""
    doubts: Sequence[str] = ()

    @property
    def todo(self) -> list[str]:
        """What is left to the author."""
        missing = [
            (self.code, "write the script: no code was found"),
            (self.subject, "set subject: no library was found"),
            (self.symptom, "describe the symptom: no failure was found, so assert what is right"),
            (self.reported, "set reported: no release of the subject was found"),
            (self.title, "give it a title"),
        ]
        return [task for known, task in missing if not known] + list(self.doubts)

    def text(self) -> str:
        """The repro's file: a header, and the code as it came."""
        lines = []
        if self.requires_python:
            lines += header.assignment("requires-python", self.requires_python)
        lines += [*header.assignment("dependencies", self.dependencies), "", "[tool.repro]"]
        for key in ("title", "source", "subject", "reported", "files"):
            if value := getattr(self, key):
                lines += header.assignment(key, value)
        for key, value in self.settings.items():
            lines += header.assignment(key, value)
        if setting := ", ".join(filter(None, [self.python and f"Python {self.python}", self.platform])):
            lines.append(f"# Seen on {setting}.")
        for task in self.todo:
            lines += _comment(f"TODO: {task}.")
        lines.append("")
        if self.symptom:
            lines.append("[[tool.repro.symptom]]")
            for key, value in self.symptom.items():
                lines += header.assignment(key, value)
        else:
            lines += ["# [[tool.repro.symptom]]", '# raises = "AssertionError"', '# match = "..."']
        shebang = re.match(r"(?:#!.*\n)?", self.code)
        split = shebang.end() if shebang else 0
        return self.code[:split] + header.block(lines) + (self.code[split:] or _NO_CODE)


def symptom_for(failure: Failure, imported: Collection[str]) -> dict[str, header.Value]:
    """The symptom that this failure would match again."""
    name = failure.type.rpartition(".")[2]
    match = pattern_for((failure.quoted or failure).message)
    if failure.logged:
        innermost = (failure.quoted or failure).type.rpartition(".")[2]
        return {"output": escape(innermost) + (f": .*{match}" if match else "")}
    symptom: dict[str, header.Value] = {"raises": name}
    if match:
        symptom["match"] = match
    frames = [frame for frame in failure.frames if library_module(frame, imported)]
    # The frames that a message quotes are not the exception's own.
    if frames and not failure.quoted:
        file = re.split(r"[\\/]", frames[-1].path)[-1]
        named = file == "__init__.py" and frames[-1].function.isidentifier()
        symptom["frame"] = frames[-1].function if named else file
    return symptom


def _comment(text: str) -> list[str]:
    printable = "".join(char if char.isprintable() else " " for char in text)
    return textwrap.wrap(printable, header.WIDTH - 2, initial_indent="# ", subsequent_indent="#   ")
