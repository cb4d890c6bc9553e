"""Says where a lock file's text comes from: the disk, or git when it is given as REV:path."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from harness.errors import InputError
from harness.files import decode, read_text
from harness.git import GitFailed, git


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
        with suppress(GitFailed):
            here._from_git()
            return here
        with suppress(GitFailed):  # git itself reads REV:path from the top of the repository
            top = git(Path(), "rev-parse", "--show-cdup").decode().strip()
            from_top = cls(Path(os.path.normpath(Path(top, path))), revision)
            from_top._from_git()
            return from_top
        return here

    def __str__(self) -> str:
        return str(self.path) if self.revision is None else f"{self.revision}:{self.path.as_posix()}"

    @property
    def folder(self) -> Path:
        return self.path.parent.absolute()

    def beside(self, name: str) -> "Source":
        return Source(Path(os.path.normpath(self.path.parent / name)), self.revision)

    def read(self) -> str:
        if self.revision is None:
            return read_text(self.path)
        try:
            return decode(self._from_git(), str(self))
        except GitFailed as error:
            raise InputError(f"{self}: no such file, and git cannot show it as REV:path ({error})") from None

    def _from_git(self) -> bytes:
        return git(Path(), "cat-file", "blob", "--end-of-options", f"{self.revision}:./{self.path.as_posix()}")
