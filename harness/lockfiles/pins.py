"""The types into which every kind of lock file is read."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from packaging.markers import Marker

from harness.errors import redact

_EXTRA_CLAUSE = re.compile(r"""\bextra\s*(==|!=)\s*["']([^"']*)["']""")
_ALWAYS, _NEVER = "os_name != ''", "os_name == ''"
VARIABLE = re.compile(r"\$\{([A-Z0-9_]+)\}")


def expand_variables(text: str) -> str:
    """Replace each `${NAME}` with the variable's value. As in pip, one that is unset or empty stays as written."""
    return VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[0], text)


class Locked(Struct, frozen=True):
    """One package: a release from the index, or whatever is at `url`, whose version may be unknown."""

    name: str
    version: str
    url: str = ""  # with `${NAME}` as written, since the value is usually a secret

    def __str__(self) -> str:
        return f"{self.name} @ {self.label}" if self.url else f"{self.name}=={self.version}"

    @property
    def label(self) -> str:
        """The version or the address, fit to be shown."""
        return redact(self.url) or self.version

    @property
    def address(self) -> str:
        """The URL to fetch, which may hold secrets."""
        return expand_variables(self.url)


Pins = frozenset[Locked]


def by_name(pins: Iterable[Locked]) -> dict[str, Locked]:
    return {pin.name: pin for pin in pins}


class Wanted(Struct, frozen=True):
    """Says which part of a lock file is wanted. With no extras or groups named, all of them are."""

    markers: Mapping[str, str]
    extras: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()

    @property
    def everything(self) -> bool:
        return not (self.extras or self.groups)

    def accepts(self, marker: str | None, extras: Collection[str] | None = None) -> bool:
        """Say whether `marker` holds when all of `extras` are installed. With None, every extra is."""
        if not marker:
            return True

        def decided(clause: re.Match[str]) -> str:
            installed = extras is None or re.sub(r"[-_.]+", "-", clause[2]).lower() in extras or clause[2] in extras
            return _ALWAYS if installed == (clause[1] == "==") else _NEVER

        return _parsed_marker(_EXTRA_CLAUSE.sub(decided, marker)).evaluate({**self.markers, "extra": ""})


_parsed_marker = lru_cache(maxsize=1024)(Marker)


class Contents(Struct, frozen=True):
    """Holds what a lock file asks for on one Python and platform.

    `projects` are local folders: the user's own code, installed as it is now.
    """

    pins: Pins
    projects: tuple[Path, ...] = ()
    sources: Mapping[str, str] = {}  # the index of each package for which the lock names one
    index: str | None = None  # this and the next four are pip's options
    extra_indexes: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
    no_index: bool = False
    trusted_hosts: tuple[str, ...] = ()
    folders: Mapping[str, Path] = {}  # those of `projects` whose package is known, by its name
    hashes: Mapping[str, frozenset[str]] = {}  # "algorithm:hex" of the allowed files, for the pins that have any
    conda: frozenset[str] = frozenset()  # the pins that are conda's builds, which no Python index has
    left_out: tuple[str, ...] = ()  # a sentence for each part of the lock that was not read

    @property
    def unnamed_folders(self) -> tuple[Path, ...]:
        """The projects that could be any package, because only building them would tell."""
        named = set(self.folders.values())
        return tuple(folder for folder in self.projects if folder not in named)
