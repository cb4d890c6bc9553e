"""Reads uv's and pip's configuration files, from the places and in the order that those tools do."""

import configparser
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs

from harness.errors import InputError
from harness.files import read_text


def is_true(value: object) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on")


def as_url(location: str, folder: Path = Path()) -> str:
    """Return a URL as it is, and a path, which is relative to `folder`, as a file URL."""
    return location if re.match(r"\w{2,}:", location) else (folder / Path(location).expanduser()).resolve().as_uri()


def uv_config() -> dict[str, Any]:
    """Return uv's settings from all of its files. Nearer files win, and their lists come first."""
    merged: dict[str, Any] = {}
    for path, table in _uv_tables():
        try:
            settings = _with_urls(table | table.get("pip", {}), path.parent)
        except (KeyError, TypeError):
            raise InputError(f"{path}: each of uv's indexes must be a table with a url") from None
        for key, value in settings.items():
            merged[key] = merged.get(key, []) + value if isinstance(value, list) else merged.get(key, value)
    return merged


def pip_config() -> dict[str, str]:
    """Return pip's settings. Later ones win: the machine, the user, the environment, PIP_CONFIG_FILE, variables."""
    name = "pip.ini" if os.name == "nt" else "pip.conf"
    folders: list[str | Path] = [
        *platformdirs.site_config_dir("pip", False, multipath=True).split(os.pathsep),
        "/etc",
        Path.home() / ("pip" if os.name == "nt" else ".pip"),
        Path.home() / ".config" / "pip",
        platformdirs.user_config_dir("pip", False, roaming=True),
        sys.prefix,
    ]
    explicit = os.environ.get("PIP_CONFIG_FILE")
    paths = [] if explicit == os.devnull else [*(Path(folder, name) for folder in folders), Path(explicit or "")]
    parser = configparser.RawConfigParser(strict=False)
    for path in filter(os.path.isfile, paths):
        try:
            parser.read_string(read_text(path), str(path))
        except configparser.Error as error:
            raise InputError(f"{path}: {error}") from None
    pairs = [pair for section in ("global", "install") if parser.has_section(section) for pair in parser.items(section)]
    pairs += [(key[4:], value) for key, value in os.environ.items() if key.startswith("PIP_") and value]
    return {key.lower().replace("_", "-"): value for key, value in pairs}


def _uv_tables() -> Iterator[tuple[Path, dict[str, Any]]]:
    if explicit := os.environ.get("UV_CONFIG_FILE"):
        yield Path(explicit), _toml(Path(explicit))
    elif not is_true(os.environ.get("UV_NO_CONFIG")):
        for folder in (Path.cwd(), *Path.cwd().parents):
            own, project = folder / "uv.toml", folder / "pyproject.toml"
            if table := _toml(own) or _toml(project).get("tool", {}).get("uv"):
                yield own if own.is_file() else project, table
                break
        user = os.environ.get("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME") or Path.home() / ".config"
        for path in (Path(user, "uv", "uv.toml"), Path(os.environ.get("PROGRAMDATA", "/etc"), "uv", "uv.toml")):
            yield path, _toml(path)


def _with_urls(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Turn the paths of a file's indexes into URLs, since they are relative to that file."""
    return table | {
        "index": [index | {"url": as_url(index["url"], folder)} for index in table.get("index", [])],
        "find-links": [as_url(each, folder) for each in table.get("find-links", [])],
    }


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path)) if os.path.isfile(path) else {}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
