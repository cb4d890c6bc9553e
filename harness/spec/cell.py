"""A cell, which is one place in the matrix, and the series that it belongs to."""

import shlex

import msgspec


class Series(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """All that the cells of one timeline share, which is everything but the release."""

    repro: str
    platform: str
    python: str | None = None  # as requested; None is the Python of each release's time
    with_: tuple[str, ...] = msgspec.field(default=(), name="with")
    as_of: str = "release"
    installed: tuple[str, ...] = ()  # packages taken from the active environment

    def at(self, release: str) -> "Cell":
        return Cell(self, release)


class Cell(msgspec.Struct, frozen=True, gc=False):
    """A series at one release."""

    series: Series
    release: str  # as on the index, or VERSION@CONTENT for a wheel or a commit that is on no index

    @property
    def is_published(self) -> bool:
        return "@" not in self.release

    def command(self, repro: str | None = None) -> str:
        """Return the command that runs this cell again. `repro` is what `Project.name_of` gives."""
        series = self.series
        named = shlex.split(repro) if repro and "::" in repro else [repro or series.repro]
        words = ["repro", "run", *named, "--release", self.release, "--platform", series.platform]
        words += ["--python", series.python] if series.python else []
        words += [word for each in series.with_ for word in ("--with", each)]
        words += ["--as-of", series.as_of] if series.as_of != "release" else []
        words += [word for each in series.installed for word in ("--installed", each)]
        return shlex.join(words)
