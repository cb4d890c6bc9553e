"""Makes all requests to indexes. Credentials stay in here, and every failure leaves as a HarnessError."""

import io
import re
import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from harness.cancel import CancelToken
from harness.environments.credentials import Credentials
from harness.environments.settings import Settings
from harness.errors import HarnessError

if TYPE_CHECKING:
    import requests

T = TypeVar("T")
_TRANSIENT = (408, 429, 500, 502, 503, 504)


class Refused(HarnessError):
    """The server answered with an error status."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Missing(Refused):
    """The server answered that there is no such thing."""


class Unreachable(HarnessError):
    """No answer came from the server."""


class BadBody(Exception):
    """The body is not what was asked for, such as a maintenance page. Asking again may help."""


def local_path(url: str) -> Path | None:
    """Return the path of a `file:` URL, and None for any other."""
    if not url.startswith("file:"):
        return None
    from urllib.request import url2pathname

    return Path(url2pathname(urlsplit(url).path))


class Http:
    """Fetches URLs with the user's credentials, proxies, certificates and retries."""

    def __init__(self, settings: Settings, cancel: CancelToken) -> None:
        self.settings, self._cancel = settings, cancel
        self.credentials = Credentials(settings.keyring)

    def public(self, url: str) -> str:
        """Return the URL without its credentials, which are kept for later requests to that server."""
        return self.credentials.take(url)

    def get(
        self,
        url: str,
        read: "Callable[[requests.Response], T]",
        headers: dict[str, str] | None = None,
        *,
        patient: bool = True,
    ) -> T:
        """Fetch a URL and return what `read` makes of the response.

        Retries cover `read` too, since a connection can break in the middle of a body. Without `patient` there is one
        short attempt.
        """
        if self.settings.offline:
            raise Unreachable(f"{url} is not in the cache, and uv's settings say to stay offline")
        import requests  # slow to import

        failed, pause = f"the index failed: {url}:", 0.0
        for attempt in range(max(self.settings.retries, 0) + 1 if patient else 1):
            self._cancel.check(after=pause)
            pause = 0.25 * 2**attempt
            try:
                with self._send(url, headers, patient) as response:
                    if response.ok:
                        return read(response)
                    status, answer = response.status_code, f"{response.status_code} {response.reason}"
                    if status in (404, 410):
                        raise Missing(f"{url}: {answer}", status)
                    failure: HarnessError = Refused(f"{failed} {answer}{self._advice(url, status)}", status)
                    if status not in _TRANSIENT:
                        break
                    if response.headers.get("Retry-After", "").isdigit():
                        pause = min(int(response.headers["Retry-After"]), 20)
            except BadBody as error:
                failure = HarnessError(f"{failed} {error}")
            except requests.exceptions.SSLError:
                raise Unreachable(f"{failed} its certificate is not trusted; set SSL_CERT_FILE or pip's cert") from None
            except requests.exceptions.InvalidSchema as error:  # also a SOCKS proxy without PySocks
                raise Unreachable(f"{failed} {error}") from None
            except requests.Timeout:
                failure = Unreachable(f"{failed} timed out")
            except requests.RequestException as error:
                failure = Unreachable(f"{failed} no connection ({type(error).__name__})")
        raise failure

    def download(self, url: str, to: Path) -> None:
        """Save a remote or local file at `to`."""

        def write(response: "requests.Response") -> None:
            with to.open("wb") as file:
                for chunk in response.iter_content(2**20):
                    self._cancel.check()
                    file.write(chunk)

        if source := local_path(url):
            shutil.copyfile(source, to)
        else:
            self.get(url, write)

    def _send(self, url: str, headers: dict[str, str] | None, patient: bool) -> "requests.Response":
        """Send one request, and another with keyring's credentials if the server asks for some."""
        from requests.auth import HTTPBasicAuth
        from requests.utils import should_bypass_proxies

        settings, parts = self.settings, urlsplit(url)
        insecure = {parts.hostname, parts.netloc} & {host.split("://")[-1] for host in settings.insecure_hosts}
        proxies = dict(settings.proxies)
        if settings.no_proxy:
            proxies["no_proxy"] = settings.no_proxy
        if proxies and should_bypass_proxies(url, settings.no_proxy):
            proxies = {"no_proxy": parts.hostname or ""}

        def send(login: tuple[str, str] | None) -> "requests.Response":
            return self._session.get(
                url,
                headers=headers,
                auth=login and HTTPBasicAuth(*(part.encode() for part in login)),
                proxies=dict(proxies),
                verify=False if insecure else settings.certificates or True,
                cert=settings.client_certificate,
                timeout=settings.timeout if patient else min(settings.timeout, 5),
                stream=True,
            )

        response = send(sent := self.credentials.login(url))
        if response.status_code == 401 and (login := self.credentials.ask_keyring(url)) and login != sent:
            response.close()
            return send(login)
        return response

    def _advice(self, url: str, status: int) -> str:
        if unset := re.search(r"\$\{(\w+)\}", " ".join((url, *(self.credentials.login(url) or ())))):
            return f"; set the variable {unset[1]}"
        if status == 407:
            return "; check the credentials for the proxy"
        return "; check the credentials for this index" if status in (401, 403) else ""

    @cached_property
    def _session(self) -> "requests.Session":
        from harness.environments.tls import new_session

        return new_session()


class NoRanges(Exception):
    """The server sends only whole files."""


class RemoteFile(io.RawIOBase):
    """Reads parts of a remote file, so that `zipfile` can take one member of a large wheel without downloading it."""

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
