"""Identifies the files for which an index lists no hash, so that one that is made again is another file."""

import hashlib
import time
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from harness import files
from harness.environments.cache import Cache
from harness.environments.http import Http, local_path
from harness.environments.lock import Distribution

if TYPE_CHECKING:
    import requests

_SETTLED_NS = 2 * 10**9  # a file that changed more recently could change again with the same time stamp


def with_sha256(file: Distribution, cache: Cache) -> Distribution:
    """Return the file with the hash of its content, if it is on this machine and its page lists none."""
    path = None if file.sha256 else local_path(file.url)
    if not path or not path.is_file():
        return file
    return msgspec.structs.replace(file, sha256=_sha256(path, cache), content="")


def with_content_id(file: Distribution, http: Http) -> Distribution:
    """Return a remote file with an id from its server's validators, or from its bytes if the server gives none."""

    def read(response: "requests.Response") -> Distribution:
        validators = [response.headers.get(header) for header in ("ETag", "Last-Modified")]
        if any(validators):
            content = files.digest(file.url, validators, response.headers.get("Content-Length"))
            return msgspec.structs.replace(file, content=content)
        sha256 = hashlib.sha256()
        for chunk in response.iter_content(2**20):
            sha256.update(chunk)
        return msgspec.structs.replace(file, sha256=sha256.hexdigest())

    return http.get(file.url, read)


def _sha256(path: Path, cache: Cache) -> str:
    """Hash a file, or recall its hash while its size and times are unchanged."""
    stat = path.stat()
    name = f"hashes/{files.digest(path.as_uri(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino)}.json"
    if known := cache.load(name, str):
        return known
    settled = time.time_ns() - stat.st_ctime_ns > _SETTLED_NS
    found = files.sha256(path)
    if settled:
        cache.save(name, found)
    return found
