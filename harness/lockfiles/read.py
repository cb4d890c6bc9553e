"""Opens a lock file of any kind. The kind is told from the text, since copies get other names."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.environments.era import pythons_for
from harness.environments.metadata import lenient_range
from harness.errors import InputError
from harness.files import read_text
from harness.lockfiles.active import active_python
from harness.lockfiles.conda import conda_python, is_conda, read_conda
from harness.lockfiles.markers import markers
from harness.lockfiles.pins import Contents, Wanted
from harness.lockfiles.poetry import read_poetry
from harness.lockfiles.poetry_ranges import poetry_ranges, python_constraint
from harness.lockfiles.pylock import read_pylock
from harness.lockfiles.requirements import read_requirements
from harness.lockfiles.source import Source
from harness.lockfiles.toml import parse_toml
from harness.lockfiles.uv import read_uv

log = logging.getLogger(__name__)

_KINDS = "pinned requirements, uv.lock, poetry.lock, pylock.toml, pixi.lock or conda's list"
_TOML = re.compile(r"^[ \t]*+(\[\[?[\w.-]++\]\]?[ \t]*+$|(lock-)?version[ \t]*+=[^=])", re.MULTILINE)
_COMPILED_FOR = re.compile(r"^#.*(?:with [Pp]ython |--python(?:-version)?[= ])(3\.\d+)", re.MULTILINE)


class LockFile:
    """A user's lock file, given as a path or as REV:path."""

    def __init__(self, argument: str) -> None:
        self.source = Source.parse(argument)
        self._text = self.source.read()
        self._is_conda = is_conda(self._text)
        is_toml = not self._is_conda and _TOML.search(self._text)
        self._document = parse_toml(self._text, self.source) if is_toml else None
        self._warned: set[str] = set()
        if self._text.lstrip().startswith("{"):
            raise InputError(f"{self.source}:1: JSON locks are not read; give {_KINDS}")

    @property
    def folder(self) -> Path:
        return self.source.folder

    @property
    def compiled_for(self) -> str | None:
        """The Python that pip-compile's or uv's header names, or that a conda environment holds."""
        if self._is_conda:
            return conda_python(self._text)
        found = _COMPILED_FOR.search(self._text)
        return found[1] if found else None

    @property
    def stated_python(self) -> str | None:
        """The Python in the lock's header, or else in a `.python-version` beside it or in the working folder."""
        paths = [folder / ".python-version" for folder in (self.folder, Path.cwd())]
        pinned = [re.search(r"(?m)^[^#\d\n]*+(3\.\d+)", read_text(path)) for path in paths if path.is_file()]
        return self.compiled_for or next((each[1] for each in pinned if each and self.admits(each[1])), None)

    def admits(self, python: str) -> bool:
        """Say whether the lock is for this Python, or for any patch release of a minor version."""
        exact = [python] if python.count(".") > 1 else [f"{python}.{patch}" for patch in (99, *range(30))]
        return any(pythons.contains(each) for pythons in self._python_ranges() for each in exact)

    def on(
        self, python: str, os: str, extras: Iterable[str] = (), groups: Iterable[str] = (), arch: str | None = None
    ) -> Contents:
        """Return what the lock asks for on this Python, operating system and processor."""
        named = (frozenset(map(canonicalize_name, names)) for names in (extras, groups))
        return self.contents(Wanted(markers(python, os, arch), *named))

    def contents(self, target: Wanted) -> Contents:
        try:
            contents = self._read(target)
            for pin in contents.pins:
                Version(pin.version or "0")
        except KeyError as error:
            raise InputError(f"{self.source}: an entry lacks {error}; write the lock again") from None
        except RecursionError:
            raise InputError(f"{self.source}: its values or includes are nested too deeply") from None
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{self.source}: {str(error).splitlines()[0][:300]}") from None
        if not contents.pins and not contents.projects:
            raise InputError("; ".join([f"{self.source}: no package is pinned in it", *contents.left_out]))
        for name, count in Counter(pin.name for pin in contents.pins).items():
            if count > 1:
                raise InputError(
                    f"{self.source}: {name} is locked at {count} versions for this Python and"
                    " platform; choose between them with --extra or --group"
                )
        for sentence in sorted(set(contents.left_out) - self._warned):
            self._warned.add(sentence)
            log.warning("%s: %s", self.source, sentence)
        return contents

    def _python_ranges(self) -> Sequence[SpecifierSet]:
        """Return the ranges of Pythons that the lock is for. One that says nothing is for all."""
        document = self._document or {}
        metadata = document.get("metadata")
        if isinstance(metadata, dict) and "python-versions" in metadata:
            try:
                return poetry_ranges(python_constraint(str(metadata["python-versions"])))
            except ValueError as error:
                raise InputError(f"{self.source}: python-versions: {error}") from None
        return [lenient_range(str(document.get("requires-python", "")))]

    def _read(self, target: Wanted) -> Contents:
        document = self._document
        if document is None:
            return (read_conda if self._is_conda else read_requirements)(self.source, self._text, target)
        if "lock-version" in document:
            return read_pylock(document, self.source, target)
        if "content-hash" in document.get("metadata", {}):
            return read_poetry(document, self.source, target)
        if isinstance(document.get("version"), int):
            return read_uv(document, self.source, target)
        raise InputError(f"{self.source}:1: this is not a lock file; give {_KINDS}")


def likely_pythons(locks: Sequence[LockFile]) -> list[str]:
    """Return the Python that the locks state; else those that they admit, that of the active environment first."""
    if stated := next(filter(None, (lock.stated_python for lock in reversed(locks))), None):
        return [stated]
    minors = dict.fromkeys([".".join(active_python().split(".")[:2]), *pythons_for(None)])
    if admitted := [minor for minor in minors if all(lock.admits(minor) for lock in locks)]:
        return admitted
    raise InputError(f"{locks[-1].source}: no Python fits what the locks require; choose one with --python")
