"""The current environment: the one that is activated, or else the harness's own."""

import os
import platform
import re
import sys
from pathlib import Path

from packaging.utils import canonicalize_name

from harness.files import read_text


def active_prefix() -> Path:
    return Path(os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX") or sys.prefix)


def active_python() -> str:
    prefix = active_prefix()
    config = read_text(prefix / "pyvenv.cfg") if (prefix / "pyvenv.cfg").is_file() else ""
    conda = "\n".join(path.name for path in prefix.glob("conda-meta/python-3*.json"))
    found = re.search(r"(?m)^(?:version(?:_info)?\s*=\s*|python-)(3\.\d+(?:\.\d+)?)", f"{config}\n{conda}")
    return found[1] if found else platform.python_version()


def active_packages() -> dict[str, str]:
    prefix = active_prefix()
    sites = [*prefix.glob("lib/python3*/site-packages"), *prefix.glob("Lib/site-packages")]
    return installed(sys.path if prefix == Path(sys.prefix) else [str(site) for site in sites])


def installed(path: list[str]) -> dict[str, str]:
    """Read from the packages' metadata, so nothing of theirs runs."""
    from importlib import metadata

    found = reversed(list(metadata.distributions(path=path)))  # the first on the path wins
    return dict(sorted({canonicalize_name(each.name): each.version for each in found if each.name}.items()))
