"""The decided results of one repro, arranged to find those that are closest to an installation."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import attrgetter

from packaging.requirements import Requirement
from packaging.version import Version

from harness.checking.installation import Installation, is_same_code
from harness.ledger.result import Outcome, Result
from harness.ledger.timeline import release_order
from harness.spec.header import Affected
from harness.spec.repro import Repro

SYSTEMS = frozenset({"linux", "windows", "macos"})

# Where a result was run or an installation is: its Python, its platform's labels, and its versions of the companions.
Setting = tuple[str, frozenset[str], tuple[str, ...]]


class Measurements:
    """Finds results by release. Only those count to which the same entries of `affected` apply."""

    def __init__(self, repro: Repro, results: Iterable[Result], labels: Callable[[str], frozenset[str]]) -> None:
        self._subject = repro.subject
        self._entries, self._labels = repro.header.affected or (), cache(labels)
        named = (each for entry in (*self._entries, *repro.header.unknown) for each in entry.with_)
        self.companions = sorted({Requirement(each).name for each in named})  # the packages that a `with` names
        alike = defaultdict(list)
        for each in results:
            companions = self.companion_versions(each) if self.companions else ()
            alike[each.python, each.cell.series.platform, companions, each.cell.release].append(each)
        self.results: list[Result] = []
        self.by_setting: dict[Setting, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
        for group in alike.values():
            # Of runs that ended alike the latest stands for all, which keeps a large ledger quick.
            is_uniform = len({(each.outcome, each.symptom) for each in group}) == 1 and group[0].outcome.decided
            for each in [max(group, key=attrgetter("at"))] if is_uniform else group:
                release, _, label = each.cell.release.partition("+")
                if shows_bug(each) is not None and each.cell.is_published and is_same_code(label):
                    self.results.append(each)
                    self.by_setting[self._setting_of(each)][release].append(each)
        self._closest = cache(self._closest_to)

    def at(self, release: Version, installation: Installation) -> list[Result]:
        """Return the closest results of a release. Where they disagree, those with the installation's packages."""
        results = self.closest(installation).get(release, [])
        deciding = self.deciding_packages(results)
        same = [
            result
            for result in (results if deciding else ())
            if all(result.versions.get(name, "") == installation.versions.get(name, "") for name in deciding)
        ]
        return same or results

    def around(self, release: Version, installation: Installation) -> list[Result]:
        """Return a result of the nearest decided release on each side; one with the bug, where runs disagree."""
        by_release, order = self._closest(self._setting(installation))
        at = bisect_left(order, release)
        return [max(by_release[each], key=lambda one: bool(shows_bug(one))) for each in order[max(at - 1, 0) : at + 1]]

    def closest(self, installation: Installation) -> Mapping[Version, list[Result]]:
        """Return for each decided release the results whose setting is most like the installation's."""
        return self._closest(self._setting(installation))[0]

    def deciding_packages(self, results: list[Result]) -> list[str]:
        """Return the other packages that can explain why results of one release disagree, or none if they agree."""
        if len(set(map(shows_bug, results))) < 2 or len({_minor(each.python) for each in results}) > 1:
            return []
        locks = [set(each.versions.items()) for each in results]
        return sorted({name for name, _ in set.union(*locks) - set.intersection(*locks)} - {self._subject})

    def rival_pythons(self) -> set[str]:
        """Return the minor versions of Python on which a release was run that was also run on another."""
        pythons = defaultdict(set)
        for result in self.results:
            pythons[release_order(result.cell.release.partition("+")[0])].add(_minor(result.python))
        return {python for each in pythons.values() if len(each) > 1 for python in each}

    def is_same_setting(self, result: Result, installation: Installation) -> bool:
        """Return whether a result was run on the installation's system, with all else that the header names."""
        return self._likeness(self._setting_of(result), self._setting(installation))[0]

    def companion_versions(self, result: Result) -> tuple[str, ...]:
        """Return the public version of each companion in a result's lock; an empty one where it is absent."""
        lock = f" {result.lock} "  # `Result.versions` would split every pin of every result
        return tuple(re.split("[ #+]", lock.partition(f" {name}==")[2], maxsplit=1)[0] for name in self.companions)

    def _setting_of(self, result: Result) -> Setting:
        return result.python, self._labels(result.cell.series.platform), self.companion_versions(result)

    def _setting(self, installation: Installation) -> Setting:
        versions = tuple(installation.versions.get(name, "").partition("+")[0] for name in self.companions)
        return installation.python, installation.labels, versions

    def _closest_to(self, wanted: Setting) -> tuple[dict[Version, list[Result]], list[Version]]:
        conditions = self._conditions(wanted)
        best: dict[Version, tuple[tuple[bool, ...], list[Result]]] = {}
        for setting, by_release in self.by_setting.items():
            if self._conditions(setting) != conditions:
                continue
            likeness = self._likeness(setting, wanted)
            for release, results in by_release.items():
                version = release_order(release)[0]
                known, kept = best.get(version, ((), []))
                if likeness >= known:
                    best[version] = likeness, kept + results if likeness == known else results
        return {version: results for version, (_, results) in best.items()}, sorted(best)

    def _conditions(self, setting: Setting) -> tuple[bool, ...]:
        """Return which entries of `affected` apply in a setting, the release aside."""
        python, labels, versions = setting
        lock = {name: version for name, version in zip(self.companions, versions, strict=True) if version}
        general = (Affected("", entry.platform, entry.python, entry.with_) for entry in self._entries)
        return tuple(entry.fits("0", python, labels, lock) for entry in general)

    def _likeness(self, one: Setting, other: Setting) -> tuple[bool, bool, bool]:
        """Return whether two settings agree in all that the header names, in their system, and in their Python."""
        system, python = bool(one[1] & other[1] & SYSTEMS), _minor(one[0]) == _minor(other[0])
        named = one[2] == other[2] and (python or not any(entry.python for entry in self._entries))
        return system and named, system, python


def shows_bug(result: Result) -> bool | None:
    """Return whether a result shows the bug, or None if it is undecided. A bug that shows at times is there."""
    if result.outcome is Outcome.FLAKY:
        return True if result.value is None and Outcome.REPRODUCED in (result.counts or ()) else None
    return result.outcome is Outcome.REPRODUCED if result.outcome.decided else None


def _minor(python: str) -> str:
    return ".".join(python.split(".")[:2])
