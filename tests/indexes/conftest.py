import os
from datetime import UTC, datetime

import msgspec
import pytest

from harness.environments.cache import Cache
from harness.environments.environments import Environments
from harness.environments.lock import Request
from harness.environments.settings import load_settings
from harness.environments.target import Interpreter, host_target
from tests.support.index import Index

PYTHON = Interpreter("3.11.0", "", "", host_target())
CUTOFF = datetime(2025, 1, 1, tzinfo=UTC)


class Commands:
    """Resolves in this process. Each call is like a new command: it shares only the cache with earlier ones."""

    python = PYTHON

    def __init__(self, root):
        self._cache, self.packages, self.by_url = Cache(root), {}, None

    def environments(self, **settings):
        found = Environments(self._cache, self.packages, None, msgspec.structs.replace(load_settings(), **settings))
        found.resolver.by_url = self.by_url
        return found

    def lock(self, *requirements, retry=False, cutoff=CUTOFF, **request):
        return self.environments().resolve(Request(requirements, PYTHON, cutoff, **request), retry=retry)

    def versions(self, *requirements, **request):
        return self.lock(*requirements, **request).versions

    def close(self):
        self._cache.close()


@pytest.fixture
def commands(tmp_path, monkeypatch, index):
    for name in [name for name in os.environ if name.upper().startswith(("PIP_", "UV_")) or "_PROXY" in name.upper()]:
        monkeypatch.delenv(name)
    own = {"PIP_CONFIG_FILE": os.devnull, "UV_NO_CONFIG": "1", "PIP_INDEX_URL": index.url, "PIP_RETRIES": "0"}
    for name, value in own.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PIP_KEYRING_PROVIDER", "disabled")
    monkeypatch.chdir(tmp_path)
    commands = Commands(tmp_path / "cache")
    yield commands
    commands.close()


@pytest.fixture
def other_index():
    index = Index()
    yield index
    index.close()
