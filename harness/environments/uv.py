"""Runs uv's resolver against an index on loopback that shows it only what it may choose.

On its own uv stops at metadata that old pips accepted, dates each file rather than each release, and runs
sdists' code with the caller's secrets in reach. Choosing what it sees solves all three in one place, and
tells an index that failed from requirements that conflict.
"""

import json
import os
import re
import subprocess
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple, Protocol
from urllib.parse import quote, unquote

from uv import find_uv_bin

from harness.cancel import CancelToken
from harness.environments.lock import Distribution, Request
from harness.errors import HarnessError

_TIME_LIMIT = 900


class View(Protocol):
    """Says what the index on loopback shows to uv."""

    def files(self, name: str) -> list[Distribution]:
        """Return one file for each release that uv may choose."""

    def declared(self, name: str, version: str) -> list[str]:
        """Return the lines of the release's metadata, after its name and version."""


class Solution(NamedTuple):
    versions: dict[str, str] | None  # None if no set of the releases on view satisfies the requirements
    conflict: str  # uv's explanation of why not
    # The releases that the solver tried. uv also reads others in advance, and which ones depends on timing.
    tried: list[tuple[str, str]]
    needed: set[str]  # the packages that those releases need on this Python and platform


_views: dict[str, tuple[View, list[BaseException]]] = {}


def solve(request: Request, view: View, scratch: Path, uv_cache: Path, cancel: CancelToken) -> Solution:
    """Resolve the request's requirements, none of which may name a URL, among the releases on view."""
    token, failures = os.urandom(12).hex(), list[BaseException]()
    (scratch / "requirements.in").write_text("\n".join(request.requirements), "utf-8")
    (scratch / "constraints.in").write_text("\n".join(request.constraints), "utf-8")
    command = [
        *(find_uv_bin(), "pip", "compile", "requirements.in", "--constraints", "constraints.in", "--quiet"),
        *("--output-file", "lock.txt", "--no-header", "--no-annotate", "--no-config", "--no-build", "--upgrade"),
        *("--python", sys.executable, "--python-version", request.python.version, "--cache-dir", str(uv_cache)),
        *("--python-platform", request.python.target.triple),
        *("--default-index", f"http://127.0.0.1:{_server().server_port}/{token}"),
    ]
    env = _own_environment() | {"RUST_LOG": "uv_resolver::resolver=debug", "UV_HTTP_TIMEOUT": str(_TIME_LIMIT)}
    _views[token] = view, failures
    try:
        done = subprocess.run(
            command, cwd=scratch, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        raise HarnessError(f"resolving took more than {_TIME_LIMIT} s") from None
    finally:
        del _views[token]
    cancel.check()
    if failures:
        raise failures[0]
    printed = done.stderr.decode(errors="replace")
    tried = list(dict.fromkeys(re.findall(r"(?m)^DEBUG Selecting: ([\w.-]+)\S*?(?:\{.*\})?==(\S+) \[", printed)))
    needed = set(
        re.findall(r"(?m)^DEBUG Adding (?:direct dependency|transitive dependency for .*?): ([\w.-]+)", printed)
    )
    if done.returncode == 0:
        lines = (scratch / "lock.txt").read_text("utf-8").split("\n")
        pins = [re.fullmatch(r"([\w.-]+)==(\S+)", line) for line in lines if line]
        if not all(pins):
            raise HarnessError(f"uv's lock has more than plain pins: {' '.join(lines)}")
        return Solution({pin[1]: pin[2] for pin in pins if pin}, "", tried, needed)
    message = " ".join(re.sub(r"(?m)^(?:DEBUG|INFO|WARN) .*", "", printed).partition("hint:")[0].split())
    if "No solution found" in message:
        return Solution(None, message[max(message.find("Because"), 0) :], tried, needed)
    raise HarnessError(f"uv failed with status {done.returncode}: {message}")


@cache
def default_index() -> str:
    """Return the address of the index that uv uses when none is named, which is PyPI."""
    options = ("--emit-index-url", "--no-header", "--no-config", "--no-cache", "--offline", "--python", sys.executable)
    command = [find_uv_bin(), "pip", "compile", "-", *options]
    done = subprocess.run(command, env=_own_environment(), input="", capture_output=True, encoding="utf-8")
    if not (found := re.search(r"--index-url (\S+)", done.stdout)):
        raise HarnessError(f"uv failed with status {done.returncode}: {done.stderr.strip()}")
    return f"{found[1]}/"


def _own_environment() -> dict[str, str]:
    """Return the variables to run uv with. None of the user's settings for uv is among them."""
    inherited = {key: os.environ[key] for key in ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH") if key in os.environ}
    return inherited | {"UV_HTTP_RETRIES": "0", "UV_NO_WRAP": "1", "NO_PROXY": "*"}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        token, name, filename = [*unquote(self.path).split("/")[1:], "", ""][:3]
        if token not in _views:
            return self.send_error(404)
        view, failures = _views[token]
        try:
            body = _metadata(view, name, filename.split("-")[1]) if filename else _page(view, name)
        except BaseException as error:  # raised again in the thread that is resolving
            failures.append(error)
            return self.send_error(400)
        self.send_response(200)
        self.send_header("Content-Type", "text/plain" if filename else "application/vnd.pypi.simple.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
        return None

    def log_message(self, format: str, *args: object) -> None:
        pass


def _page(view: View, name: str) -> bytes:
    """List each release as one universal wheel, since the file that fits has been chosen already."""
    names = {f"{name.replace('-', '_')}-{file.version}-py3-none-any.whl": file.yanked for file in view.files(name)}
    listed = [
        {"filename": filename, "url": quote(filename), "hashes": {}, "core-metadata": True, "yanked": yanked}
        for filename, yanked in names.items()
    ]
    return json.dumps({"meta": {"api-version": "1.0"}, "name": name, "files": listed}).encode()


def _metadata(view: View, name: str, version: str) -> bytes:
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *view.declared(name, version), ""]
    return "\n".join(lines).encode()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request: object, client_address: object) -> None:
        """Ignore it: uv hangs up on what it asked for in advance and no longer needs."""


@cache
def _server() -> _Server:
    server = _Server(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
