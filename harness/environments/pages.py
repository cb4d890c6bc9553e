"""Reading a package's page on a simple index, or a find-links folder."""

import re
from datetime import UTC, datetime
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

import msgspec
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from harness.environments.lock import Distribution
from harness.errors import HarnessError

ACCEPT = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"
_SDIST = r"\.(?:tar\.gz|tgz|tar\.bz2|tar\.xz|zip)"


class _File(msgspec.Struct, rename="kebab"):
    filename: str
    url: str
    hashes: dict[str, str] = {}
    upload_time: str | None = None
    requires_python: str | None = None
    yanked: bool | str | None = False
    core_metadata: bool | dict[str, str] | None = False
    size: int | None = None


class _Page(msgspec.Struct):
    files: list[_File]


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.files: list[_File] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        link = dict(attrs)
        if tag == "a" and link.get("href"):
            url, fragment = urldefrag(link["href"] or "")
            algorithm, _, value = fragment.partition("=")
            filename = unquote(url.partition("?")[0].rpartition("/")[2])
            self.files.append(
                _File(
                    filename,
                    url,
                    {algorithm: value},
                    link.get("data-upload-time"),
                    link.get("data-requires-python"),
                    "data-yanked" in link,
                    link.get("data-core-metadata", "false") != "false",
                )
            )


def parse_page(name: str, body: bytes, url: str) -> list[Distribution]:
    try:
        if body.lstrip().startswith(b"{"):
            listed = msgspec.json.decode(body, type=_Page).files
        else:
            links = _Links()
            links.feed(body.decode(errors="replace"))
            listed = links.files
        return [
            Distribution(
                file.filename,
                version,
                urldefrag(urljoin(url, file.url))[0] if "#" in file.url or "://" not in file.url else file.url,
                file.hashes.get("sha256", ""),
                _time(file.upload_time) if file.upload_time else None,
                file.requires_python or "",
                bool(file.yanked),
                bool(file.core_metadata),
                file.size,
            )
            for file in listed
            if (version := version_in(file.filename, name))
        ]
    except ValueError as error:
        raise HarnessError(f"the index failed: {url} is not a package's page: {error}") from None


def list_folder(name: str, folder: Path) -> list[Distribution]:
    """List the package's wheels and sdists that lie in a folder."""
    return [
        Distribution(path.name, version, path.as_uri())
        for path in sorted(folder.iterdir())
        if (version := version_in(path.name, name))
    ]


def version_in(filename: str, name: str) -> str | None:
    """The version, if this is a wheel or an sdist of that package. Old files spell names in every way."""
    spelt = "[-_.]+".join(map(re.escape, canonicalize_name(name).split("-")))
    match = re.fullmatch(rf"{spelt}-(?:([^-/\\]+)(?:-[^-/\\]+){{3,4}}\.whl|([^/\\]+){_SDIST})", filename, re.IGNORECASE)
    try:
        return str(Version(match[1] or match[2])) if match else None
    except InvalidVersion:
        return None


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)
