"""Programs from conda-forge, for machines that lack them."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from harness.environments.cache import Cache, remove
from harness.errors import HarnessError, Unavailable


def install(
    cache: Cache, name: str, specs: Sequence[str], subdir: Any = None, finish: Callable[[Path], object] | None = None
) -> Path:
    """The prefix `tools/NAME` in the cache, installed for `subdir` (the host's) unless it is there already."""
    prefix = cache.root / "tools" / name
    done = prefix / ".complete"  # a prefix cannot be moved, so it is marked when whole
    if not done.exists():
        with cache.locked(f"tools/{name}"):
            if not done.exists():
                remove(prefix)
                with cache.scratch() as scratch:
                    asyncio.run(_install(specs, subdir, prefix, scratch))
                if finish:
                    finish(prefix)
                done.touch()
    return prefix


async def _install(specs: Sequence[str], subdir: Any, prefix: Path, scratch: Path) -> None:
    import rattler
    from rattler.exceptions import SolverError

    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=scratch / "repodata"),
            platforms=[subdir, "noarch"] if subdir else None,
            virtual_packages=None if subdir else rattler.VirtualPackage.detect(),
        )
        platform = rattler.Subdir(subdir) if subdir else None
        await rattler.install(records, prefix, scratch / "packages", platform=platform, show_progress=False)
    except SolverError:
        raise Unavailable(f"conda-forge has no {' '.join(specs)} for this system") from None
    except Exception as error:  # rattler's errors share no base class
        raise HarnessError(f"could not fetch {' '.join(specs)} from conda-forge: {error}") from None
