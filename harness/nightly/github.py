"""Requests to GitHub's API about the repository of the running workflow."""

from collections.abc import Mapping
from typing import Any

import requests

from harness.errors import HarnessError, InputError


class GitHub:
    """A session with the workflow's token. `advice` says what to change where GitHub refuses."""

    def __init__(self, environ: Mapping[str, str], advice: str) -> None:
        names = ("GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_TOKEN")
        if missing := [name for name in names if not environ.get(name)]:
            raise InputError(f"set {', '.join(missing)}, as in a GitHub workflow; --dry-run needs none")
        api, self.repository, token = (environ[name] for name in names)
        self.url, self._advice = f"{api.rstrip('/')}/repos/{self.repository}", advice
        self._session = requests.Session()
        self._session.headers.update({"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"})

    def request(self, method: str, url: str, **options: Any) -> requests.Response:
        response = self._session.request(method, url, timeout=60, **options)
        if not response.ok:
            raise HarnessError(f"GitHub answered {response.status_code} to {method} {url}; {self._advice}")
        return response
