"""A package index on loopback, which can be made to fail."""

import base64
import hashlib
import html
import io
import json
import os
import re
import threading
import time
import zipfile
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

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
        self.html = False  # serve pages as HTML (PEP 503), with a flat page of all files at `flat_url`
        self.hashed = True  # list each file's sha256
        self.metadata = False  # serve each wheel's metadata beside it (PEP 658)
        self.absent = 404  # the status for a package that it lacks
        self.headers = {}  # sent with every page
        self.spoil = None  # called with each request's path and body; it returns another body, or a status
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.index = self
        # Ports are reused, and the cache must not take one test's index for another's.
        self.url = f"http://127.0.0.1:{self._server.server_port}/{os.urandom(4).hex()}/simple"
        self.flat_url = self.url.replace("/simple", "/flat/all.html")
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

    def remove(self, name, version):
        """Take a release's files off the index."""
        page = self.pages[canonicalize_name(name)]
        for file in [file for file in page if re.match(rf".*-{re.escape(version)}(-|\.tar)", file["filename"])]:
            page.remove(file)
            del self.files[file["filename"]]

    def listed(self, name):
        """Return a package's files as its JSON page has them."""
        files = [dict(file) for file in self.pages[name]]
        for file in files:
            file.update({} if self.dated else {"upload-time": None}, **({} if self.hashed else {"hashes": {}}))
            if self.metadata and file["filename"].endswith(".whl"):
                sha256 = hashlib.sha256(self.metadata_of(file["filename"])).hexdigest()
                file["core-metadata"] = {"sha256": sha256} if self.hashed else True
        return files

    def metadata_of(self, filename):
        with zipfile.ZipFile(io.BytesIO(self.files[filename])) as wheel:
            return wheel.read(next(name for name in wheel.namelist() if name.endswith("/METADATA")))

    def history(self, name, states, **contents):
        """Releases 1.0, 1.1, ... whose `work()` is clean (c), has the bug (B) or fails in another way (o)."""
        bodies = {"c": "return 42", "B": "raise TypeError('the bug')", "o": "raise OSError('something else')"}
        for minor, state in enumerate(states):
            self.add(name, f"1.{minor}", f"def work():\n    {bodies[state]}\n", **contents)

    def serve_tls(self, context):
        """Serve https from now on, with this `ssl` context."""
        self._server.tls, self.url = context, self.url.replace("http:", "https:")

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    tls = None

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection, address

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
        kind, name = ["", *unquote(self.path).strip("/").split("/")][-2:]
        if kind == "files" and name in index.files:
            return self._send(index.files[name], "application/octet-stream")
        if kind == "files" and index.metadata and name.removesuffix(".metadata") in index.files:
            return self._send(index.metadata_of(name.removesuffix(".metadata")), "text/plain")
        if kind == "flat":
            files = [file | {"url": file["url"][3:]} for each in index.pages for file in index.listed(each)]
            return self._send(_html("all packages", files), "text/html", index.headers)
        if kind == "simple" and name in index.pages and index.html:
            return self._send(_html(name, index.listed(name)), "text/html", index.headers)
        if kind == "simple" and name in index.pages:
            page = {"meta": {"api-version": "1.1"}, "name": name, "files": index.listed(name)}
            return self._send(json.dumps(page).encode(), "application/vnd.pypi.simple.v1+json", index.headers)
        if name == "simple":
            return self._send(_html("this index", []), "text/html")
        return self.send_error(index.absent if kind == "simple" else 404)

    def _send(self, body, kind, headers=None):
        spoil = self.server.index.spoil
        if isinstance(body := spoil(self.path, body) if spoil else body, int):
            return self.send_error(body)
        self.send_response(200)
        for name, value in {"Content-Type": kind, "Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, format, *args):
        pass


def _html(title, files):
    def link(file):
        metadata = file.get("core-metadata")
        attributes = {
            "href": file["url"] + "".join(f"#{kind}={value}" for kind, value in file["hashes"].items()),
            "data-upload-time": file.get("upload-time"),
            "data-requires-python": file.get("requires-python"),
            "data-yanked": file.get("yanked") and "withdrawn",
            "data-dist-info-metadata": metadata and ("true" if metadata is True else f"sha256={metadata['sha256']}"),
        }
        written = " ".join(f'{name}="{html.escape(value)}"' for name, value in attributes.items() if value)
        return f"<a {written}>{file['filename']}</a><br>\n"

    return f"<!DOCTYPE html><html><body><h1>Links for {title}</h1>\n{''.join(map(link, files))}</body></html>".encode()
