"""Whether one repro's bug affects a set of packages, from stored results and the header. Pure."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from functools import cache

from msgspec import Struct
from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import release_order
from harness.spec.header import Affected
from harness.spec.repro import Repro
from harness.spec.values import is_path

_SYSTEMS = frozenset({"linux", "windows", "macos"})


class Basis(StrEnum):
    MEASURED = "measured"
    INFERRED = "inferred"
    UNKNOWN = "unknown"


class Place(Struct, frozen=True):
    """An installation, and what it may be instead where a lock does not say."""

    versions: Mapping[str, str]
    python: str
    labels: frozenset[str]
    certain: bool = True  # false where only the operating system is known of the platform
    other_pythons: tuple[str, ...] = ()


class Standing(Struct, frozen=True):
    affected: bool | None
    basis: Basis
    release: str | None  # the subject's
    why: str


class Knowledge:
    """What is known of one bug. `labels` gives those of a platform by its name."""

    def __init__(self, repro: Repro, results: Iterable[Result], labels: Callable[[str], frozenset[str]]) -> None:
        self._repro, self._labels = repro, cache(labels)
        self._entries = repro.header.affected or ()
        self._named = sorted({Requirement(each).name for entry in self._entries for each in entry.with_})
        self._results = [each for each in results if _shows(each) is not None and each.cell.is_published]
        self._conditions = cache(self._conditions_at)

    def standing(self, place: Place) -> Standing:
        subject = self._repro.subject
        if subject not in place.versions:
            return Standing(False, Basis.INFERRED, None, f"{subject} is not installed")
        release = place.versions[subject]
        affected, basis, why = self._weigh(place, release)
        if affected and (unmet := self._unmet(place)):
            affected, basis, why = None, Basis.UNKNOWN, f"it was only shown with {unmet}"
        if not affected:
            for other, doubt in self._alternatives(place):
                if self.standing(other).affected:
                    return Standing(None, Basis.UNKNOWN, release, doubt)
        return Standing(affected, basis, release, why)

    def _weigh(self, place: Place, release: str) -> tuple[bool | None, Basis, str]:
        if missing := set(self._repro.header.needs) - place.labels:
            return False, Basis.INFERRED, f"it needs {', '.join(sorted(missing))}"
        try:
            version = Version(Version(release).public)
        except InvalidVersion:
            return None, Basis.UNKNOWN, "the lock does not say which release it is"
        own = self._conditions(place.python, place.labels, self._companions(place.versions))
        by_release: dict[Version, list[Result]] = {}
        for result in self._results:
            if self._conditions_of(result) == own:
                by_release.setdefault(release_order(result.cell.release)[0], []).append(result)
        if version in by_release:
            result = self._closest(by_release[version], place)
            exact = self._likeness(result, place)[0]
            return _shows(result), Basis.MEASURED if exact else Basis.INFERRED, self._seen(result)
        sides = (
            max((v for v in by_release if v < version), default=None),
            min((v for v in by_release if v > version), default=None),
        )
        return self._infer(place, str(version), [self._closest(by_release[v], place) for v in sides if v])

    def _infer(self, place: Place, release: str, neighbours: list[Result]) -> tuple[bool | None, Basis, str]:
        """The header is believed unless the nearest results contradict it."""

        def expects(at: str) -> bool | None:
            return self._repro.expects(at, place.python, place.labels, place.versions)

        seen = " and ".join(f"{_word(each)} on {each.cell.release}" for each in neighbours)
        stated = expects(release)
        if stated is not None and all(expects(each.cell.release) in (None, _shows(each)) for each in neighbours):
            fitting = [e for e in self._entries if e.fits(release, place.python, place.labels, place.versions)]
            described = " or ".join(map(_described, fitting or self._entries)) or "none"
            said = f"the repro says it affects {described}" if self._entries or not stated else "it was reported there"
            return stated, Basis.INFERRED, f"{said}; {seen}" if seen else said
        if len(neighbours) == 2 and _shows(neighbours[0]) is _shows(neighbours[1]):
            return _shows(neighbours[0]), Basis.INFERRED, seen
        return None, Basis.UNKNOWN, f"this release was not run; {seen}" if seen else "no stored result bears on it"

    def _companions(self, versions: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(versions.get(name, "") for name in self._named)

    def _companions_of(self, result: Result) -> tuple[str, ...]:
        lock = f" {result.lock} "  # `Result.versions` would split every pin of every result
        return tuple(lock.partition(f" {name}==")[2].partition(" ")[0].partition("#")[0] for name in self._named)

    def _conditions_of(self, result: Result) -> tuple[bool, ...]:
        companions = self._companions_of(result) if self._named else ()
        return self._conditions(result.python, self._labels(result.cell.series.platform), companions)

    def _conditions_at(self, python: str, labels: frozenset[str], companions: tuple[str, ...]) -> tuple[bool, ...]:
        """Which of the header's entries apply, the release aside. Results say nothing of where these differ."""
        lock = {name: version for name, version in zip(self._named, companions, strict=True) if version}
        general = (Affected("", entry.platform, entry.python, entry.with_) for entry in self._entries)
        return tuple(entry.fits("0", python, labels, lock) for entry in general)

    def _likeness(self, result: Result, place: Place) -> tuple[bool, bool, bool]:
        """Whether it was run on the same system with all that the header names; then the same system; then Python."""
        system = bool(self._labels(result.cell.series.platform) & place.labels & _SYSTEMS)
        python = result.python.split(".")[:2] == place.python.split(".")[:2]
        named = self._companions_of(result) == self._companions(place.versions)
        return system and named and (python or not any(entry.python for entry in self._entries)), system, python

    def _closest(self, results: list[Result], place: Place) -> Result:
        """Of results that are equally close, one with the bug."""

        def shared(result: Result) -> int:
            return len(result.versions.items() & place.versions.items())

        return max(results, key=lambda each: (self._likeness(each, place), shared(each), _shows(each)))

    def _seen(self, result: Result) -> str:
        companions = [f"{n} {v}" for n, v in zip(self._named, self._companions_of(result), strict=True) if v]
        where = result.cell.series.platform + (" under Wine" if result.via == "wine" else "")
        return ", ".join([f"{_word(result)} on {result.cell.release}", *companions, f"Python {result.python}", where])

    def _unmet(self, place: Place) -> str:
        """The versions of other packages that the script insists on, where the place has others."""
        asked = [Requirement(each) for each in self._repro.dependencies if not is_path(each)]
        return ", ".join(
            f"{each.name}{each.specifier}"
            for each in asked
            if each.name not in (self._repro.subject, *self._named) and place.versions.get(each.name)
            if not each.marker and not each.specifier.contains(place.versions[each.name], prereleases=True)
        )

    def _alternatives(self, place: Place) -> Iterator[tuple[Place, str]]:
        named = {*self._repro.header.needs, *(entry.platform for entry in self._entries if entry.platform)}
        if not place.certain and (hidden := named - _SYSTEMS - place.labels):
            doubt = f"it needs {', '.join(sorted(hidden))}, of which a lock says nothing; give --platform"
            yield Place(place.versions, place.python, place.labels | hidden), doubt
        for python in place.other_pythons if any(entry.python for entry in self._entries) else ():
            doubt = f"it would be on Python {python}, and the lock names no Python; give --python"
            yield Place(place.versions, python, place.labels), doubt


def _shows(result: Result) -> bool | None:
    if result.outcome is Outcome.FLAKY:
        return True if result.value is None and Outcome.REPRODUCED in (result.counts or ()) else None
    return result.outcome is Outcome.REPRODUCED if result.outcome.decided else None


def _word(result: Result) -> str:
    return "reproduced at times" if result.outcome is Outcome.FLAKY else result.outcome


def _described(entry: Affected) -> str:
    return " ".join(
        [
            entry.releases or "every release",
            *(f"with {each}" for each in entry.with_),
            *([f"on Python {entry.python}"] if entry.python else []),
            *([f"on {entry.platform}"] if entry.platform else []),
        ]
    )
