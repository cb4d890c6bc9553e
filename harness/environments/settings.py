"""The user's index, mirror, find-links and certificate settings: uv's where there are any, and pip's."""

import configparser
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
import platformdirs

from harness.errors import InputError, redact
from harness.files import digest, read_text


class Settings(msgspec.Struct, frozen=True):
    """URLs here may hold credentials. They go to `environments.http` and nowhere else."""

    default: str | None  # None is PyPI
    first: tuple[str, ...]  # uv's extra indexes: the first that has a package is its only source
    extra: tuple[str, ...]  # pip's extra indexes: merged with the default
    find_links: tuple[str, ...]
    no_index: bool
    offline: bool
    certificates: str | None
    client_certificate: str | None
    insecure_hosts: tuple[str, ...]
    timeout: float
    retries: int

    @property
    def id(self) -> str:
        return digest(redact(" ".join((str(self.default), *self.first, *self.extra, *self.find_links))), self.no_index)


def load_settings() -> Settings:
    uv, pip, env = _uv_config(), _pip_config(), os.environ

    def listed(variable: str, key: str) -> list[str]:
        return [*env.get(variable, "").split(), *uv.get(key, [])]

    tables = [table for table in uv.get("index", []) if not table.get("explicit")]
    first = [
        *map(_from_variable, env.get("UV_INDEX", "").split()),
        *(_signed_in(table["url"], table.get("name")) for table in tables if not table.get("default")),
        *listed("UV_EXTRA_INDEX_URL", "extra-index-url"),
    ]
    default = (
        _from_variable(env.get("UV_DEFAULT_INDEX", ""))
        or env.get("UV_INDEX_URL")
        or env.get("PIP_INDEX_URL")
        or next((_signed_in(table["url"], table.get("name")) for table in tables if table.get("default")), None)
        or uv.get("index-url")
        or pip.get("index-url")
    )
    merged = (env.get("UV_INDEX_STRATEGY") or uv.get("index-strategy", "")).startswith("unsafe")
    links = [*filter(None, env.get("UV_FIND_LINKS", "").split(",")), *uv.get("find-links", [])]
    try:
        timeout = float(env.get("UV_HTTP_TIMEOUT") or pip.get("timeout") or pip.get("default-timeout") or 30)
        retries = int(env.get("UV_HTTP_RETRIES") or pip.get("retries") or 3)
    except ValueError as error:
        raise InputError(f"the timeout or retries setting of uv or pip is not a number: {error}") from None
    return Settings(
        default=_url(default) if default else None,
        first=() if merged else tuple(map(_url, first)),
        extra=tuple(map(_url, [*(first if merged else ()), *pip.get("extra-index-url", "").split()])),
        find_links=tuple(dict.fromkeys(map(_url, [*links, *pip.get("find-links", "").split()]))),
        no_index=_true(uv.get("no-index") or pip.get("no-index")),
        offline=_true(env.get("UV_OFFLINE") or uv.get("offline")),
        certificates=pip.get("cert") or env.get("SSL_CERT_FILE") or env.get("SSL_CERT_DIR"),
        client_certificate=env.get("SSL_CLIENT_CERT") or pip.get("client-cert"),
        insecure_hosts=(*listed("UV_INSECURE_HOST", "allow-insecure-host"), *pip.get("trusted-host", "").split()),
        timeout=timeout,
        retries=retries,
    )


def _true(value: object) -> bool:
    return str(value).lower() in ("1", "true", "yes", "on")


def _url(location: str) -> str:
    return location if re.match(r"\w{2,}:", location) else Path(location).expanduser().resolve().as_uri()


def _from_variable(value: str) -> str:
    named = re.fullmatch(r"([\w.-]+)=(.*)", value)
    return _signed_in(named[2], named[1]) if named else value


def _signed_in(url: str, name: str | None) -> str:
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", name or "").upper()
    user, password = (quote(os.environ.get(f"{prefix}_{part}", ""), safe="") for part in ("USERNAME", "PASSWORD"))
    return url.replace("://", f"://{user}:{password}@", 1) if user or password else url


def _uv_config() -> dict[str, Any]:
    """Nearer files win, and their lists come first."""
    merged: dict[str, Any] = {}
    for table in _uv_tables():
        for key, value in (table | table.get("pip", {})).items():
            merged[key] = merged.get(key, []) + value if isinstance(value, list) else merged.get(key, value)
    return merged


def _uv_tables() -> Iterator[dict[str, Any]]:
    if explicit := os.environ.get("UV_CONFIG_FILE"):
        yield _toml(Path(explicit))
    elif not _true(os.environ.get("UV_NO_CONFIG")):
        for folder in (Path.cwd(), *Path.cwd().parents):
            if table := _toml(folder / "uv.toml") or _toml(folder / "pyproject.toml").get("tool", {}).get("uv"):
                yield table
                break
        user = os.environ.get("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME") or Path.home() / ".config"
        yield _toml(Path(user, "uv", "uv.toml"))
        yield _toml(Path(os.environ.get("PROGRAMDATA", "/etc"), "uv", "uv.toml"))


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path)) if os.path.isfile(path) else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def _pip_config() -> dict[str, str]:
    """In pip's order: the machine, the user, the environment, PIP_CONFIG_FILE, then variables."""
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
