"""Keeps the user names and passwords of indexes, taken from their URLs or from the `keyring` program."""

import json
import os
import shutil
import subprocess
import threading
from urllib.parse import unquote, urlsplit

from harness.errors import redact

Login = tuple[str, str]


class Credentials:
    def __init__(self, keyring: bool) -> None:
        self._keyring = keyring
        self._known: dict[str, dict[str, Login | None]] = {}  # by origin, then by the URL of an index
        self._asked: dict[str, Login | None] = {}  # keyring's answers, by the URL of an index
        self._asking = threading.Lock()

    def take(self, url: str) -> str:
        """Keep the URL's credentials for later requests, and return it without them."""
        parts = urlsplit(url)
        if parts.username or parts.password:
            login = unquote(parts.username or ""), unquote(parts.password or "")
            self._known.setdefault(origin(url), {})[redact(url)] = login
        return redact(url)

    def add_index(self, url: str) -> None:
        """Note an index, under whose URL keyring may hold a password."""
        self._known.setdefault(origin(url), {}).setdefault(self.take(url), None)

    def login(self, url: str) -> Login | None:
        """Return the credentials of the index on this origin whose URL is most like this one."""
        known = self._known.get(origin(url), {})
        signed = [index for index, login in list(known.items()) if login]
        return known[_nearest(url, signed)] if signed else None

    def ask_keyring(self, url: str) -> Login | None:
        """Return keyring's credentials for a URL that was refused. It is asked once for each index."""
        known, (user, password) = self._known.setdefault(origin(url), {}), self.login(url) or ("", "")
        index = _nearest(url, list(known) or [url])
        with self._asking:
            if index not in self._asked and self._keyring and not password:
                services = (index, urlsplit(url).netloc)
                self._asked[index] = next(filter(None, (_from_keyring(each, user) for each in services)), None)
                known[index] = self._asked[index] or known.get(index)
            return self._asked.get(index)


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _nearest(url: str, indexes: list[str]) -> str:
    """Return the index whose URL has the longest start in common with this one."""
    return max(indexes, key=lambda index: len(os.path.commonprefix([index, url])))  # noqa: RUF071 - URLs, not paths


def _from_keyring(service: str, user: str) -> Login | None:
    """Run the `keyring` on PATH, as pip and uv do, since its back ends are installed beside it."""
    if not (program := shutil.which("keyring")):
        return None
    command = [program, "get", service, user] if user else [program, "--mode=creds", "--output=json", "get", service]
    try:
        printed = subprocess.run(
            command,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=True,
        ).stdout
        found = {"username": user, "password": printed.rstrip("\n")} if user else json.loads(printed)
    except (OSError, subprocess.SubprocessError, ValueError):
        return None
    return found["username"], found["password"]
