"""Unpacks a wheel. A file that another stored release of the package has too is linked, not written again."""

import hashlib
import os
import struct
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from isal import igzip_lib, isal_zlib

from harness.cancel import CancelToken
from harness.environments.manifest import fixed_time, long_path, native
from harness.errors import HarnessError, Uninstallable

_DIGESTS = "digests.json"
_CHUNK, _LARGE = 2**18, 2**22
_LOCAL_HEADER = struct.Struct("<4s22xHH")  # a signature, and the lengths of the name and of the extra field
_Digests = dict[str, tuple[int, str]]  # by path in the entry: the content's CRC, and the SHA-256 of its packed bytes


def unpack(
    wheel: Path,
    filename: str,
    folder: Path,
    similar: Sequence[Path],
    room: Callable[[int], AbstractContextManager[None]],
    cancel: CancelToken,
) -> None:
    """Fill `folder` with `site/`, and with `scripts/` and `data/` if the wheel has any.

    `similar` are unpacked wheels that may have the same files. `room` is entered with the bytes to be written.
    """
    try:
        with zipfile.ZipFile(wheel) as archive, room(sum(each.file_size for each in archive.infolist())):
            members = _destinations(archive, filename)
            needed = {path if member.is_dir() else path.rpartition("/")[0] for path, member in members.items()}
            for path in sorted(needed):
                os.makedirs(long_path(folder) + os.sep + native(path), exist_ok=True)
            files = {path: member for path, member in members.items() if not member.is_dir()}
            large = sorted((p for p in files if files[p].file_size > _LARGE), key=lambda p: -files[p].file_size)
            batches = [*([path] for path in large), [path for path in files if files[path].file_size <= _LARGE]]
            writer = _Writer(wheel, archive, folder, similar, cancel)
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
                list(pool.map(lambda batch: writer.add((path, files[path]) for path in batch), batches))
    except (zipfile.BadZipFile, igzip_lib.IsalError, struct.error) as error:  # type: ignore[misc]
        raise HarnessError(f"the index failed: {filename} is damaged: {error}") from None
    (folder / _DIGESTS).write_bytes(msgspec.json.encode(writer.digests))


def _destinations(archive: zipfile.ZipFile, filename: str) -> dict[str, zipfile.ZipInfo]:
    """Return the members by their paths in the entry."""
    tops = {name.partition("/")[0] for name in archive.namelist()}
    data = {top.removesuffix(".dist-info") + ".data" for top in tops if top.endswith(".dist-info")}
    members = {}
    for member in archive.infolist():
        parts = [part for part in member.filename.split("/") if part not in ("", ".")]
        if ".." in parts or (os.name == "nt" and ":" in member.filename):
            raise Uninstallable(f"{filename} is not a valid wheel: {member.filename!a} would lie outside it")
        if not parts or parts[0] not in data:
            members["/".join(["site", *parts])] = member
        elif len(parts) > 2 and parts[1] in ("purelib", "platlib"):
            members["/".join(["site", *parts[2:]])] = member
        elif len(parts) > 2 and parts[1] in ("scripts", "data"):
            members["/".join(parts[1:])] = member
    return members


class _Writer:
    """Writes or links the files of one wheel, from several threads."""

    def __init__(
        self, wheel: Path, archive: zipfile.ZipFile, folder: Path, similar: Sequence[Path], cancel: CancelToken
    ) -> None:
        self._wheel, self._archive, self._cancel = wheel, archive, cancel
        self._prefix = long_path(folder) + os.sep
        self._similar: list[tuple[str, _Digests]] = []
        self.digests: _Digests = {}
        for other in similar:
            with suppress(OSError, msgspec.DecodeError):
                digests = msgspec.json.decode((other / _DIGESTS).read_bytes(), type=_Digests)
                self._similar.append((long_path(other) + os.sep, digests))

    def add(self, members: Iterable[tuple[str, zipfile.ZipInfo]]) -> None:
        with self._wheel.open("rb", buffering=_CHUNK) as packed:
            for path, member in members:
                with suppress(FileExistsError):  # two names that differ only in case, where those are one file
                    self.digests[path] = (
                        member.CRC,
                        self._link(path, member, packed) or self._write(path, member, packed),
                    )

    def _link(self, path: str, member: zipfile.ZipInfo, packed: BinaryIO) -> str:
        """Link the same file of a similar wheel and return its digest, or "" if there is none that is undamaged."""
        digest = ""
        for prefix, digests in self._similar:
            crc, theirs = digests.get(path, (None, ""))
            if crc == member.CRC and theirs == (digest := digest or _digest(self._packed_chunks(member, packed))):
                with suppress(OSError):
                    stat = os.stat(source := prefix + native(path))
                    same = stat.st_size == member.file_size and stat.st_mtime_ns == fixed_time(member.CRC)
                    if same and stat.st_mode & 0o700 == _mode(member) & 0o700:
                        os.link(source, self._prefix + native(path))
                        return digest
        return ""

    def _write(self, path: str, member: zipfile.ZipInfo, packed: BinaryIO) -> str:
        """Write the file and return its digest.

        Its time stands for its content, so Python, which matches bytecode to a source by time, cannot confuse two.
        """
        digest, crc, size, target = hashlib.sha256(), 0, 0, self._prefix + native(path)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        descriptor = os.open(target, flags, _mode(member))
        try:
            for chunk in self._content(member, packed, digest.update):
                crc, size = isal_zlib.crc32(chunk, crc), size + len(chunk)
                if size > member.file_size:
                    break
                while chunk:
                    chunk = chunk[os.write(descriptor, chunk) :]
        finally:
            os.close(descriptor)
        if (crc, size) != (member.CRC, member.file_size):
            raise zipfile.BadZipFile(f"{member.filename!a} does not have its listed size and checksum")
        os.utime(target, ns=(fixed_time(crc),) * 2)
        return digest.hexdigest()

    def _content(self, member: zipfile.ZipInfo, packed: BinaryIO, seen: Callable[[bytes], None]) -> Iterator[bytes]:
        """Yield a member's content in pieces, and show `seen` the packed bytes that it comes from."""
        if member.compress_type != zipfile.ZIP_DEFLATED:
            for chunk in self._packed_chunks(member, packed):
                seen(chunk)
            with self._archive.open(member) as file:
                yield from iter(lambda: file.read(_CHUNK), b"")
            return
        inflater = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_DEFLATE)
        for chunk in self._packed_chunks(member, packed):
            seen(chunk)
            while not inflater.eof and (chunk or not inflater.needs_input):
                yield inflater.decompress(chunk, min(member.file_size + 1, 4 * _CHUNK))
                chunk = b""

    def _packed_chunks(self, member: zipfile.ZipInfo, packed: BinaryIO) -> Iterator[bytes]:
        packed.seek(member.header_offset)
        signature, *lengths = _LOCAL_HEADER.unpack(packed.read(_LOCAL_HEADER.size))
        if signature != b"PK\x03\x04":
            raise zipfile.BadZipFile(f"{member.filename!a} is not where it is listed")
        packed.seek(sum(lengths), os.SEEK_CUR)
        for left in range(member.compress_size, 0, -_CHUNK):
            self._cancel.check()
            yield packed.read(min(left, _CHUNK))


def _mode(member: zipfile.ZipInfo) -> int:
    return 0o755 if member.external_attr >> 16 & 0o100 else 0o644


def _digest(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()
