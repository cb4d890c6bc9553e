"""The user's indexes as one: which releases a package has, when they came out, and their files."""

import logging
import threading
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property, lru_cache

import msgspec
from packaging.version import Version

from harness.environments import pages
from harness.environments.cache import Cache
from harness.environments.http import Http, Missing, local_path
from harness.environments.local_files import with_sha256
from harness.environments.lock import Distribution
from harness.environments.settings import Settings
from harness.errors import HarnessError, InputError, nearest
from harness.files import digest
from harness.spec.matrix import Package

log = logging.getLogger(__name__)

NO_DATES = (
    'the index gives no upload times for {name}, so it cannot be dated: use "--as-of today", '
    "or an index that serves them (PEP 700)"
)


class Release(msgspec.Struct, frozen=True):
    version: str
    date: datetime | None  # of its first file; None where the source gives no upload times
    files: tuple[Distribution, ...]
    linked: bool = False  # from find-links alone, where the user put it on purpose

    @property
    def yanked(self) -> bool:
        return all(file.yanked for file in self.files)


class _Page(msgspec.Struct):
    fetched: datetime
    files: list[Distribution]


class Index:
    def __init__(self, settings: Settings, cache: Cache, packages: Mapping[str, Package]) -> None:
        self.settings, self.http = settings, Http(settings, cache.cancel)
        self._cache, self._packages = cache, packages
        self._started = datetime.now(UTC)
        self._fetching: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._stale: set[str] = set()
        self._remembered = lru_cache(maxsize=48)(self._releases)
        own = (package.index for package in packages.values())
        for url in filter(None, (settings.default, *settings.first, *settings.extra, *settings.find_links, *own)):
            self.http.public(url)  # a cached lock downloads without asking for any page first

    def releases(self, name: str) -> list[Release]:
        """Every release up to now, in PEP 440 order. If the index is down, those seen last time."""
        with self._fetching[name]:
            return self._remembered(name, None)

    def releases_at(self, name: str, cutoff: datetime | None) -> list[Release]:
        """At least the releases up to the cut-off. The past does not change, so an older page may do."""
        with self._fetching[name]:
            return self._remembered(name, self._started if cutoff is None else min(cutoff, self._started))

    def published(self, name: str) -> list[str]:
        """The versions that are not yanked; an unknown package is bad input."""
        releases = self.releases(name)
        if not releases:
            seen = {
                path.name.rpartition("-")[0]
                for path in (self._cache.root / "pages").glob("*.json")
                if path.stat().st_size > 200
            }
            raise InputError(f'the index has no package "{name}"{nearest(name, {*seen, *self._packages} - {name})}')
        return [release.version for release in releases if not release.yanked]

    def release(self, name: str, version: str) -> Release:
        """`2.0` and `v2.0.0` both find 2.0.0."""
        published, wanted = self.published(name), Version(version)
        releases = self.releases(name)
        found = next((each for each in releases if each.version == version), None)
        if found := found or next((each for each in releases if Version(each.version) == wanted), None):
            return found
        below = [each for each in published if Version(each) < wanted][-1:]
        above = [each for each in published if Version(each) > wanted][:1]
        raise InputError(f"{name} has no release {version}; did you mean {' or '.join(below + above)}?")

    def _releases(self, name: str, since: datetime | None) -> list[Release]:
        indexed = self._indexed(name, since)
        linked = [file for url in self.settings.find_links for file in self._page(name, url, since)]
        by_name: dict[str, Distribution] = {}
        for file in (*indexed, *linked):
            known = by_name.setdefault(file.filename, file)
            if not known.uploaded and file.uploaded:
                by_name[file.filename] = file
        by_version: dict[str, list[Distribution]] = defaultdict(list)
        for file in by_name.values():
            by_version[file.version].append(file)
        dates = {
            version: min((file.uploaded for file in found if file.uploaded), default=None)
            for version, found in by_version.items()
        }
        on_index = {file.version for file in indexed}
        return [
            # A variant such as 2.1.0+cpu often has no upload time, and is as old as 2.1.0.
            Release(
                each, dates[each] or dates.get(each.partition("+")[0]), tuple(by_version[each]), each not in on_index
            )
            for each in sorted(by_version, key=Version)
        ]

    def _indexed(self, name: str, since: datetime | None) -> list[Distribution]:
        def page(index: str) -> list[Distribution]:
            return self._page(name, f"{index.rstrip('/')}/{name}/", since)

        if name in self._packages and (own := self._packages[name].index):
            return page(own)
        if self.settings.no_index:
            return []
        for index in self.settings.first:
            if found := page(index):
                return found
        return [file for index in (self._default, *self.settings.extra) for file in page(index)]

    @cached_property
    def _default(self) -> str:
        if url := self.settings.default or self._cache.load("pages/default", str):
            return url
        from pypi_simple import PYPI_SIMPLE_ENDPOINT  # takes longer than a whole run from stored results

        self._cache.save("pages/default", PYPI_SIMPLE_ENDPOINT)
        return PYPI_SIMPLE_ENDPOINT

    def _page(self, name: str, url: str, since: datetime | None) -> list[Distribution]:
        """As fetched after `since`; with None, as of now if the index answers, else as last seen."""
        url = self.http.public(url)
        if path := local_path(url):
            page = path / "index.html" if path.is_dir() else path
            if page.is_file():
                listed = pages.parse_page(name, page.read_bytes(), page.as_uri())
            else:
                listed = pages.list_folder(name, path) if path.is_dir() else []
            return [with_sha256(file, self._cache) for file in listed]
        key = f"pages/{name}-{digest(url)}.json"
        cached = self._cache.load(key, _Page)
        if cached and (cached.fetched >= (since or self._started) or (since is None and key in self._stale)):
            return cached.files
        now, fallback = datetime.now(UTC), cached if since is None else None
        try:
            found = self.http.get(
                url,
                lambda response: pages.parse_page(name, response.content, self.http.public(response.url)),
                {"Accept": pages.ACCEPT},
                patient=not fallback,
            )
        except Missing:
            found = []
        except HarnessError as error:
            if not fallback:
                raise
            log.warning("%s; using the releases of %s seen on %s", error, name, fallback.fetched.date())
            self._stale.add(key)
            return fallback.files
        # An absence may be a mirror's passing fault, so it holds for this run alone.
        self._cache.save(key, _Page(now, found)) if found else None
        return found
