"""The list of a cache entry's files, by which lost, added, cut or edited files are noticed.

A file is known by its size, its time and its mode. Reading every byte again would cost more than most trials do.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from harness.files import write_atomically

MANIFEST = ".manifest"
BLOCK = 4096  # the least that a file or a folder takes on most disks
_NOT_LISTED = frozenset((MANIFEST, ".size", ".complete"))  # at the top of an entry; the cache's notes about it
_SECOND = 10**9
Stamp = tuple[int, int, int]  # size, time in nanoseconds, and the owner's permissions
_NOT_A_FILE: Stamp = (0, 0, 0)


class Listing(msgspec.Struct):
    """What a folder holds, by paths relative to it with `/` between their parts."""

    files: dict[str, Stamp] = {}  # and folders; but nothing of __pycache__
    bytecode: dict[str, Stamp] = {}  # the files in __pycache__ folders, whose loss costs only time


class Folders(msgspec.Struct):
    """The folders of a listing. A folder's time changes when a file is added to it or removed from it."""

    times: dict[str, int] = {}
    file_counts: dict[str, int] = {}  # with the files of inner folders

    def are_unchanged(self, top: Path) -> bool:
        prefix = long_path(top) + os.sep
        try:
            return all(os.stat(prefix + native(path)).st_mtime_ns == time for path, time in self.times.items())
        except OSError:
            return False


def long_path(path: Path | str) -> str:
    """Return an absolute path in the form that Windows allows to be longer than 260 characters."""
    text = os.fspath(path)
    if os.name != "nt" or text.startswith("\\\\?\\"):
        return text
    return "\\\\?\\UNC" + text[1:] if text.startswith("\\\\") else "\\\\?\\" + text


def native(relative: str) -> str:
    """Return a listing's path with this system's separator, as it must be behind a `long_path`."""
    return relative.replace("/", os.sep)


def fixed_time(number: int) -> int:
    """Return a time in the past, in nanoseconds, that stands for a number such as a file's checksum.

    Any later write changes it. It is an even second, which every archive and file system keeps.
    """
    return (10**9 + number % 2**28 * 2) * _SECOND


def mark_as_trusted(bytecode: Path | str) -> None:
    """Mark a file that the harness adds to a __pycache__ folder of a finished entry, so that checks leave it there."""
    time = fixed_time(os.stat(bytecode).st_size)
    os.utime(bytecode, ns=(time, time))


def is_trusted(size: int, time: int) -> bool:
    """Return whether a file of this size and time is as `mark_as_trusted` left it."""
    return time == fixed_time(size)


def scan(top: Path) -> tuple[Listing, Folders]:
    """List all that is under a folder."""
    listing, folders = Listing(), Folders()

    def visit(path: str, prefix: str, in_pycache: bool) -> int:
        count, into = 0, listing.bytecode if in_pycache else listing.files
        with os.scandir(path) as entries:
            for entry in entries:
                name = entry.name
                if not prefix and name in _NOT_LISTED:
                    continue
                if entry.is_file(follow_symlinks=False):
                    stat = entry.stat(follow_symlinks=False)
                    into[prefix + name] = stat.st_size, stat.st_mtime_ns, stat.st_mode & 0o700
                    count += 1
                elif not entry.is_dir(follow_symlinks=False):
                    into[prefix + name] = _NOT_A_FILE
                elif name == "__pycache__":
                    count += visit(entry.path, f"{prefix}{name}/", True)
                else:
                    inner = prefix + name
                    into[inner], folders.times[inner] = _NOT_A_FILE, os.stat(entry.path).st_mtime_ns
                    folders.file_counts[inner] = visit(entry.path, f"{inner}/", in_pycache)
                    count += folders.file_counts[inner]
        return count

    visit(long_path(top), "", top.name == "__pycache__")
    return listing, folders


def write(entry: Path) -> tuple[Folders, int]:
    """Record what the entry holds now as what it must hold. Returns its folders, and the bytes of its blocks."""
    listing, folders = scan(entry)
    write_atomically(entry / MANIFEST, json.dumps([listing.files, listing.bytecode]).encode())
    blocks = (stamp[0] // BLOCK + 1 for stamp in (*listing.files.values(), *listing.bytecode.values()))
    return folders, BLOCK * (sum(blocks) + 2)


def verify(entry: Path, *, bytecode_is_data: bool) -> Folders | None:
    """Return the entry's folders if it holds what its manifest lists, else None. It removes unknown bytecode."""
    try:
        listed = json.loads((entry / MANIFEST).read_bytes())  # msgspec refuses names that are not UTF-8
        expected = Listing(*msgspec.convert(listed, tuple[dict[str, Stamp], dict[str, Stamp]]))
        folders = compare(entry, expected)
        return None if bytecode_is_data and not all((entry / path).exists() for path in expected.bytecode) else folders
    except (OSError, ValueError):
        return None


def compare(top: Path, expected: Listing) -> Folders | None:
    """Return the folders under `top` if it holds the expected files and no others, else None.

    Bytecode that is neither expected nor trusted is removed, since Python would run it in place of its source.
    """
    found, folders = scan(top)
    if found.files != expected.files and (
        found.files.keys() != expected.files.keys()
        or not all(_same(stamp, expected.files[path]) for path, stamp in found.files.items())
    ):
        return None
    for path, stamp in found.bytecode.items():
        if not is_trusted(stamp[0], stamp[1]) and not _same(stamp, expected.bytecode.get(path)):
            with suppress(FileNotFoundError):
                os.unlink(long_path(top) + os.sep + native(path))
    return folders


def _same(found: Stamp, expected: Stamp | None) -> bool:
    """Return whether a file is as expected, but for the fraction of a second that many archives drop from its time."""
    return expected is not None and found in (expected, (expected[0], expected[1] // _SECOND * _SECOND, expected[2]))
