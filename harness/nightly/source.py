"""Where the running harness was installed from, as a requirement that pip and tox can install.

The name alone is never used: it is not ours on PyPI, so it could install a stranger's package.
"""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement

from harness.errors import InputError, redact
from harness.git import GitFailed, git

NAME = "repro-harness"


def installed_source() -> str | None:
    """Return the address that the installer recorded in `direct_url.json`, or None for an install from an index.

    A clone on this machine is replaced by its remote, if that has the clone's commit.
    """
    try:
        origin = json.loads(metadata.distribution(NAME).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url, vcs = origin.get("url"), origin.get("vcs_info")
    if not url or urlsplit(url).query:  # a query is likely a signature, which is secret and expires
        return None
    if url.startswith("file:"):
        url = _remote_of(Path(url2pathname(urlsplit(url).path)), vcs["commit_id"] if vcs else "HEAD") or url
    if vcs and not url.startswith("git+"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    sha256 = origin.get("archive_info", {}).get("hashes", {}).get("sha256")
    fragment = "&".join(
        f"{key}={value}" for key, value in (("sha256", sha256), ("subdirectory", origin.get("subdirectory"))) if value
    )
    return _without_credentials(url) + (f"#{fragment}" if fragment else "")


def given_source(text: str) -> str:
    """Return the address in what a user typed: a URL, a path, or `repro-harness @ URL`."""
    url = re.sub(rf"^{NAME}\s*@\s*", "", text.strip())
    if url and Path(url).exists():
        return Path(url).resolve().as_uri()
    url = _git_url(url) if url.startswith("git@") or re.match(r"https?://.*\.git(@|$)", url) else url
    try:
        usable = "://" in url and Requirement(requirement(url)).url == url and not re.search(r"[\s{}]", url)
    except InvalidRequirement:
        usable = False
    if not usable:
        raise InputError(f'"{text}" is not a path or an address, such as git+https://HOST/OWNER/{NAME}@COMMIT')
    if _without_credentials(url) != url:
        raise InputError("the address holds credentials, which would be committed; give it without them")
    return url


def requirement(url: str) -> str:
    """Return the requirement that installs the harness from this address."""
    return f"{NAME} @ {url}"


def for_runner(url: str | None, root: Path) -> str | None:
    """Return what pip installs in a CI checkout of `root`, or None if the source is on this machine alone."""
    if not url or url.startswith("git+file:"):
        return None
    if not url.startswith("file:"):
        return requirement(url)
    path = Path(url2pathname(urlsplit(url).path))
    return f"./{path.relative_to(root).as_posix()}" if path.is_relative_to(root) else None


def _remote_of(folder: Path, revision: str) -> str | None:
    if not (folder / ".git").exists():
        return None
    try:
        commit = git(folder, "rev-parse", revision).decode().strip()
        holders = git(folder, "for-each-ref", "--contains", commit, "--format=%(refname:lstrip=2)", "refs/remotes")
        remotes = dict.fromkeys(each.partition("/")[0] for each in holders.decode().split())
        urls = [_git_url(git(folder, "remote", "get-url", each).decode().strip()) for each in remotes]
    except GitFailed:
        return None
    return next((f"{url}@{commit}" for url in urls if url.startswith(("git+https://", "git+ssh://"))), None)


def _git_url(remote: str) -> str:
    return "git+" + re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", remote)


def _without_credentials(url: str) -> str:
    return url if re.match(r"git\+ssh://[\w.-]+@", url) else redact(url)  # ssh's user name is no secret
