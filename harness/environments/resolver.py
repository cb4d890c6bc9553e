"""Turns a request into a lock, and remembers the locks of past dates."""

from collections.abc import Mapping
from datetime import UTC, datetime

import msgspec

from harness.environments.cache import Cache
from harness.environments.index import Index
from harness.environments.lock import Lock, Pin, Request
from harness.environments.store import Store
from harness.environments.target import Interpreter
from harness.errors import Uninstallable, redact
from harness.files import digest
from harness.spec.matrix import Package

_POLICY = 2  # raise it when the same request should resolve differently


class _Resolved(msgspec.Struct):
    lock: Lock | None
    failure: str = ""


class Resolver:
    def __init__(self, cache: Cache, index: Index, store: Store, packages: Mapping[str, Package]) -> None:
        self._cache, self._index, self._store, self._packages = cache, index, store, packages
        self._inputs = digest(_POLICY, index.settings.id, redact(msgspec.json.encode(packages).decode()))

    def resolve(self, request: Request, *, retry: bool = False) -> Lock:
        """Raises Uninstallable. The answer for a past date is remembered; `retry` forgets one that was a failure."""
        if request.cutoff is None or request.cutoff > datetime.now(UTC):
            return self._resolve(request)
        python = msgspec.structs.replace(request.python, executable="", prefix="")
        name = f"locks/{digest(self._inputs, msgspec.structs.replace(request, python=python))}.json"
        resolved = self._cache.load(name, _Resolved)
        if not resolved or (retry and not resolved.lock):
            try:
                resolved = _Resolved(self._resolve(request))
            except Uninstallable as error:
                resolved = _Resolved(None, str(error))
            self._cache.save(name, resolved)
        if not resolved.lock:
            raise Uninstallable(resolved.failure)
        return resolved.lock

    def pinned(self, versions: Mapping[str, str], python: Interpreter, local: tuple[Pin, ...] = ()) -> Lock:
        """Exactly these packages, whether or not they are consistent."""
        pins = tuple(f"{name}=={version}" for name, version in versions.items())
        return self._resolve(Request(pins, python, local=local, no_deps=True))

    def _resolve(self, request: Request) -> Lock:
        from harness.environments.resolution import Resolution  # starts uv's machinery, which cached locks do without

        return Resolution(request, self._index, self._store, self._cache, self._packages).lock()
