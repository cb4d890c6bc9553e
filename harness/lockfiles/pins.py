"""What every kind of lock file comes down to."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct
from packaging.markers import Marker


class Locked(Struct, frozen=True):
    """One package: a release from the index, or whatever is at `url`, whose version may be unknown."""

    name: str
    version: str
    url: str = ""

    def __str__(self) -> str:
        return f"{self.name} @ {self.url}" if self.url else f"{self.name}=={self.version}"

    @property
    def label(self) -> str:
        return self.url or self.version


Pins = frozenset[Locked]


def by_name(pins: Iterable[Locked]) -> dict[str, Locked]:
    return {pin.name: pin for pin in pins}


class Wanted(Struct, frozen=True):
    """Which part of a lock file is wanted. With no extras or groups named, all of them are."""

    markers: Mapping[str, str]
    extras: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()

    @property
    def everything(self) -> bool:
        return not (self.extras or self.groups)

    def accepts(self, marker: str | None, extras: Iterable[str] | None = None) -> bool:
        """Whether `marker` holds with one of `extras`, by default any that it names."""
        if not marker:
            return True
        if extras is None:
            extras = re.findall(r"""extra\s*==\s*["']([^"']+)""", marker)
        parsed = Marker(marker)
        return any(parsed.evaluate({**self.markers, "extra": e}) for e in [*extras] or [""])


class Contents(Struct, frozen=True):
    """What a lock file asks for on one target.

    `projects` are local folders: the user's own code, installed as it is now in every environment.
    """

    pins: Pins
    projects: tuple[Path, ...] = ()
    sources: Mapping[str, str] = {}  # the index of each package for which the lock names one
    index: str | None = None  # this and the next two are pip's options
    extra_indexes: tuple[str, ...] = ()
    find_links: tuple[str, ...] = ()
