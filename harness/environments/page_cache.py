"""Fetches the pages of remote indexes, and keeps a copy of each for when an index is down."""

import hashlib
import logging
import os
import re
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import IntEnum, auto
from typing import TYPE_CHECKING

import msgspec

from harness.environments import pages
from harness.environments.cache import Cache
from harness.environments.credentials import origin
from harness.environments.http import Http, Missing, Refused, Unreachable
from harness.environments.lock import Distribution
from harness.errors import HarnessError
from harness.files import digest

if TYPE_CHECKING:
    import requests

log = logging.getLogger(__name__)

LONGEST_TRUST = timedelta(minutes=10)  # what PyPI allows
_LARGE_PAGE = 2**16  # bytes; a smaller one costs about as little to fetch again as to ask about
_REMOVAL_DOUBT = timedelta(minutes=5)
_EMPTY_PAGE = 400  # bytes; no copy of a page without files is larger


class Freshness(IntEnum):
    """Says when the copy of a page may be used in place of the index's answer."""

    RECENT = auto()  # a copy will do for as long as the index allows, or if the index fails
    CURRENT = auto()  # the index is asked, and a copy will do if it fails
    REQUIRED = auto()  # the index must answer


class Page(msgspec.Struct, frozen=True, omit_defaults=True):
    """Holds the files that one index lists for one package."""

    fetched: datetime
    files: msgspec.Raw  # decoded only when they are needed, which checking a remembered lock seldom is
    files_digest: str = ""
    newest_upload: datetime | None = None
    body_digest: str = ""
    etag: str = ""
    trusted_for: int = 0  # seconds
    missing_since: datetime | None = None  # when the index first denied having the package, which it had before
    refusal: str = ""  # the error that was taken to mean that the index lacks the package
    outdated: bool = False  # the index failed, and this is the copy from before

    @classmethod
    def of(cls, files: Sequence[Distribution]) -> "Page":
        newest = max((file.uploaded for file in files if file.uploaded), default=None)
        return cls(datetime.now(UTC), msgspec.Raw(msgspec.json.encode(files)), _files_digest(files), newest)

    @property
    def is_empty(self) -> bool:
        return len(self.files) <= len("[]")

    @property
    def answer(self) -> tuple[str, str, str]:
        """What tells two answers of the index apart."""
        return self.files_digest, self.body_digest, self.refusal

    def distributions(self) -> list[Distribution]:
        return msgspec.json.decode(self.files, type=list[Distribution])

    def digest_until(self, time: datetime) -> str:
        """Return a digest of the files, leaving out those that were uploaded after `time`."""
        if self.files_digest and (not self.newest_upload or self.newest_upload <= time):
            return self.files_digest
        return _files_digest([file for file in self.distributions() if not file.uploaded or file.uploaded <= time])


def _files_digest(files: Sequence[Distribution]) -> str:
    return digest(sorted(msgspec.json.encode(file) for file in files))


class PageCache:
    """Asks for each page at most once in a command. Do not ask for one package from two threads at once."""

    def __init__(self, http: Http, cache: Cache) -> None:
        self._http, self._cache = http, cache
        self._answered: dict[str, str] = {}  # the body digest of each page that this command has fetched
        self._flat: dict[str, requests.Response] = {}
        self._fetching_flat = threading.Lock()
        self._failed: set[str] = set()  # the pages, and the whole servers, that failed in this command

    def get(self, name: str, url: str, freshness: Freshness, *, flat: bool, absent: Collection[int] = ()) -> Page:
        """Return the package's page at this URL. `absent` are more statuses by which the index denies having it."""
        key = f"pages/{name}-{digest(url)}.json"
        copy = self._cache.load(key, Page)
        if copy and (self._answered.get(key) == copy.body_digest or self._is_trusted(key, copy, freshness)):
            return copy
        fallback = copy if freshness is not Freshness.REQUIRED else None
        if not fallback or not self._failed & {key, origin(url)}:
            try:
                return self._refreshed(key, copy, self._fetch(name, url, copy, flat, absent, not fallback), url)
            except HarnessError as error:
                if not fallback:
                    raise
                log.warning("%s; using the releases of %s seen on %s", error, name, fallback.fetched.date())
                self._failed.add(origin(url) if isinstance(error, Unreachable) else key)
        return msgspec.structs.replace(fallback, outdated=True)

    def package_names(self) -> set[str]:
        """Return the packages that any index was ever seen to have."""
        copies = (self._cache.root / "pages").glob("*.json")
        return {path.name.rpartition("-")[0] for path in copies if path.stat().st_size > _EMPTY_PAGE}

    def _is_trusted(self, key: str, copy: Page, freshness: Freshness) -> bool:
        with suppress(OSError):
            age = time.time() - (self._cache.root / key).stat().st_mtime
            return freshness is Freshness.RECENT and 0 <= age < copy.trusted_for
        return False

    def _fetch(
        self, name: str, url: str, copy: Page | None, flat: bool, absent: Collection[int], patient: bool
    ) -> Page:
        """Ask the index. If its page is unchanged, this returns `copy` itself."""

        def read(response: "requests.Response") -> Page:
            body_digest = hashlib.sha256(response.content).hexdigest()[:20]
            if copy and (response.status_code == 304 or body_digest == copy.body_digest):
                return copy
            page = Page.of(pages.parse_page(name, response.content, self._http.public(response.url), flat=flat))
            trusted_for = 0 if page.is_empty else _trusted_for(response)
            etag = response.headers.get("ETag", "")
            return msgspec.structs.replace(page, body_digest=body_digest, etag=etag, trusted_for=trusted_for)

        headers = {"Accept": pages.ACCEPT} | ({"If-None-Match": copy.etag} if copy and copy.etag else {})
        try:
            if flat:  # all packages share the page, so it is fetched once
                with self._fetching_flat:
                    if url not in self._flat:
                        self._flat[url] = self._http.get(
                            url, _whole_flat_page, {"Accept": pages.ACCEPT}, patient=patient
                        )
                return read(self._flat[url])
            return self._http.get(url, read, headers, patient=patient)
        except Refused as error:
            if isinstance(error, Missing) or error.status in absent:
                return Page.of([])
            if error.status == 403 and not flat and self._hides_absence(url):
                return msgspec.structs.replace(Page.of([]), refusal=str(error))
            raise

    def _hides_absence(self, url: str) -> bool:
        """Say whether a 403 can mean that the package is absent, as it does on indexes that are served from S3.

        It cannot if the index turns down the credentials that it was sent: going on would take a private package's
        namesake from a public index.
        """
        from requests.utils import get_netrc_auth

        if not (self._http.credentials.login(url) or get_netrc_auth(url)):
            return True
        with suppress(HarnessError):
            return self._http.get(f"{url.rstrip('/').rpartition('/')[0]}/", lambda _: True, patient=False)
        return False

    def _refreshed(self, key: str, copy: Page | None, page: Page, url: str) -> Page:
        """Keep what the index answered. That a package is gone is believed only once it has been gone for a while."""
        if copy and page.is_empty and not copy.is_empty:
            since = copy.missing_since or page.fetched
            if page.fetched - since < _REMOVAL_DOUBT:
                self._cache.save(key, msgspec.structs.replace(copy, missing_since=since, trusted_for=0, etag=""))
                raise HarnessError(
                    page.refusal
                    or f"the index failed: {url} lists no files, though it did on {copy.fetched.date()};"
                    f" if they were removed, try again in {_REMOVAL_DOUBT.seconds // 60} minutes"
                )
        if not copy or copy.missing_since or page.answer != copy.answer:
            self._cache.save(key, page := msgspec.structs.replace(page, missing_since=None))
        else:
            with suppress(OSError):
                os.utime(self._cache.root / key)
        self._answered[key] = page.body_digest
        return page


def _whole_flat_page(response: "requests.Response") -> "requests.Response":
    """Read a flat page's response and return it, or raise BadBody if the page is cut short."""
    pages.parse_page("", response.content, "", flat=True)
    return response


def _trusted_for(response: "requests.Response") -> int:
    """Return the seconds for which a page need not be asked for again."""
    control = response.headers.get("Cache-Control", "")
    if stated := re.search(r"\bmax-age=(\d{1,12})", control):
        return min(int(stated[1]), LONGEST_TRUST.seconds)
    costly = len(response.content) > _LARGE_PAGE and "ETag" not in response.headers
    return LONGEST_TRUST.seconds if costly and not re.search("no-cache|no-store", control) else 0
