"""Read users' files, write our own, and name things by their content."""

import codecs
import hashlib
import os
import re
import time
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from harness.errors import InputError

MAX_BYTES = 16 * 2**20
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]{0,99}"|'[^'\n]{0,99}')[ \t]*+){100}""")  # slow in tomllib
_TICK_NS = 2 * 10**9  # of the coarsest file system


def cache_root() -> Path:
    """Return the folder that holds the cache."""
    import platformdirs

    return Path(os.environ.get("REPRO_CACHE_DIR") or platformdirs.user_cache_dir("repro-harness")).resolve()


def decode(data: bytes, name: str = "input", errors: str = "strict") -> str:
    """Return text with `\\n` line ends from UTF-8, or from the UTF-16 that PowerShell's `>` writes."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if utf16 else "utf-8-sig", errors).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: this is not UTF-8 text; save the file as UTF-8") from None


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path}: the file is larger than the limit of {limit // 2**20} MiB")
    return decode(data, str(path))


def parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML in time that is in proportion to its size. Raises ValueError."""
    if _ENDLESS_KEY.search(text):
        raise ValueError("a key has more than 100 parts")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that readers see the old content or the new, whenever the writer dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def digest(*values: object) -> str:
    """Return a short name for these values, the same on every machine."""
    return hashlib.sha256(msgspec.json.encode(values, order="deterministic")).hexdigest()[:20]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: Path) -> tuple[int, ...]:
    """Return numbers that are equal only while a file is unchanged.

    A file that was written a moment ago could change again within one tick of its clock, so it gets a new stamp.
    """
    status, now = path.stat(), time.time_ns()
    recent = now if abs(now - status.st_ctime_ns) < _TICK_NS else 0
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, recent


def content_hash(path: Path) -> str:
    """Return a file's SHA-256, reading it only once while it is unchanged, since many repros may list it."""
    return _stamped_hash(path, stamp(path))


@lru_cache(maxsize=100_000)
def _stamped_hash(path: Path, stamp: tuple[int, ...]) -> str:
    return sha256(path)
