"""All traffic to indexes. Credentials stay in here, and every failure leaves as a HarnessError."""

import io
import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import unquote, urlsplit

from harness.cancel import CancelToken
from harness.environments.settings import Settings
from harness.errors import HarnessError, redact

if TYPE_CHECKING:
    import requests

T = TypeVar("T")
_TRANSIENT = (408, 429, 500, 502, 503, 504)


class Missing(HarnessError):
    """The server answered that there is no such thing."""


def local_path(url: str) -> Path | None:
    if not url.startswith("file:"):
        return None
    from urllib.request import url2pathname

    return Path(url2pathname(urlsplit(url).path))


class Http:
    def __init__(self, settings: Settings, cancel: CancelToken) -> None:
        self.settings, self._cancel = settings, cancel
        self._credentials: dict[str, tuple[str, str]] = {}

    def public(self, url: str) -> str:
        """The URL without its credentials, which are kept for later requests to that origin."""
        parts = urlsplit(url)
        if parts.username or parts.password:
            self._credentials[_origin(url)] = unquote(parts.username or ""), unquote(parts.password or "")
        return redact(url)

    def get(
        self,
        url: str,
        read: "Callable[[requests.Response], T]",
        headers: dict[str, str] | None = None,
        *,
        patient: bool = True,
    ) -> T:
        """Retries cover `read` too, since a connection can break in the middle of a body."""
        import requests  # slow to import

        settings = self.settings
        if settings.offline:
            raise HarnessError(f"{url} is not in the cache, and uv's settings say to stay offline")
        parts = urlsplit(url)
        insecure = {parts.hostname, parts.netloc} & {host.split("://")[-1] for host in settings.insecure_hosts}
        failure, pause = "", 0.0
        for attempt in range(settings.retries + 1 if patient else 1):
            self._cancel.check(after=pause)
            pause = 0.25 * 2**attempt
            try:
                with self._session.get(
                    url,
                    headers=headers,
                    auth=self._credentials.get(_origin(url)),
                    verify=False if insecure else settings.certificates or True,
                    cert=settings.client_certificate,
                    timeout=settings.timeout if patient else min(settings.timeout, 5),
                    stream=True,
                ) as response:
                    if response.ok:
                        return read(response)
                    failure = f"{response.status_code} {response.reason}"
                    if response.status_code in (404, 410):
                        raise Missing(f"{url}: {failure}")
                    if response.status_code in (401, 403):
                        failure += "; check the credentials for this index"
                    if response.status_code not in _TRANSIENT:
                        break
                    if response.headers.get("Retry-After", "").isdigit():
                        pause = min(int(response.headers["Retry-After"]), 20)
            except requests.exceptions.SSLError:
                failure = "its certificate is not trusted; set SSL_CERT_FILE or pip's cert"
                break
            except requests.RequestException as error:
                failure = (
                    "timed out" if isinstance(error, requests.Timeout) else f"no connection ({type(error).__name__})"
                )
        raise HarnessError(f"the index failed: {url}: {failure}")

    def download(self, url: str, to: Path) -> None:
        def write(response: "requests.Response") -> None:
            with to.open("wb") as file:
                for chunk in response.iter_content(2**20):
                    self._cancel.check()
                    file.write(chunk)

        if source := local_path(url):
            shutil.copyfile(source, to)
        else:
            self.get(url, write)

    @cached_property
    def _session(self) -> "requests.Session":
        import requests.adapters

        session = requests.Session()
        session.mount("https://", requests.adapters.HTTPAdapter(pool_maxsize=32))
        return session


class NoRanges(Exception):
    """The server sends only whole files."""


class RemoteFile(io.RawIOBase):
    """Enough of a file for `zipfile` to read one member of a large wheel without downloading it."""

    def __init__(self, http: Http, url: str, size: int) -> None:
        self._http, self._url, self._size, self._at = http, url, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        def partial(response: "requests.Response") -> bytes:
            if response.status_code != 206:
                raise NoRanges
            return response.content

        end = min(self._at + len(buffer), self._size)
        if end <= self._at:
            return 0
        data = self._http.get(
            self._url, partial, {"Range": f"bytes={self._at}-{end - 1}", "Accept-Encoding": "identity"}
        )
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
