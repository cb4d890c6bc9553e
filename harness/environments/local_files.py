"""Hashes the files of find-links folders and of indexes on disk, so that a rebuilt wheel is another file."""

import time
from pathlib import Path

import msgspec

from harness import files
from harness.environments.cache import Cache
from harness.environments.http import local_path
from harness.environments.lock import Distribution

_SETTLED_NS = 2 * 10**9  # a file that changed more recently could change again with the same time stamp


def with_sha256(file: Distribution, cache: Cache) -> Distribution:
    """Return the file with the hash of its content, if it is on this machine and its page lists none."""
    path = None if file.sha256 else local_path(file.url)
    if not path or not path.is_file():
        return file
    return msgspec.structs.replace(file, sha256=_sha256(path, cache), content="")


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
