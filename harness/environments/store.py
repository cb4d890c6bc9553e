"""Wheels, each downloaded or built once and unpacked once."""

import io
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import files
from harness.cancel import CancelToken
from harness.environments.budget import Budget
from harness.environments.cache import Cache
from harness.environments.http import Http, NoRanges, RemoteFile, local_path
from harness.environments.lock import Distribution
from harness.environments.metadata import Metadata, parse_metadata, read_wheel
from harness.environments.target import Interpreter
from harness.errors import HarnessError, Uninstallable

# Builds the sdist at this path into a wheel inside the folder, and returns the wheel.
Build = Callable[[Distribution, Path, Interpreter, Path], Path]
_WORTH_RANGES = 2**20


class Store:
    """An unpacked wheel is `site/` for site-packages, and `scripts/` and `data/` if it has any."""

    def __init__(self, cache: Cache, budget: Budget, http: Http, build: Build) -> None:
        self._cache, self._budget, self._http, self._build = cache, budget, http, build

    def name(self, file: Distribution, python: Interpreter) -> str:
        """The cache entry. What an sdist builds into depends on the Python."""
        return f"wheels/{file.id if file.is_wheel else files.digest(file.id, python.minor, python.target)}"

    def unpacked(self, file: Distribution, python: Interpreter) -> Path:
        def make(folder: Path) -> None:
            with self.wheel(file, python) as wheel:
                _unpack(wheel, file.filename, folder, self._budget, self._cache.cancel)

        return self._cache.entry(self.name(file, python), make)

    @contextmanager
    def wheel(self, file: Distribution, python: Interpreter) -> Iterator[Path]:
        """Downloaded or built anew, and gone after the block."""
        with self._budget.room(file.size or 0), self._fetched(file) as path, self._cache.scratch() as scratch:
            yield path if file.is_wheel else self._build(file, path, python, scratch)

    def known_metadata(self, file: Distribution, python: Interpreter) -> Metadata | None:
        return self._cache.load(f"metadata/{self.name(file, python)}.json", Metadata)

    def metadata(self, file: Distribution, python: Interpreter) -> Metadata:
        """For an sdist, this builds it."""
        metadata = self.known_metadata(file, python)
        if metadata is None:
            metadata = self._peek(file) if file.is_wheel else None
            if metadata is None:
                with self._cache.using([self.name(file, python)]):
                    found = next((self.unpacked(file, python) / "site").glob("*.dist-info/METADATA"))
                    metadata = parse_metadata(found.read_bytes())
            self._cache.save(f"metadata/{self.name(file, python)}.json", metadata)
        return metadata

    def _peek(self, file: Distribution) -> Metadata | None:
        """Without downloading the wheel, where that is cheaper."""
        if path := local_path(file.url):
            return read_wheel(path, file.filename)
        if file.has_metadata:
            return self._http.get(f"{file.url}.metadata", lambda response: parse_metadata(response.content))
        if file.size and file.size > _WORTH_RANGES:
            try:
                return read_wheel(io.BufferedReader(RemoteFile(self._http, file.url, file.size), 2**17), file.filename)
            except (NoRanges, Uninstallable):
                pass
        return None

    @contextmanager
    def _fetched(self, file: Distribution) -> Iterator[Path]:
        with self._cache.scratch() as scratch:
            path = local_path(file.url) or scratch / file.filename
            if path.parent == scratch:
                self._http.download(file.url, path)
            if file.sha256 and files.sha256(path) != file.sha256:
                raise HarnessError(f"the index failed: {file.filename} does not have the hash that is listed for it")
            yield path


def _unpack(wheel: Path, filename: str, folder: Path, budget: Budget, cancel: CancelToken) -> None:
    site = folder / "site"
    try:
        with zipfile.ZipFile(wheel) as archive, budget.room(sum(each.file_size for each in archive.infolist())):
            for member in archive.infolist():
                cancel.check()
                path = archive.extract(member, site)
                if member.external_attr >> 16 & 0o100:
                    os.chmod(path, 0o755)
    except zipfile.BadZipFile as error:
        raise HarnessError(f"the index failed: {filename} is damaged: {error}") from None
    if not any(site.glob("*.dist-info/METADATA")):
        raise Uninstallable(f"{filename} is not a valid wheel")
    for data in [info.with_suffix(".data") for info in site.glob("*.dist-info")]:
        for part in data.glob("*/"):
            into = site if part.name in ("purelib", "platlib") else folder / part.name
            shutil.copytree(part, into, copy_function=os.replace, dirs_exist_ok=True)
        shutil.rmtree(data, ignore_errors=True)
