"""The request that the resolver takes, and the lock that it returns."""

from datetime import datetime

import msgspec

from harness.environments.target import Interpreter
from harness.files import digest


class Distribution(msgspec.Struct, frozen=True, omit_defaults=True):
    """A wheel or an sdist. The URL holds no credentials."""

    filename: str
    version: str
    url: str
    sha256: str = ""
    uploaded: datetime | None = None
    requires_python: str = ""
    yanked: bool = False
    has_metadata: bool = False
    size: int | None = None
    content: str = ""  # for an archive that we made: a digest of what went into it
    metadata_sha256: str = ""  # of the PEP 658 metadata file, where the index lists it

    @property
    def is_wheel(self) -> bool:
        return self.filename.endswith(".whl")

    @property
    def id(self) -> str:
        return self.content or self.sha256[:20] or digest(self.url)


class Pin(msgspec.Struct, frozen=True):
    """One package of a lock, with the file that installs it."""

    name: str
    file: Distribution
    local: bool = False  # not from an index, so only its content identifies it

    @property
    def version(self) -> str:
        return self.file.version

    def __str__(self) -> str:
        return f"{self.name}=={self.version}" + (f"#{self.file.id}" if self.local else "")


class Lock(msgspec.Struct, frozen=True):
    """The exact packages of an environment."""

    pins: tuple[Pin, ...]  # by name
    relaxed: tuple[str, ...] = ()  # each departure from "as declared, as of that date", in words

    @property
    def versions(self) -> dict[str, str]:
        return {pin.name: pin.version for pin in self.pins}

    def __str__(self) -> str:
        return " ".join(map(str, self.pins))


class Request(msgspec.Struct, frozen=True):
    """The requirements to resolve, for one Python as of one date."""

    requirements: tuple[str, ...]
    python: Interpreter
    cutoff: datetime | None = None  # None is today, which is never cached
    constraints: tuple[str, ...] = ()
    unheld: tuple[str, ...] = ()  # packages to which the holds of matrix.yaml do not apply
    local: tuple[Pin, ...] = ()  # wheels that stand in for all of a package's releases
    no_deps: bool = False  # the requirements are exact pins, to be taken as they are
