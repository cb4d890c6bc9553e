"""From a platform's name to the thing that runs its trials."""

import logging
import threading

from harness.environments.cache import Cache
from harness.environments.pythons import Pythons
from harness.environments.target import HOST_OS
from harness.errors import HarnessError, InputError, Unavailable, nearest
from harness.platforms.base import Platform
from harness.spec.matrix import Matrix, PlatformSpec

log = logging.getLogger(__name__)


class Platforms:
    def __init__(self, matrix: Matrix, cache: Cache, *, require_isolation: bool = False) -> None:
        self.pythons = Pythons(cache)
        self._matrix, self._cache, self._require_isolation = matrix, cache, require_isolation
        self._opened: dict[str, Platform | HarnessError] = {}
        self._opening = threading.RLock()

    def spec(self, name: str) -> PlatformSpec:
        if name not in self._matrix.platforms:
            known = self._matrix.platforms
            raise InputError(f'unknown platform "{name}"{nearest(name, known) or "; there are " + ", ".join(known)}')
        return self._matrix.platforms[name]

    def get(self, name: str) -> Platform:
        """Raises Unavailable, with the command that would provide it."""
        with self._opening:
            if name not in self._opened:
                try:
                    self._opened[name] = self._open(self.spec(name))
                except HarnessError as error:
                    self._opened[name] = error
        opened = self._opened[name]
        if isinstance(opened, HarnessError):
            raise opened
        return opened

    def _open(self, spec: PlatformSpec) -> Platform:
        if spec.image or spec.build or spec.accelerator or spec.os != HOST_OS:
            raise Unavailable(f"this {HOST_OS} host cannot provide it")
        return self._host()

    def _host(self) -> Platform:
        from harness.platforms.bubblewrap import Bubblewrap
        from harness.platforms.linux import Linux

        try:
            if HOST_OS != "linux":
                raise Unavailable(f"there is no sandbox for {HOST_OS}; a platform with an image has one")
            return Linux(self._cache, self.pythons, Bubblewrap(self._cache))
        except Unavailable as error:
            if self._require_isolation:
                raise HarnessError(f"isolation is required, but {error}") from None
            log.warning("repros will run without isolation, able to reach the network and your files: %s", error)
        from harness.platforms.native import Native

        return Native(self._cache, self.pythons)
