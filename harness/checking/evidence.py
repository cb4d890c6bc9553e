"""Decides from stored results and the header whether one repro's bug affects an installation."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import cache

from msgspec import Struct
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.version import Version

from harness.checking.installation import Installation
from harness.checking.measurements import SYSTEMS, Measurements, shows_bug
from harness.ledger.result import Outcome, Result
from harness.spec.header import Affected
from harness.spec.repro import Repro
from harness.spec.values import in_range, is_path

ONLY_SHOWN_WITH = "it was only shown with "
_TEST_RUNNER = ("pytest", "pluggy")  # they run a pointer's tests, and are no condition of its bug


class Basis(StrEnum):
    MEASURED = "measured"
    INFERRED = "inferred"
    UNKNOWN = "unknown"


class Standing(Struct, frozen=True):
    """Whether a bug affects an installation, and on what grounds."""

    affected: bool | None
    basis: Basis
    release: str | None  # the subject's
    why: str


_Answer = tuple[bool | None, Basis, str]


class BugEvidence:
    """The results and the header of one repro. `labels` gives those of a platform by its name."""

    def __init__(self, repro: Repro, results: Iterable[Result], labels: Callable[[str], frozenset[str]]) -> None:
        self.repro = repro
        self.measurements = Measurements(repro, results, labels)
        self._entries = repro.header.affected or ()
        asked = [Requirement(each) for each in repro.dependencies if not is_path(each)]
        # The versions of other packages that the script insists on, without `affected` saying that the bug needs them.
        exempt = {repro.subject, *self.measurements.companions, *(_TEST_RUNNER if repro.header.pytest else ())}
        self.constraints = [each for each in asked if each.specifier and not each.marker and each.name not in exempt]

    def standing(self, installation: Installation, *, constrained: bool = True) -> Standing:
        """Return whether the bug affects the installation; without `constrained`, as if it met the constraints."""
        subject, versions = self.repro.subject, installation.versions
        if subject not in versions:
            return Standing(False, Basis.INFERRED, None, f"{subject} is not installed")
        affected, basis, why = self._answer(installation)
        if affected is False:
            for other, doubt in self._alternatives(installation):
                if self._answer(other)[0]:
                    return Standing(None, Basis.UNKNOWN, versions[subject], doubt)
        unmet = [each for each in self.constraints if violates(versions.get(each.name, ""), each)]
        if affected and constrained and unmet:
            affected, basis, why = _unknown(ONLY_SHOWN_WITH + ", ".join(map(constraint_words, unmet)))
        return Standing(affected, basis, versions[subject], why)

    def _answer(self, installation: Installation) -> _Answer:
        if missing := set(self.repro.header.needs) - installation.labels:
            return False, Basis.INFERRED, f"it needs {', '.join(sorted(missing))}"
        release = installation.release_of(self.repro.subject)
        if release is None:
            return _unknown("it is a folder, a commit or another build, which may be unlike any release")
        for name in self.measurements.companions:
            if name in installation.versions and not installation.release_of(name):
                needing = [each for each in self._entries if name in {Requirement(text).name for text in each.with_}]
                if any(in_range(str(release), each.releases) for each in needing):
                    return _unknown(f"it depends on {name}, which is a folder, a commit or another build")
                others = {other: version for other, version in installation.versions.items() if other != name}
                installation = replace(installation, versions=others)
        results = self.measurements.at(release, installation)
        if not results:
            return self._infer(installation, release)
        if len({shows_bug(each) for each in results}) > 1:
            return _unknown("its runs disagree: " + "; ".join(map(self._run_words, _one_of_each_outcome(results))))
        (result,) = _one_of_each_outcome(results)
        basis = Basis.MEASURED if self.measurements.is_same_setting(result, installation) else Basis.INFERRED
        return shows_bug(result), basis, self._run_words(result)

    def _infer(self, installation: Installation, release: Version) -> _Answer:
        """Answer for a release that was not run. The header is believed unless the nearest results contradict it."""
        setting = installation.python, installation.labels, installation.versions

        def declared(at: object) -> bool | None:
            return self.repro.expects(str(at), *setting)

        neighbours = self.measurements.around(release, installation)
        seen = " and ".join(f"{_outcome_word(each)} on {each.cell.release}" for each in neighbours)
        stated = declared(release)
        if stated is False and release.is_prerelease and any(declared(each) is not False for each in _sides(release)):
            return _unknown("a pre-release may come before or after the change in its release")
        if stated is not None and all(declared(each.cell.release) in (None, shows_bug(each)) for each in neighbours):
            fitting = [each for each in self._entries if each.fits(str(release), *setting)]
            described = " or ".join(map(entry_words, fitting or self._entries)) or "none"
            said = f"the repro says it affects {described}" if self._entries or not stated else "it was reported there"
            return stated, Basis.INFERRED, f"{said}; {seen}" if seen else said
        if not seen:
            return _unknown("no stored result bears on it")
        # Clean results on both sides prove nothing: most bugs come and go between two clean releases.
        inside = len(neighbours) == 2 and all(map(shows_bug, neighbours))
        why = f"this release was not run; {seen}"
        return (True, Basis.INFERRED, why) if inside else _unknown(why)

    def _run_words(self, result: Result) -> str:
        names, versions = self.measurements.companions, self.measurements.companion_versions(result)
        companions = [f"{name} {version}" for name, version in zip(names, versions, strict=True) if version]
        where = result.cell.series.platform + (" under Wine" if result.via == "wine" else "")
        outcome = f"{_outcome_word(result)} on {result.cell.release}"
        return ", ".join([outcome, *companions, f"Python {result.python}", where])

    def _alternatives(self, installation: Installation) -> Iterator[tuple[Installation, str]]:
        """Yield what else the lock may stand for, each with the words for that doubt."""
        named = {*self.repro.header.needs, *(entry.platform for entry in self._entries if entry.platform)}
        if not installation.platform_is_stated and (hidden := named - SYSTEMS - installation.labels):
            doubt = f"it needs {', '.join(sorted(hidden))}, of which a lock says nothing; give --platform"
            yield replace(installation, labels=installation.labels | hidden), doubt
        if not any(entry.python for entry in self._entries):
            return
        for python in installation.other_pythons:
            doubt = f"it would be on Python {python}, and the lock names no Python; give --python"
            yield replace(installation, python=python), doubt
        if installation.python.count(".") == 1:
            doubt = f"it depends on the patch release of Python {installation.python}; give --python"
            for patch in patch_releases(self._entries, installation.python):
                yield replace(installation, python=patch), doubt


def patch_releases(entries: Iterable[Affected], minor: str) -> list[str]:
    """Return the patch releases of one Python that the entries name, each with the one after it."""
    named = [clause.strip(" <>=!~") for entry in entries for clause in entry.python.split(",")]
    patches = [int(patch) for each in named if (patch := each.removeprefix(f"{minor}.")).isdigit() and patch != each]
    return [f"{minor}.{patch + step}" for patch in patches for step in (0, 1)]


def violates(version: str, constraint: Requirement) -> bool:
    """Return whether a package's version, which is empty where there is none, lies outside the constraint."""
    return bool(version) and not constraint.specifier.contains(version, prereleases=True)


def constraint_words(constraint: Requirement) -> str:
    return f"{constraint.name}{constraint.specifier}"


@cache
def entry_words(entry: Affected) -> str:
    """Put an entry of `affected` into words."""
    return " ".join(
        [
            entry.releases or "every release",
            *(f"with {each}" for each in entry.with_),
            *([f"on Python {entry.python}"] if entry.python else []),
            *([f"on {entry.platform}"] if entry.platform else []),
        ]
    )


def _unknown(why: str) -> _Answer:
    return None, Basis.UNKNOWN, why


def _sides(prerelease: Version) -> Iterator[str]:
    """Yield the final release of a pre-release, and a version just before all of that release's pre-releases."""
    yield prerelease.base_version
    numbers = list(prerelease.release)
    while numbers and not numbers[-1]:
        numbers.pop()
    if numbers:
        yield f"{prerelease.epoch}!" + ".".join(map(str, [*numbers[:-1], numbers[-1] - 1, 10**9]))


def _one_of_each_outcome(results: list[Result]) -> list[Result]:
    latest = {shows_bug(each): each for each in sorted(results, key=lambda each: each.at)}
    return list(latest.values())


def _outcome_word(result: Result) -> str:
    return "reproduced at times" if result.outcome is Outcome.FLAKY else result.outcome
