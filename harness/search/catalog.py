"""Tell the searches between two locks which releases exist on one Python, what they need, and their files."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cache

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.environments.environments import Environments
from harness.environments.lock import Lock, Pin, Request
from harness.environments.offer import offer
from harness.environments.resolution import amended
from harness.environments.target import Interpreter
from harness.errors import Uninstallable
from harness.lockfiles.markers import markers
from harness.lockfiles.pins import Locked, Pins, by_name
from harness.search.moves import Need, tolerated
from harness.spec.matrix import Package
from harness.spec.values import in_range


def usable(environments: Environments, name: str, python: Interpreter) -> set[Version]:
    """Return the releases that install on this Python without compiling what their makers ship as binaries."""
    offered = offer(name, environments.index.releases(name), python, None).offered
    return {Version(text) for each in offered for text in (each.file.version, each.file.version.partition("+")[0])}


class IndexCatalog:
    """Implements `moves.Catalog` from the index, and is the one place where pins become a lock that can be built."""

    def __init__(self, environments: Environments, python: Interpreter) -> None:
        self._environments, self.python = environments, python
        self._markers = markers(python.version, python.target.os)
        self._files: dict[Locked, Pin] = {}
        self._usable = cache(lambda name: usable(environments, name, python))
        self._needs, self._between, self._fit = cache(self._declared), cache(self._releases), cache(self._resolved)

    def learn(self, pins: Iterable[Pin]) -> Pins:
        """Remember these files for their releases, and return the releases as pins."""
        files = {Locked(pin.name, pin.version, pin.file.id if pin.local else ""): pin for pin in pins}
        self._files |= files
        return frozenset(files)

    def assign(self, pin: Locked, file: Pin) -> None:
        """Remember the file of one pin."""
        self._files[pin] = file

    def file(self, pin: Locked) -> Pin:
        """Return the file that a pin installs. Raises Uninstallable."""
        if pin not in self._files:
            self._files[pin] = self._environments.pinned({pin.name: pin.version}, self.python).pins[0]
        return self._files[pin]

    def lock(self, pins: Pins) -> Lock:
        return Lock(tuple(self.file(pin) for pin in sorted(pins, key=lambda pin: pin.name)))

    def has(self, pin: Locked) -> bool:
        if pin in self._files:
            return True
        hold = self._environments.packages.get(pin.name, Package()).hold
        version = Version(pin.version)
        return version in self._usable(pin.name) and (
            not hold or Version(version.public) in map(Version, hold.versions)
        )

    def needs(self, pin: Locked) -> Sequence[Need]:
        return self._needs(pin)

    def between(self, old: Locked, new: Locked) -> Sequence[Locked]:
        return self._between(old, new)

    def fit(self, pin: Locked, old: Pins, new: Pins) -> Pins | None:
        return self._fit(pin, old, new)

    def _declared(self, pin: Locked) -> list[Need]:
        try:
            file = self.file(pin).file
            requires = self._environments.store.metadata(file, self.python).requires
        except Uninstallable:  # trying to install it will say so
            return []
        known = self._environments.packages.get(pin.name, Package()).amend
        needs = []
        for each in map(Requirement, amended(requires, [a for a in known if in_range(file.version, a.releases)])):
            extras = ["", *re.findall(r'extra == "([^"]+)"', str(each.marker))]
            holds = [e for e in extras if not each.marker or each.marker.evaluate({**self._markers, "extra": e})]
            name = canonicalize_name(each.name)
            needs += [Need(name, each.specifier, extra or None) for extra in ([""] if "" in holds else holds)]
        return [need for need in needs if need.name != pin.name]

    def _releases(self, old: Locked, new: Locked) -> list[Locked]:
        if old.url or new.url:
            return []
        first, last = Version(old.version), Version(new.version)
        low, high = sorted((Version(first.public), Version(last.public)))
        versions = [(Version(each.version), each) for each in self._environments.index.releases(old.name)]
        inside = [
            Locked(old.name, release.version)
            for version, release in versions
            if low < Version(version.public) < high and version.local == last.local
            if not release.yanked and not version.is_prerelease
        ]
        return inside if first < last else inside[::-1]

    def _resolved(self, pin: Locked, old: Pins, new: Pins) -> Pins | None:
        """Resolve a lock with `pin`. What the two locks share stays, and what is in neither is dated by `pin`."""
        shared, before, after = by_name(old & new), by_name(old - new), by_name(new - old)
        ranges = {name: self._range(before.get(name), after.get(name)) for name in {*before, *after} - {pin.name}}
        try:
            file = self.file(pin)
            own = [file, *(self.file(each) for each in shared.values() if each.url)]
            request = Request(
                (f"{pin.name}=={file.version}", *(name for name in sorted(ranges) if name in before and name in after)),
                self.python,
                file.file.uploaded and file.file.uploaded + timedelta(days=1),
                constraints=(
                    *(f"{name}{versions}" for name, versions in sorted(ranges.items())),
                    *sorted(str(each) for each in shared.values() if not each.url),
                ),
                local=tuple(each for each in own if each.local),
            )
            resolved = self._environments.resolve(request).pins
        except Uninstallable:
            return None
        spelt = {(each.name, Version(each.version)): each for each in old | new if not each.url}
        moved = self.learn(each for each in resolved if each.name not in shared and each.name != pin.name)
        lock = frozenset({pin, *shared.values(), *(spelt.get((e.name, Version(e.version)), e) for e in moved)})
        return lock if tolerated(shared.values(), new, lock, self) else None

    def _range(self, *ends: Locked | None) -> SpecifierSet:
        versions = [Version(Version(each.version).public) for each in ends if each and each.version]
        return SpecifierSet(f">={min(versions)},<={max(versions)}" if len(versions) == 2 else "")
