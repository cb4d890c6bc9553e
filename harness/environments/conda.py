"""Programs from conda-forge, for machines that lack them and for systems other than the host's."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Any

import msgspec

from harness.environments import tools
from harness.environments.cache import Cache, remove
from harness.environments.target import Target
from harness.errors import HarnessError, Unavailable


class Guest(msgspec.Struct, frozen=True):
    """A system that is not the host, and where the prefix will be mounted in it."""

    target: Target
    mount: PurePath | None  # None where it runs from the cache, as Intel programs do on Apple silicon

    @property
    def subdir(self) -> str:
        if self.target.os == "windows":
            return "win-64"
        if self.target.os == "macos":
            return "osx-64" if self.target.arch == "x86_64" else "osx-arm64"
        return "linux-64" if self.target.arch == "x86_64" else f"linux-{self.target.arch}"

    @property
    def system(self) -> tuple[str, str]:
        """Return the system as a virtual package. conda-forge builds for two glibcs, so images can share a prefix."""
        if self.target.os == "windows":
            return "__win", "10"
        if self.target.os == "macos":
            return "__osx", "10.16"
        return "__glibc", "2.28" if int(self.target.libc.split(".")[1]) >= 28 else "2.17"


def install(
    cache: Cache,
    name: str,
    specs: Sequence[str],
    guest: Guest | None = None,
    finish: Callable[[Path], object] | None = None,
) -> Path:
    """Return the prefix `tools/NAME` of the cache, installing it for the guest or the host unless it is there whole."""
    name = f"{name}-{guest.subdir}-{guest.system[1]}" if guest else name
    prefix = cache.root / "tools" / name
    if not tools.is_whole(cache, prefix):
        with cache.locked(f"tools/{name}"):
            if not tools.is_whole(cache, prefix):
                import asyncio

                remove(prefix)
                with cache.scratch() as scratch:
                    asyncio.run(_install(specs, guest, prefix, scratch))
                if finish:
                    finish(prefix)
                tools.mark_whole(prefix)
    return prefix


async def _install(specs: Sequence[str], guest: Guest | None, prefix: Path, scratch: Path) -> None:
    import rattler
    from rattler.exceptions import SolverError

    solving: dict[str, Any] = {"virtual_packages": rattler.VirtualPackage.detect()}
    installing: dict[str, Any] = {}
    if guest:
        name, version = guest.system
        system = rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        solving = {"platforms": [guest.subdir, "noarch"], "virtual_packages": [system]}
        installing = {"platform": rattler.Subdir(guest.subdir), "alternative_target_prefix": guest.mount}
    try:
        gateway = rattler.Gateway(cache_dir=scratch / "repodata")
        records = await rattler.solve(["conda-forge"], specs, gateway=gateway, **solving)
        if guest:  # pip and its kin are of no use there, and would be linked for the host
            records = [each for each in records if not each.noarch.python]
        await rattler.install(records, prefix, scratch / "packages", show_progress=False, **installing)
    except SolverError:
        raise Unavailable(f"conda-forge has no {' '.join(specs)} for this system") from None
    except Exception as error:  # rattler's errors share no base class
        raise HarnessError(f"could not fetch {' '.join(specs)} from conda-forge: {error}") from None
