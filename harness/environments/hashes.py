"""Checks files against the hashes in a user's lock, as pip's `--require-hashes` does."""

import hashlib
from collections.abc import Collection
from typing import TYPE_CHECKING

import msgspec
from packaging.specifiers import Specifier

from harness.environments.http import local_path
from harness.environments.index import Index
from harness.environments.lock import Distribution, Pin
from harness.environments.offer import best_file
from harness.environments.target import Interpreter
from harness.errors import Uninstallable

if TYPE_CHECKING:
    import requests


def pin_with_hash(index: Index, name: str, version: str, hashes: Collection[str], python: Interpreter) -> Pin:
    """Return the release's best file among those with one of the hashes, each written as `algorithm:hex`.

    As in pip, the file may be of a variant such as 1.0+cpu. Raises Uninstallable.
    """
    wanted, refused = Specifier(f"=={version}"), []
    releases = [each for each in index.releases(name) if wanted.contains(each.version, prereleases=True)]
    for release in sorted(releases, key=lambda each: "+" in each.version):
        while file := best_file(release, python):
            if allowed := _with_allowed_hash(index, file, hashes):
                return Pin(name, allowed)
            refused.append(file.filename)
            release = msgspec.structs.replace(release, files=tuple(each for each in release.files if each != file))
    if not refused:
        raise Uninstallable(f"{name}=={version} has no file for Python {python.minor} on {python.target.os}")
    raise _mismatch(refused[0])


def check_hash(index: Index, pin: Pin, hashes: Collection[str]) -> None:
    """Raise Uninstallable unless the pin's file has one of the hashes, or there are none."""
    if hashes and not _with_allowed_hash(index, pin.file, hashes):
        raise _mismatch(pin.file.filename)


def _mismatch(filename: str) -> Uninstallable:
    return Uninstallable(f"{filename} does not have any hash that the lock gives for it, so it is not the locked file")


def _with_allowed_hash(index: Index, file: Distribution, hashes: Collection[str]) -> Distribution | None:
    """Return the file with its sha256, against which the store checks what it downloads; None if it is not allowed."""
    algorithms = {each.partition(":")[0] for each in hashes} & hashlib.algorithms_guaranteed - {
        "shake_128",
        "shake_256",
    }
    known = {"sha256": file.sha256} if file.sha256 else {}
    if f"sha256:{file.sha256}" not in hashes and algorithms - known.keys():
        known = _digests(index, file.url, {"sha256", *algorithms})
    if not any(f"{algorithm}:{value}" in hashes for algorithm, value in known.items()):
        return None
    return msgspec.structs.replace(file, sha256=known["sha256"], content="")


def _digests(index: Index, url: str, algorithms: Collection[str]) -> dict[str, str]:
    def read(response: "requests.Response") -> dict[str, str]:
        running = {algorithm: hashlib.new(algorithm) for algorithm in algorithms}
        for chunk in response.iter_content(2**20):
            for each in running.values():
                each.update(chunk)
        return {algorithm: each.hexdigest() for algorithm, each in running.items()}

    if not (path := local_path(url)):
        return index.http.get(url, read)
    found = {}
    for algorithm in algorithms:
        with path.open("rb") as file:
            found[algorithm] = hashlib.file_digest(file, algorithm).hexdigest()
    return found
