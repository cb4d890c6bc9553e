"""Open a lock file of any kind. The kind is told from the text, since copies get other names."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.environments.era import pythons_for
from harness.environments.metadata import lenient_range
from harness.errors import InputError
from harness.files import read_text
from harness.lockfiles.active import active_python
from harness.lockfiles.markers import markers
from harness.lockfiles.pins import Contents, Wanted
from harness.lockfiles.poetry import read_poetry
from harness.lockfiles.pylock import read_pylock
from harness.lockfiles.requirements import read_requirements
from harness.lockfiles.source import Source
from harness.lockfiles.uv import read_uv

_KINDS = "pinned requirements, uv.lock, poetry.lock or pylock.toml"
_TOML = re.compile(r"^\s*(\[\[?[\w.-]+\]\]?\s*$|(lock-)?version\s*=[^=])", re.MULTILINE)
_COMPILED_FOR = re.compile(r"^#.*(?:with [Pp]ython |--python(?:-version)?[= ])(3\.\d+)", re.MULTILINE)


class LockFile:
    """A user's lock file, given as a path or as REV:path."""

    def __init__(self, argument: str) -> None:
        self.source = Source.parse(argument)
        self._text = self.source.read()
        self._document = self._parse_toml() if _TOML.search(self._text) else None
        if self._text.lstrip().startswith("{"):
            raise InputError(f"{self.source}:1: JSON locks are not read; give {_KINDS}")

    @property
    def folder(self) -> Path:
        return self.source.path.parent.absolute()

    @property
    def compiled_for(self) -> str | None:
        """The Python that pip-compile's or uv's header names."""
        found = _COMPILED_FOR.search(self._text)
        return found[1] if found else None

    @property
    def requires_python(self) -> str:
        """The Pythons that the lock is for, as a PEP 440 range; empty where it does not say."""
        document = self._document or {}
        poetry = document.get("metadata", {}).get("python-versions", "")
        lowest = re.match(r"\s*(?:[\^~]|>=|~=)\s*(3\.\d+)", str(poetry))
        upper = re.search(r"<=?\s*[\d.]+", str(poetry))
        from_poetry = ",".join(filter(None, [lowest and f">={lowest[1]}", upper and upper[0]]))
        return str(document.get("requires-python", from_poetry))

    @property
    def stated_python(self) -> str | None:
        """The Python in the lock's header, or else in a `.python-version` beside it or in the working folder."""
        paths = [folder / ".python-version" for folder in (self.folder, Path.cwd())]
        pinned = [re.search(r"(?m)^[^#\d]*(3\.\d+)", read_text(path)) for path in paths if path.is_file()]
        return self.compiled_for or next((each[1] for each in pinned if each and self.admits(each[1])), None)

    def admits(self, python: str) -> bool:
        pythons = lenient_range(self.requires_python)
        return any(pythons.contains(each) for each in (python, f"{python}.99"))

    def on(self, python: str, os: str, extras: Iterable[str] = (), groups: Iterable[str] = ()) -> Contents:
        named = (frozenset(map(canonicalize_name, names)) for names in (extras, groups))
        return self.contents(Wanted(markers(python, os), *named))

    def contents(self, target: Wanted) -> Contents:
        if self._document is None:
            contents = read_requirements(self.source, self._text, target)
        else:
            contents = self._read_toml(self._document, target)
        if not contents.pins and not contents.projects:
            raise InputError(f"{self.source}: no package is pinned in it")
        for name, count in Counter(pin.name for pin in contents.pins).items():
            if count > 1:
                raise InputError(
                    f"{self.source}: {name} is locked at {count} versions for this Python and"
                    " platform; choose between them with --extra or --group"
                )
        return contents

    def _parse_toml(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text)
        except tomllib.TOMLDecodeError as error:
            line = re.search(r"at line (\d+)", str(error))
            number = line[1] if line else self._text.count("\n") + 1
            raise InputError(f"{self.source}:{number}: not valid TOML: {error}") from None

    def _read_toml(self, document: dict[str, Any], target: Wanted) -> Contents:
        if "lock-version" in document:
            reader = read_pylock
        elif "content-hash" in document.get("metadata", {}):
            reader = read_poetry
        elif isinstance(document.get("version"), int):
            reader = read_uv
        else:
            raise InputError(f"{self.source}:1: this is not a lock file; give {_KINDS}")
        try:
            contents = reader(document, self.folder, target)
            for pin in contents.pins:
                Version(pin.version or "0")
        except KeyError as error:
            raise InputError(f"{self.source}: an entry lacks {error}; write the lock again") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{self.source}: {str(error).splitlines()[0]}") from None
        return contents


def likely_pythons(locks: Sequence[LockFile]) -> list[str]:
    """The one that the locks state; else those that they admit, that of the active environment first."""
    if stated := next(filter(None, (lock.stated_python for lock in reversed(locks))), None):
        return [stated]
    minors = dict.fromkeys([".".join(active_python().split(".")[:2]), *pythons_for(None)])
    if admitted := [minor for minor in minors if all(lock.admits(minor) for lock in locks)]:
        return admitted
    raise InputError(f"{locks[-1].source}: no Python fits what the locks require; choose one with --python")
