"""A package index on loopback, which can be made to fail."""

import base64
import hashlib
import json
import os
import threading
import time
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from packaging.utils import canonicalize_name

from tests.support import packages


class Index:
    def __init__(self):
        self.pages, self.files, self.requests = {}, {}, []
        self.status = None  # answer everything with this
        self.failures = []  # answer the next requests with these statuses
        self.delay = 0
        self.credentials = None  # "user:password"
        self.dated = True
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.index = self
        # Ports are reused, and the cache must not take one test's index for another's.
        self.url = f"http://127.0.0.1:{self._server.server_port}/{os.urandom(4).hex()}/simple"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, name, version, code="", *, date=None, yanked=False, build=None, **contents):
        """Publish a wheel, or with `build` an sdist; see `packages`. By default, ten days after the package's last."""
        if build is None:
            filename, data = packages.wheel(name, version, code, **contents)
        else:
            filename, data = packages.sdist(name, version, build, code=code, **contents)
        page = self.pages.setdefault(canonicalize_name(name), [])
        uploaded = datetime.fromisoformat(date) if date else datetime(2024, 1, 1) + timedelta(days=10 * len(page))
        self.files[filename] = data
        page.append(
            {
                "filename": filename,
                "url": f"../../files/{filename}",
                "hashes": {"sha256": hashlib.sha256(data).hexdigest()},
                "size": len(data),
                "requires-python": contents.get("requires_python"),
                "upload-time": f"{uploaded.isoformat()}Z",
                "yanked": yanked,
            }
        )

    def history(self, name, states, **contents):
        """Releases 1.0, 1.1, ... whose `work()` is clean (c), has the bug (B) or fails in another way (o)."""
        bodies = {"c": "return 42", "B": "raise TypeError('the bug')", "o": "raise OSError('something else')"}
        for minor, state in enumerate(states):
            self.add(name, f"1.{minor}", f"def work():\n    {bodies[state]}\n", **contents)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Tests kill their clients."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = self.server.index
        index.requests.append(self.path)
        time.sleep(index.delay)
        if status := index.status or (index.failures and index.failures.pop(0)):
            return self.send_error(status)
        signed = index.credentials and f"Basic {base64.b64encode(index.credentials.encode()).decode()}"
        if signed and self.headers["Authorization"] != signed:
            return self.send_error(401)
        kind, name = self.path.strip("/").split("/")[-2:]
        if kind == "files" and name in index.files:
            return self._send(index.files[name], "application/octet-stream")
        if kind == "simple" and name in index.pages:
            files = [file if index.dated else {**file, "upload-time": None} for file in index.pages[name]]
            page = {"meta": {"api-version": "1.1"}, "name": name, "files": files}
            return self._send(json.dumps(page).encode(), "application/vnd.pypi.simple.v1+json")
        return self.send_error(404)

    def _send(self, body, kind):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format, *args):
        pass
