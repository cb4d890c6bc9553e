"""Presents the user's indexes as one: which releases a package has, when they came out, and their files."""

import re
import threading
from collections import defaultdict
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cached_property, lru_cache

import msgspec
from packaging.version import Version

from harness.environments import pages
from harness.environments.cache import Cache
from harness.environments.http import BadBody, Http, local_path
from harness.environments.identity import with_content_id, with_sha256
from harness.environments.lock import Distribution
from harness.environments.page_cache import LONGEST_TRUST, Freshness, Page, PageCache
from harness.environments.settings import Settings, plain_url
from harness.errors import HarnessError, InputError, nearest, redact
from harness.files import digest
from harness.spec.matrix import Package

NO_DATES = (
    'the index gives no upload times for {name}, so it cannot be dated: use "--as-of today", '
    "or an index that serves them (PEP 700)"
)


class Release(msgspec.Struct, frozen=True):
    """Holds the files of one version of a package."""

    version: str
    date: datetime | None  # of its first file; None where the source gives no upload times
    files: tuple[Distribution, ...]
    linked: bool = False  # from find-links alone, where the user put it on purpose

    @property
    def yanked(self) -> bool:
        return all(file.yanked for file in self.files)


class Listing:
    """Holds the pages that say which files one package has."""

    def __init__(self, indexed: list[Page], linked: list[Page]) -> None:
        self._indexed, self._linked, self.pages = indexed, linked, [*indexed, *linked]

    def digest_until(self, time: datetime) -> str:
        """Return a digest of the files, leaving out those that were uploaded after `time`."""
        return digest([page.digest_until(time) for page in self.pages])

    @cached_property
    def releases(self) -> list[Release]:
        """The releases in PEP 440 order. The order of the files on a page makes no difference."""
        indexed, linked = (
            [file for page in each for file in page.distributions()] for each in (self._indexed, self._linked)
        )
        by_name: dict[str, Distribution] = {}
        for file in (*linked, *indexed):  # as in pip, a file in find-links replaces its namesake on an index
            known = by_name.setdefault(file.filename, file)
            if not known.uploaded and file.uploaded:
                same = known.sha256 == file.sha256
                by_name[file.filename] = file if same else msgspec.structs.replace(known, uploaded=file.uploaded)
        by_version: dict[str, list[Distribution]] = defaultdict(list)
        for file in sorted(by_name.values(), key=_build_order):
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
            for each in sorted(by_version, key=lambda each: (Version(each), each))
        ]


def _build_order(file: Distribution) -> tuple[int, bool, str]:
    """Sort a later build of a wheel after an earlier one, and a .tar.gz after other sdists."""
    build = re.match(r"[^-]+-[^-]+-(\d{1,18})", file.filename) if file.is_wheel else None
    return int(build[1]) if build else -1, file.filename.endswith(".tar.gz"), file.filename


class Index:
    """Looks packages up on all of the user's indexes. Make one for each command, since it asks for a page only once."""

    def __init__(self, settings: Settings, cache: Cache, packages: Mapping[str, Package]) -> None:
        self.settings, self.http = settings, Http(settings, cache.cancel)
        self.started = datetime.now(UTC)
        self.absent: set[str] = set()  # the packages that were asked for, and that no source has
        self._cache, self._packages, self._pages = cache, packages, PageCache(self.http, cache)
        self._fetching: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._freshness: dict[str, Freshness] = {}  # the highest that each package has been asked with
        self._digests: dict[tuple[str, datetime], str | None] = {}
        self._identified: dict[str, Distribution] = {}
        self._remembered_listing = lru_cache(maxsize=48)(self._listing)
        own = (package.index for package in packages.values())
        named = (settings.default, *settings.first, *settings.extra, *settings.explicit, *settings.find_links, *own)
        for url in filter(None, named):
            self.http.credentials.add_index(url)

    def releases(self, name: str) -> list[Release]:
        """Return every release up to now, in PEP 440 order. If the index is down, those that were seen last time."""
        return self._listing_with(name, Freshness.CURRENT).releases

    def listing_at(self, name: str, cutoff: datetime | None, *, current: bool = False) -> Listing:
        """Return a listing that has at least the files up to the cut-off.

        If the index is down, a copy from after the cut-off will do. `current` asks even for a page that was fetched
        minutes ago.
        """
        recent = cutoff and cutoff < self.started - LONGEST_TRUST and not current
        listing = self._listing_with(name, Freshness.RECENT if recent else Freshness.CURRENT)
        if any(page.outdated and (not cutoff or page.fetched < cutoff) for page in listing.pages):
            return self._listing_with(name, Freshness.REQUIRED)
        return listing

    def listing_digests(self, names: Collection[str], time: datetime) -> dict[str, str | None]:
        """Return a digest of each package's files, without those uploaded after `time`; None if its index is down."""

        def look_up(name: str) -> None:
            try:
                self._digests[name, time] = self._listing_with(name, Freshness.RECENT).digest_until(time)
            except HarnessError:
                self._digests[name, time] = None

        if unknown := [name for name in names if (name, time) not in self._digests]:
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(look_up, unknown))
        return {name: self._digests[name, time] for name in names}

    def identified(self, file: Distribution) -> Distribution:
        """Return the file with an id that changes with its content. That takes a request if no hash is listed."""
        if file.sha256 or file.content or local_path(file.url):
            return file
        with self._fetching[file.url]:
            if file.url not in self._identified:
                self._identified[file.url] = with_content_id(file, self.http)
        return self._identified[file.url]

    def published(self, name: str) -> list[str]:
        """Return the versions that are not yanked. An unknown package is bad input."""
        releases = self.releases(name)
        if not releases:
            known = {*self._pages.package_names(), *self._packages} - {name}
            raise InputError(f'the index has no package "{name}"{nearest(name, known)}')
        return [release.version for release in releases if not release.yanked]

    def release(self, name: str, version: str) -> Release:
        """Return the release of this version. `2.0` and `v2.0.0` both find 2.0.0."""
        published, wanted = self.published(name), Version(version)
        releases = self.releases(name)
        found = next((each for each in releases if each.version == version), None)
        if found := found or next((each for each in releases if Version(each.version) == wanted), None):
            return found
        below = [each for each in published if Version(each) < wanted][-1:]
        above = [each for each in published if Version(each) > wanted][:1]
        raise InputError(f"{name} has no release {version}; did you mean {' or '.join(below + above)}?")

    def _listing_with(self, name: str, freshness: Freshness) -> Listing:
        """Return the package's listing. Once a command has seen a fresher one, it never gets an older one."""
        with self._fetching[name]:
            freshness = max(freshness, self._freshness.get(name, freshness))
            listing = self._remembered_listing(name, freshness)
            self._freshness[name] = freshness
            return listing

    def _listing(self, name: str, freshness: Freshness) -> Listing:
        linked = [self._page(name, url, freshness, flat=True) for url in self.settings.find_links]
        listing = Listing(self._indexed(name, freshness), linked)
        if all(page.is_empty for page in listing.pages):
            if any(page.outdated for page in listing.pages):  # an old absence is no evidence of one now
                return self._listing(name, Freshness.REQUIRED)
            if refusal := next((page.refusal for page in listing.pages if page.refusal), None):
                raise HarnessError(f"{refusal}; no other index has {name}")
            self.absent.add(name)
        return listing

    def _indexed(self, name: str, freshness: Freshness) -> list[Page]:
        def page(index: str) -> Page:
            if plain_url(index) in self.settings.flat:
                return self._page(name, index, freshness, flat=True)
            absent = [status for url, status in self.settings.absent_statuses if url == plain_url(index)]
            return self._page(name, f"{index.rstrip('/')}/{name}/", freshness, flat=False, absent=absent)

        if name in self._packages and (own := self._packages[name].index):
            return [page(own)]
        if self.settings.no_index:
            return []
        asked: list[Page] = []
        for index in self.settings.first:
            asked.append(page(index))
            if not asked[-1].is_empty:
                return asked
        return [*asked, *map(page, (self.default_url, *self.settings.extra))]

    @cached_property
    def default_url(self) -> str:
        """The index that the settings name, or else PyPI."""
        if url := self.settings.default or self._cache.load("pages/default", str):
            return url
        from harness.environments.uv import default_index

        self._cache.save("pages/default", default_index())
        return default_index()

    def _page(self, name: str, url: str, freshness: Freshness, *, flat: bool, absent: Collection[int] = ()) -> Page:
        url = redact(url)
        if not (path := local_path(url)):
            return self._pages.get(name, url, freshness, flat=flat, absent=absent)
        page = path / "index.html" if path.is_dir() else path
        try:
            if page.is_file():
                listed = pages.parse_page(name, page.read_bytes(), page.as_uri(), flat=True)
            else:
                listed = pages.list_folder(name, path) if path.is_dir() else []
        except BadBody as error:
            raise HarnessError(f"the index failed: {page}: {error}") from None
        return Page.of([with_sha256(file, self._cache) for file in listed])
