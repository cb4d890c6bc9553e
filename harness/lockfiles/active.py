"""Reads the current environment: the one that is activated, or else the harness's own."""

import os
import platform
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from packaging.utils import canonicalize_name

from harness.files import read_text

if TYPE_CHECKING:
    from importlib.metadata import Distribution


def active_prefix() -> Path:
    return Path(os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX") or sys.prefix)


def active_python() -> str:
    prefix = active_prefix()
    config = read_text(prefix / "pyvenv.cfg") if (prefix / "pyvenv.cfg").is_file() else ""
    conda = "\n".join(path.name for path in prefix.glob("conda-meta/python-3*.json"))
    found = re.search(r"(?m)^(?:version(?:_info)?\s*=\s*|python-)(3\.\d+(?:\.\d+)?)", f"{config}\n{conda}")
    return found[1] if found else platform.python_version()


def active_packages() -> dict[str, str]:
    """Return the version of each package of the current environment."""
    return installed(_active_path())


def active_unpublished() -> frozenset[str]:
    """Return the packages of the current environment that were installed from a folder, a repository or a URL."""
    return frozenset(name for name, each in _distributions(_active_path()).items() if _is_unpublished(each))


def installed(path: list[str]) -> dict[str, str]:
    """Return the version of each package on an import path. It is read from metadata, so none of their code runs."""
    return {name: each.version for name, each in _distributions(path).items()}


def _active_path() -> list[str]:
    prefix = active_prefix()
    if prefix == Path(sys.prefix):
        return sys.path
    sites = [*prefix.glob("lib/python3*/site-packages"), *prefix.glob("Lib/site-packages")]
    # `setup.py develop` leaves a package's metadata in its checkout, and a link to it here.
    linked = [site / read_text(link).partition("\n")[0] for site in sites for link in site.glob("*.egg-link")]
    return list(map(str, (*sites, *linked)))


def _distributions(path: list[str]) -> "dict[str, Distribution]":
    from importlib import metadata

    found = reversed(list(metadata.distributions(path=path)))  # the first on the path wins
    return dict(sorted({canonicalize_name(name): each for each in found if (name := each.name)}.items()))


def _is_unpublished(package: "Distribution") -> bool:
    if (package.read_text("INSTALLER") or "").strip() == "conda":  # it records the folder in which it was built
        return False
    in_checkout = Path(str(package.locate_file(""))).name not in ("site-packages", "dist-packages")
    return bool(package.read_text("direct_url.json") or (in_checkout and package.read_text("SOURCES.txt")))
