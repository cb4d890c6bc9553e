"""Fetch an issue from GitHub as the text of a report."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
import requests

from harness.errors import HarnessError, InputError, redact

T = TypeVar("T")
_ISSUE_PATH = re.compile(r"/(?P<repository>[\w.-]+/[\w.-]+)/(?:issues|pull)/(?P<number>\d+)/?")


class _User(msgspec.Struct):
    login: str = ""


class _Comment(msgspec.Struct):
    body: str | None = None
    user: _User | None = None


class _Issue(_Comment):
    title: str = ""
    created_at: datetime | None = None
    comments: int = 0


def fetch_issue(url: str, environ: Mapping[str, str]) -> str:
    """Return the issue's title, address, date and text, and then its author's own comments.

    Other people's comments are left out, since they often tell of other bugs.
    """
    parts = urlsplit(redact(url))
    if not (path := _ISSUE_PATH.fullmatch(parts.path)):
        raise InputError(f"{redact(url)}: this is not the address of a GitHub issue; save the report as a file")
    api, token = _api_for(parts.scheme, parts.netloc, environ)
    address = f"{api}/repos/{path['repository']}/issues/{path['number']}"
    issue = _get(address, token, _Issue)
    comments = _get(f"{address}/comments?per_page=100", token, list[_Comment]) if issue.comments else []
    filed = f" on {issue.created_at.date()}" if issue.created_at else ""
    opening = (
        f"# {' '.join(issue.title.split())}\nReported at {parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}{filed}"
    )
    return "\n\n".join([opening, *(each.body or "" for each in (issue, *comments) if each.user == issue.user)])


def _api_for(scheme: str, host: str, environ: Mapping[str, str]) -> tuple[str, str | None]:
    """Return the API that serves a host's issues, and the token if it is meant for that API."""
    own = (environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
    if host in ("github.com", "www.github.com") or urlsplit(own).netloc in (host, f"api.{host}"):
        return own, environ.get("GITHUB_TOKEN") or environ.get("GH_TOKEN")
    return f"{scheme}://{host}/api/v3", None  # GitHub Enterprise Server


def _get(url: str, token: str | None, kind: type[T]) -> T:
    headers = {"Accept": "application/vnd.github+json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        response = requests.get(url, headers=headers, timeout=30)
    except requests.RequestException as error:
        raise HarnessError(f"{url}: no answer ({type(error).__name__}); save the report as a file instead") from None
    if response.status_code in (404, 410):
        raise InputError(f"{url}: there is no such issue; for a private repository, set GITHUB_TOKEN")
    if not response.ok:
        advice = "; set or check GITHUB_TOKEN" if response.status_code in (401, 403, 429) else ""
        raise HarnessError(f"{url}: GitHub answered {response.status_code} {response.reason}{advice}")
    try:
        return msgspec.json.decode(response.content, type=kind)
    except msgspec.DecodeError as error:
        raise HarnessError(f"{url}: the answer is not an issue: {error}") from None
