"""Reads a package's page on a simple index, or a find-links folder."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

import msgspec
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from harness.environments.http import BadBody
from harness.environments.lock import Distribution
from harness.files import digest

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
    """Collects the links of an HTML page, and what shows whether it is a whole list of files."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.files: list[_File] = []
        self.base, self.text = "", list[str]()
        self.feed(html)
        lower = html.lower()
        # HTML may leave out its last end tags, but cannot end inside a tag or a link.
        in_link = lower.rfind("<a ") > max(lower.rfind(end) for end in ("</a>", "</body>", "</html>"))
        self.cut_short = lower.rfind("<") > lower.rfind(">") or (in_link and ("</a>" in lower or "<body" in lower))

    def handle_data(self, data: str) -> None:
        self.text += data.split()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        link = dict(attrs)
        if tag == "base":
            self.base = self.base or link.get("href") or ""
        elif tag == "a" and link.get("href"):
            url, fragment = urldefrag(link["href"] or "")
            metadata = link.get("data-core-metadata", link.get("data-dist-info-metadata", "false")) or "true"
            self.files.append(
                _File(
                    unquote(url.partition("?")[0].rpartition("/")[2]),
                    url,
                    _hashes(fragment),
                    link.get("data-upload-time"),
                    link.get("data-requires-python"),
                    "data-yanked" in link,
                    _hashes(metadata) or metadata != "false",
                )
            )


@lru_cache(maxsize=2)  # a flat page is read for every package
def _links(body: bytes) -> _Links:
    return _Links(body.decode(errors="replace"))


def parse_page(name: str, body: bytes, url: str, *, flat: bool = False) -> list[Distribution]:
    """Return the package's files on a JSON or HTML page. Raises BadBody for what is not such a page, or not all of it.

    A `flat` page lists the files of many packages, so it need not mention this one.
    """
    try:
        if body.lstrip().startswith(b"{"):
            return _distributions(name, msgspec.json.decode(body, type=_Page).files, url)
        links = _links(body)
        found = _distributions(name, links.files, urljoin(url, links.base))
    except (ValueError, RecursionError) as error:
        raise BadBody(f"it is not a package's page: {error}") from None
    if links.cut_short:
        raise BadBody("the page is cut short")
    if found or flat:
        return found
    text = " ".join(links.text)
    if not body.strip() or (text and canonicalize_name(name) not in canonicalize_name(text)):
        raise BadBody(f'it is not a package\'s page: "{text[:80]}"')
    return []


def _distributions(name: str, listed: list[_File], base: str) -> list[Distribution]:
    found = []
    for file in listed:
        if version := version_in(file.filename, name):
            url = urldefrag(urljoin(base, file.url))[0] if "#" in file.url or "://" not in file.url else file.url
            sha256, metadata = file.hashes.get("sha256", "").lower(), file.core_metadata
            found.append(
                Distribution(
                    file.filename,
                    version,
                    url,
                    sha256,
                    _time(file.upload_time) if file.upload_time else None,
                    file.requires_python or "",
                    bool(file.yanked),
                    bool(metadata),
                    file.size,
                    content=digest(file.filename, file.hashes) if file.hashes and not sha256 else "",
                    metadata_sha256=metadata.get("sha256", "") if isinstance(metadata, dict) else "",
                )
            )
    return found


def _hashes(text: str) -> dict[str, str]:
    return dict(re.findall(r"(?:^|&)(md5|sha\w+|blake2\w+)=([0-9a-fA-F]+)", text))


def list_folder(name: str, folder: Path) -> list[Distribution]:
    """List the package's wheels and sdists that lie in a folder."""
    return [
        Distribution(path.name, version, path.as_uri())
        for path in sorted(folder.iterdir())
        if (version := version_in(path.name, name))
    ]


def version_in(filename: str, name: str) -> str | None:
    """Return the version, if this is a wheel or an sdist of that package."""
    match = _file_pattern(name).fullmatch(filename)
    try:
        return str(Version(match[1] or match[2])) if match else None
    except InvalidVersion:
        return None


@lru_cache(maxsize=256)
def _file_pattern(name: str) -> re.Pattern[str]:
    spelt = "[-_.]+".join(map(re.escape, canonicalize_name(name).split("-")))  # old files spell names in every way
    return re.compile(rf"{spelt}-(?:([^-/\\]+)(?:-[^-/\\]+){{3,4}}\.whl|([^/\\]+){_SDIST})", re.IGNORECASE)


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)
