"""From a platform's name to the thing that runs its trials."""

import logging
import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from harness.environments.cache import Cache
from harness.environments.pythons import Pythons
from harness.environments.target import HOST_OS
from harness.errors import HarnessError, InputError, Unavailable
from harness.platforms.base import Platform
from harness.spec.matrix import Matrix, PlatformSpec
from harness.spec.project import BUNDLED

if TYPE_CHECKING:
    from harness.platforms.bubblewrap import Bubblewrap
    from harness.platforms.cuda import TakesGpus
    from harness.platforms.engine import Engine

log = logging.getLogger(__name__)

_ELSEWHERE = {
    "linux": "it takes a Linux host; " + ("`wsl --install` provides one" if HOST_OS == "windows" else "try an image"),
    "windows": "it takes a Windows host, or a Linux one with Wine",
    "macos": "it takes a Mac, such as a CI runner with `runs-on: macos-latest`",
}
_NO_IMAGES = {
    "linux": "a Linux image cannot mount environments made on Windows; `wsl --install` provides a Linux host",
    "windows": "it takes a Windows host whose engine runs Windows containers",
    "macos": "there are no images of macOS",
}


class Platforms:
    def __init__(
        self, matrix: Matrix, cache: Cache, *, require_isolation: bool = False, folder: Path = BUNDLED
    ) -> None:
        """`folder` is that of matrix.yaml."""
        self._folder = folder
        self.pythons = Pythons(cache)
        self._matrix, self._cache, self._require_isolation = matrix, cache, require_isolation
        self._opened: dict[str, Platform | HarnessError] = {}
        self._opening = threading.RLock()

    def spec(self, name: str) -> PlatformSpec:
        return self._matrix.platform(name)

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

    def engine(self, spec: PlatformSpec) -> "Engine":
        """One that can run this platform's image. Raises Unavailable."""
        if spec.os == "macos" or (spec.os == "windows") != (HOST_OS == "windows"):
            raise Unavailable(_NO_IMAGES[spec.os])
        from harness.platforms.engine import Engine

        engine = Engine(self._cache)
        if engine.info["OSType"] != spec.os:
            raise Unavailable(f"the container engine runs {engine.info['OSType']} images; switch it to {spec.os} ones")
        return engine

    def dockerfile(self, spec: PlatformSpec) -> Path | None:
        """`build` is a Dockerfile or its folder, beside the project's matrix.yaml or else the packaged one."""
        if not spec.build:
            return None
        for path in (self._folder / spec.build, BUNDLED / spec.build):
            if (found := path / "Dockerfile" if path.is_dir() else path).is_file():
                return found
        raise InputError(f'matrix.yaml: build: there is no Dockerfile at "{spec.build}"')

    def _open(self, spec: PlatformSpec) -> Platform:
        """Each kind is imported only here, since most commands need one."""
        if spec.os == "windows" and HOST_OS == "linux" and not (spec.image or spec.build):
            from harness.platforms.wine import Wine, find_wine

            if spec.accelerator:
                raise Unavailable("Wine has no CUDA; a Windows host with a GPU provides it")
            return Wine(self._cache, *find_wine(), self._sandbox)
        if not spec.accelerator:
            return self._system(spec)
        from harness.platforms.cuda import Cuda
        from harness.platforms.gpus import detect

        gpus = detect()
        return Cuda(self._cache, self._system(spec), gpus)

    def _system(self, spec: PlatformSpec) -> "TakesGpus":
        if spec.image or spec.build:
            from harness.platforms.image import Image

            engine = self.engine(spec)
            engine.remove_abandoned()
            return Image(self._cache, engine, engine.image(spec.image, self.dockerfile(spec)))
        if spec.os != HOST_OS:
            raise Unavailable(_ELSEWHERE[spec.os])
        if self._sandbox:
            from harness.platforms.linux import Linux

            return Linux(self._cache, self.pythons, self._sandbox)
        from harness.platforms.native import Native

        return Native(self._cache, self.pythons)

    @cached_property
    def _sandbox(self) -> "Bubblewrap | None":
        from harness.platforms.bubblewrap import Bubblewrap

        try:
            return Bubblewrap(self._cache)
        except Unavailable as error:
            if self._require_isolation:
                raise HarnessError(f"isolation is required, but {error}") from None
            log.warning("repros will run without isolation, able to reach the network and your files: %s", error)
            return None
