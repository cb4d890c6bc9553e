"""The user's settings for indexes and the network: uv's where there are any, and otherwise pip's."""

import os
import re
from urllib.parse import quote

import msgspec

from harness.environments.config_files import as_url, is_true, pip_config, uv_config
from harness.errors import InputError, redact
from harness.files import digest


class Settings(msgspec.Struct, frozen=True):
    """Says which indexes to ask, and how. Its URLs may hold credentials, which go to `environments.http` alone."""

    default: str | None  # None is PyPI
    first: tuple[str, ...]  # uv's extra indexes: the first that has a package is its only source
    extra: tuple[str, ...]  # pip's extra indexes: merged with the default
    find_links: tuple[str, ...]
    no_index: bool
    offline: bool
    certificates: str | None  # None is the system's and certifi's
    client_certificate: str | None
    insecure_hosts: tuple[str, ...]
    timeout: float
    retries: int
    explicit: tuple[str, ...] = ()  # uv's indexes that serve only the packages for which a lock names them
    flat: tuple[str, ...] = ()  # the indexes that list all their files on one page; without credentials
    absent_statuses: tuple[tuple[str, int], ...] = ()  # uv's `ignore-error-codes`, each with its index
    proxies: tuple[tuple[str, str], ...] = ()  # by scheme, where a file names one; variables are read by requests
    no_proxy: str | None = None
    keyring: bool = False

    @property
    def id(self) -> str:
        """A digest of the settings that decide which files a package has."""
        sources = [[redact(url) for url in urls] for urls in (self.first, self.extra, self.find_links, self.flat)]
        return digest(redact(str(self.default)), sources, self.no_index)


def load_settings() -> Settings:
    uv, pip, env = uv_config(), pip_config(), os.environ

    def listed(variable: str, key: str) -> list[str]:
        return [*env.get(variable, "").split(), *uv.get(key, [])]

    tables = [table | {"url": _signed_in(table["url"], table.get("name"))} for table in uv.get("index", [])]
    general = [table for table in tables if not table.get("explicit")]
    first = [
        *map(_from_variable, env.get("UV_INDEX", "").split()),
        *(table["url"] for table in general if not table.get("default")),
        *listed("UV_EXTRA_INDEX_URL", "extra-index-url"),
    ]
    default = (
        _from_variable(env.get("UV_DEFAULT_INDEX", ""))
        or env.get("UV_INDEX_URL")
        or env.get("PIP_INDEX_URL")
        or next((table["url"] for table in general if table.get("default")), None)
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
    proxies = {scheme: uv.get(f"{scheme}-proxy") or pip.get("proxy") for scheme in ("http", "https")}
    # uv asks keyring only when told to, and pip unless told not to.
    keyring = env.get("UV_KEYRING_PROVIDER") or uv.get("keyring-provider") or pip.get("keyring-provider", "auto")
    return Settings(
        default=as_url(default) if default else None,
        first=() if merged else tuple(map(as_url, first)),
        extra=tuple(map(as_url, [*(first if merged else ()), *pip.get("extra-index-url", "").split()])),
        find_links=tuple(dict.fromkeys(map(as_url, [*links, *pip.get("find-links", "").split()]))),
        no_index=is_true(uv.get("no-index") or pip.get("no-index")),
        offline=is_true(env.get("UV_OFFLINE") or uv.get("offline")),
        certificates=pip.get("cert") or env.get("SSL_CERT_FILE") or env.get("SSL_CERT_DIR"),
        client_certificate=env.get("SSL_CLIENT_CERT") or pip.get("client-cert"),
        insecure_hosts=(*listed("UV_INSECURE_HOST", "allow-insecure-host"), *pip.get("trusted-host", "").split()),
        timeout=timeout,
        retries=retries,
        explicit=tuple(table["url"] for table in tables if table.get("explicit")),
        flat=tuple(plain_url(table["url"]) for table in tables if table.get("format") == "flat"),
        absent_statuses=tuple(
            (plain_url(table["url"]), status) for table in tables for status in table.get("ignore-error-codes", ())
        ),
        proxies=tuple((scheme, url) for scheme, url in proxies.items() if url),
        no_proxy=",".join(uv.get("no-proxy", ())) or None,
        keyring=keyring != "disabled",
    )


def plain_url(index: str) -> str:
    """Return an index's URL without credentials or a final slash, so that two spellings compare equal."""
    return redact(index).rstrip("/")


def with_credentials(url: str, prefix: str) -> str:
    """Put the values of the variables PREFIX_USERNAME and PREFIX_PASSWORD into the URL, if either is set."""
    prefix = re.sub(r"\W", "_", prefix).upper()
    user, password = (quote(os.environ.get(f"{prefix}_{part}", ""), safe="") for part in ("USERNAME", "PASSWORD"))
    return redact(url).replace("://", f"://{user}:{password}@", 1) if user or password else url


def _from_variable(value: str) -> str:
    named = re.fullmatch(r"([\w.-]+)=(.*)", value)
    return _signed_in(named[2], named[1]) if named else value


def _signed_in(url: str, name: str | None) -> str:
    return with_credentials(url, f"UV_INDEX_{name}") if name else url
