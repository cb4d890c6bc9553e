"""Puts into words how a chosen release's requirements were not taken as it declares them."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from packaging.requirements import Requirement

from harness.environments.lock import Request
from harness.environments.metadata import Metadata
from harness.errors import redact
from harness.spec.matrix import Amendment


def is_own_project(name: str, request: Request) -> bool:
    """Say whether a package is the user's own, whose bounds on the packages that the cell varies are ignored."""
    return name not in request.unheld and any(pin.name == name for pin in request.local)


def unmet_requirements(name: str, metadata: Metadata, versions: Mapping[str, str], request: Request) -> Iterator[str]:
    """Yield a sentence for each requirement that was repaired, left out or overridden. `versions` is the lock."""
    label, own = f"{name} {versions[name]}", is_own_project(name, request)
    yield from (f'{label}: repaired the requirement "{redact(each)}"' for each in metadata.repaired[:1])
    yield from (f'{label}: left out the invalid requirement "{redact(each)}"' for each in metadata.unreadable)
    given = {*request.unheld, *(pin.name for pin in request.local)} & versions.keys()
    for each in (Requirement(text) for text in metadata.requires if own or "@" in text):
        if each.name not in given:
            continue
        version = versions[each.name]
        if each.url:
            yield f"{label} asks for {redact(str(each))}, and gets {version} instead"
        elif own and each.name in request.unheld and not each.specifier.contains(version, prereleases=True):
            yield f"{name} asks for {each}, which the cell overrides"


def applied_amendments(
    amendments: Iterable[Amendment], extras: Collection[str], versions: Mapping[str, str]
) -> Iterator[Amendment]:
    """Yield the amendments of a release that made a difference to the lock, given the extras that were asked of it."""
    for each in amendments:
        effective = each.drop or any(Requirement(added).name in versions for added in each.add)
        if effective and (not each.extra or each.extra in extras):
            yield each
