"""Makes the HTTP session, which loads its certificates once and can trust the operating system's, as pip does."""

import os
import ssl
import threading
from functools import cache
from typing import Any

import requests
from requests.adapters import HTTPAdapter

_CONNECTIONS = 32
_loading = threading.Lock()


class _SharedCertificates(HTTPAdapter):
    """Gives all connections one SSL context. requests would load the certificates again for each, in about 60 ms."""

    def cert_verify(self, conn: Any, url: str, verify: bool | str, cert: Any) -> None:
        super().cert_verify(conn, url, verify, cert)  # type: ignore[no-untyped-call]
        if verify:
            with _loading:
                bundle = os.path.abspath(requests.utils.DEFAULT_CA_BUNDLE_PATH if verify is True else verify)
                conn.conn_kw["ssl_context"] = _context(bundle, verify is True, cert)
            if not conn.proxy or conn.proxy.scheme != "https":  # a proxy's own TLS is verified with these
                conn.ca_certs = conn.ca_cert_dir = None


@cache
def _context(bundle: str, with_system: bool, client_certificate: object) -> ssl.SSLContext:
    """Return a context that trusts a file or folder of certificates. Each client certificate needs one of its own."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if with_system:
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(*((None, bundle) if os.path.isdir(bundle) else (bundle,)))
    return context


def new_session() -> requests.Session:
    """Return a session. Where no certificates are named, it trusts the system's and certifi's."""
    session = requests.Session()
    session.mount("https://", _SharedCertificates(pool_maxsize=_CONNECTIONS))
    return session
