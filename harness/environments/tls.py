"""Makes HTTP sessions that can trust the operating system's certificates, as pip does."""

import ssl
from typing import Any

import requests
from requests.adapters import HTTPAdapter

_CONNECTIONS = 32


class _SystemCertificates(HTTPAdapter):
    """Verifies servers against the system's certificates, to which requests adds certifi's."""

    def __init__(self) -> None:
        import truststore

        self._context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        super().__init__(pool_maxsize=_CONNECTIONS)

    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, ssl_context=self._context, **options)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        return super().proxy_manager_for(proxy, ssl_context=self._context, **options)


def new_session(*, system_certificates: bool) -> requests.Session:
    session = requests.Session()
    session.mount("https://", _SystemCertificates() if system_certificates else HTTPAdapter(pool_maxsize=_CONNECTIONS))
    return session
