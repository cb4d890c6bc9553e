"""The packages, Python and platform that `repro check` is asked about, read from locks or the current environment."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace
from packaging.version import InvalidVersion, Version

from harness.environments.target import HOST_OS
from harness.lockfiles.active import active_packages, active_python, active_unpublished
from harness.lockfiles.read import LockFile, likely_pythons
from harness.spec.matrix import Matrix

# Local version labels that name the hardware that a release was built for. Any other may stand for changed code.
BUILD_LABEL = r"(?:cpu|cu|cuda|rocm|xpu)[\w.]*"


class Installation(Struct, frozen=True):
    """A set of packages on one Python and platform, with what it may be instead where a lock does not say."""

    versions: Mapping[str, str]  # a folder or a commit may have an empty one
    python: str
    labels: frozenset[str]
    platform_is_stated: bool = True  # false where only the operating system is known
    other_pythons: tuple[str, ...] = ()
    unpublished: frozenset[str] = frozenset()  # the packages that come from a folder, a repository or an address

    def release_of(self, package: str) -> Version | None:
        """Return the published release of an installed package, or None if its code may be that of none."""
        try:
            version = Version(self.versions[package])
        except InvalidVersion:
            return None
        if package in self.unpublished or not is_same_code(version.local):
            return None
        return Version(version.public) if version.local else version

    def with_release(self, package: str, release: str) -> "Installation":
        """Return this installation with one package at a published release."""
        return replace(self, versions={**self.versions, package: release}, unpublished=self.unpublished - {package})


def is_same_code(local_label: str | None) -> bool:
    """Return whether a version with this local label has the code of the release without it."""
    return not local_label or bool(re.fullmatch(BUILD_LABEL, local_label))


def read_installations(
    matrix: Matrix,
    locks: Sequence[str | None],
    python: str | None,
    platform: str | None,
    extras: Sequence[str] = (),
    groups: Sequence[str] = (),
) -> list[Installation]:
    """Return the installation of each lock. None stands for the current environment."""
    system, labels = matrix.platform(platform or HOST_OS).os, matrix.labels(platform or HOST_OS)
    files = [None if each is None else LockFile(each) for each in locks]
    stated = [each for each in files if each]
    likeliest, *others = [python or active_python()] if python or None in files else likely_pythons(stated)

    found: list[Installation] = []
    has_unnamed_folder = []
    for file in files:
        own_python = python or (file and file.compiled_for) or likeliest  # an upgrade may move to another Python
        if contents := file and file.on(own_python, system, extras, groups):
            versions = dict.fromkeys(contents.folders, "") | {pin.name: pin.version for pin in contents.pins}
            unpublished = frozenset({*contents.folders, *(pin.name for pin in contents.pins if pin.url)})
        else:
            versions, unpublished = active_packages(), active_unpublished()
        found.append(Installation(versions, own_python, labels, platform is not None, tuple(others), unpublished))
        has_unnamed_folder.append(bool(contents and contents.unnamed_folders))

    # A package that only the other lock names may be in a folder whose name cannot be read.
    named = dict.fromkeys((name for each in found for name in each.versions), "")
    return [
        replace(each, versions=named | dict(each.versions)) if unnamed else each
        for each, unnamed in zip(found, has_unnamed_folder, strict=True)
    ]
