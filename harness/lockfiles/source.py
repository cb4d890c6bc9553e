"""Where a lock file's text comes from: the disk, or git when it is given as REV:path."""

import os
import subprocess
from pathlib import Path

from msgspec import Struct

from harness.errors import InputError
from harness.files import decode, read_text


class Source(Struct, frozen=True):
    """A file in the working tree, or the same path as it was at `revision`."""

    path: Path
    revision: str | None = None

    @classmethod
    def parse(cls, argument: str) -> "Source":
        revision, colon, path = argument.partition(":")
        if not colon or Path(argument).drive or os.path.exists(argument):
            return cls(Path(argument))
        here = cls(Path(path), revision)
        if here._from_git().returncode == 0:
            return here
        # git itself reads REV:path from the top of the repository.
        top = _git("rev-parse", "--show-cdup").stdout.decode().strip()
        from_top = cls(Path(os.path.normpath(Path(top, path))), revision)
        return from_top if from_top._from_git().returncode == 0 else here

    def __str__(self) -> str:
        return str(self.path) if self.revision is None else f"{self.revision}:{self.path.as_posix()}"

    def beside(self, name: str) -> "Source":
        return Source(Path(os.path.normpath(self.path.parent / name)), self.revision)

    def read(self) -> str:
        if self.revision is None:
            return read_text(self.path)
        shown = self._from_git()
        if shown.returncode:
            reason = shown.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise InputError(f"{self}: no such file, and git cannot show it as REV:path: {reason}")
        return decode(shown.stdout, str(self))

    def _from_git(self) -> subprocess.CompletedProcess[bytes]:
        name = f"{self.revision}:./{self.path.as_posix()}"
        return _git("cat-file", "blob", "--end-of-options", name)


def _git(*arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", *arguments], capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError("reading a lock as REV:path needs git, which is not on PATH") from None
