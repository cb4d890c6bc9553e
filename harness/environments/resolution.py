"""One request resolved: strictly first, then relaxing only what stands in the way."""

import re
from collections.abc import Iterable, Mapping

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.environments import uv
from harness.environments.cache import Cache
from harness.environments.index import NO_DATES, Index
from harness.environments.lock import Distribution, Lock, Pin, Request
from harness.environments.metadata import Metadata
from harness.environments.offer import Candidate, Offer, offer
from harness.environments.store import Store
from harness.errors import HarnessError, Uninstallable
from harness.spec.matrix import Amendment, Package
from harness.spec.values import in_range

_MAX_ROUNDS = 40
_MAX_FAILED_BUILDS = 2  # of one package, before only its wheels are considered


class Resolution:
    def __init__(self, request: Request, index: Index, store: Store, cache: Cache, packages: Mapping[str, Package]):
        self._request, self._index, self._store, self._cache, self._packages = request, index, store, cache, packages
        self._offers = {pin.name: Offer([Candidate(pin.file, None)], []) for pin in request.local}
        self._asked = [Requirement(text) for text in (*request.requirements, *request.constraints)]
        self._wanted = set(map(str, self._asked))  # every requirement met so far, by anyone
        self._failed: dict[str, dict[str, str]] = {}  # package -> sdist id -> why it did not build
        self._guessed: set[str] = set()

    def lock(self) -> Lock:
        if self._request.no_deps:
            return self._lock({canonicalize_name(each.name): self._exactly(each) for each in self._asked})
        for _ in range(_MAX_ROUNDS):
            self._guessed.clear()
            try:
                with self._cache.scratch() as scratch:
                    versions = uv.solve(
                        self._request, self, scratch, self._cache.own_folder() / "uv", self._cache.cancel
                    )
            except uv.Conflict as conflict:
                if not self._widen(str(conflict)):
                    builds = [why for failed in self._failed.values() for why in failed.values()]
                    raise Uninstallable(builds[0] if builds else str(conflict)) from None
                continue
            chosen = {name: self._candidate(name, version) for name, version in versions.items()}
            unbuilt = {name: each.file for name, each in chosen.items() if each.file.id in self._guessed}
            if not any([self._build_matters(name, file) for name, file in unbuilt.items()]):  # noqa: C419 - build all
                return self._lock(chosen)
        raise HarnessError(f"resolving did not settle in {_MAX_ROUNDS} rounds")

    def files(self, name: str) -> list[Distribution]:
        return [candidate.file for candidate in self._offer(name).offered]

    def declared(self, name: str, version: str) -> list[str]:
        file, python = self._candidate(name, version).file, self._request.python
        if file.is_wheel:
            metadata = self._store.metadata(file, python)
        elif (known := self._store.known_metadata(file, python)) is not None:
            metadata = known
        else:  # uv looks at more releases than it takes; an sdist is built only once it is taken
            self._guessed.add(file.id)
            metadata = Metadata()
        requires = amended(metadata.requires, self._amendments(name, version))
        self._wanted.update(requires)
        return [*(f"Requires-Dist: {each}" for each in requires), *_python_line(metadata)]

    def _offer(self, name: str) -> Offer:
        if name not in self._offers:
            request = self._request
            releases = self._index.releases_at(name, request.cutoff)
            if request.cutoff and releases and not any(each.date or each.linked for each in releases):
                raise HarnessError(NO_DATES.format(name=name))
            hold = self._packages.get(name, Package()).hold
            held = hold.versions if hold and name not in request.unheld and not request.no_deps else ()
            unbuildable = set(self._failed.get(name, ()))
            if len(unbuildable) >= _MAX_FAILED_BUILDS:
                unbuildable = {file.id for each in releases for file in each.files if not file.is_wheel}
            found = offer(name, releases, request.python, request.cutoff, held, unbuildable)
            # What is certain to be needed saves a round.
            wanted = SpecifierSet(
                ",".join(str(each.specifier) for each in self._asked if each.name == name and not each.marker)
            )
            self._offers.setdefault(name, found.widened(wanted) or found)
        return self._offers[name]

    def _candidate(self, name: str, version: str) -> Candidate:
        return next(each for each in self._offer(name).offered if Version(each.file.version) == Version(version))

    def _exactly(self, pin: Requirement) -> Candidate:
        fitting = [
            each
            for each in self._offer(canonicalize_name(pin.name)).offered
            if pin.specifier.contains(each.file.version, prereleases=True)
        ]
        fitting = fitting or [
            each
            for each in self._offer(canonicalize_name(pin.name)).reserve
            if pin.specifier.contains(each.file.version, prereleases=True)
        ]
        if not fitting:
            python = self._request.python
            raise Uninstallable(f"{pin} has no file for Python {python.minor} on {python.target.os}")
        return min(fitting, key=lambda each: "+" in each.file.version)

    def _widen(self, explanation: str) -> bool:
        """Offer more of the packages that uv names, where nothing offered meets a requirement on them."""
        named = set(re.findall(r"[\w.-]*\w", explanation)) & self._offers.keys()
        wanted = [each for each in map(Requirement, sorted(self._wanted)) if each.name in named]
        for together in (False, True):
            widened = False
            for name in sorted(named):
                ranges = [each.specifier for each in wanted if each.name == name]
                if together:  # each is met by some release, but no release meets two of them
                    ranges = [first & second for first in ranges for second in ranges]
                for versions in ranges:
                    if wider := self._offers[name].widened(versions):
                        self._offers[name], widened = wider, True
            if widened:
                return True
        return False

    def _build_matters(self, name: str, file: Distribution) -> bool:
        """Build an sdist, and say whether what that showed calls for another round."""
        try:
            metadata = self._store.metadata(file, self._request.python)
        except Uninstallable as error:
            self._failed.setdefault(name, {})[file.id] = str(error)
            del self._offers[name]
            return True
        return bool(metadata.requires or metadata.requires_python)

    def _amendments(self, name: str, version: str) -> list[Amendment]:
        return [each for each in self._packages.get(name, Package()).amend if in_range(version, each.releases)]

    def _lock(self, chosen: Mapping[str, Candidate]) -> Lock:
        local = {pin.name for pin in self._request.local}
        relaxed = [why.partition("\n")[0] for failed in self._failed.values() for why in failed.values()]
        for name, candidate in sorted(chosen.items()):
            label = f"{name} {candidate.file.version}"
            relaxed += [candidate.relaxed] if candidate.relaxed else []
            if not self._request.no_deps:
                metadata = self._store.known_metadata(candidate.file, self._request.python) or Metadata()
                relaxed += [f'{label}: repaired the requirement "{each}"' for each in metadata.repaired[:1]]
                relaxed += [
                    f"{label}: {each.reason}"
                    for each in self._amendments(name, candidate.file.version)
                    if each.drop or any(Requirement(added).name in chosen for added in each.add)
                    if not each.extra or self._has_extra(name, each.extra)
                ]
        return Lock(tuple(Pin(name, chosen[name].file, name in local) for name in sorted(chosen)), tuple(relaxed))

    def _has_extra(self, name: str, extra: str) -> bool:
        return any(extra in Requirement(each).extras for each in self._wanted if each.startswith(f"{name}["))


def amended(requires: Iterable[str], amendments: Iterable[Amendment]) -> list[str]:
    result = list(requires)
    for amendment in amendments:
        if amendment.drop:
            result = [each for each in result if Requirement(each).name not in amendment.drop]
        for added in amendment.add:
            declared, _, marker = added.partition(";")
            markers = [
                f"({marker.strip()})" if marker else "",
                f'extra == "{amendment.extra}"' if amendment.extra else "",
            ]
            result.append(f"{declared}; {' and '.join(filter(None, markers))}" if any(markers) else declared)
    return result


def _python_line(metadata: Metadata) -> list[str]:
    return [f"Requires-Python: {metadata.requires_python}"] if metadata.requires_python else []
