"""Reading zip and tar archives, within limits. Nothing is extracted to a folder."""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from grader.intake.entries import ARCHIVE, LINK, SPECIAL, TreeEntry, tree

# What the standard library raises for a damaged archive.
DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError, IndexError, MemoryError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)
# By the bytes that each kind of file starts with.
_STREAMS: dict[bytes, Callable[[IO[bytes]], gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile]] = {
    b"\x1f\x8b\x08": lambda file: gzip.GzipFile(fileobj=file, mode="rb"),
    b"BZh": bz2.BZ2File,
    b"\xfd7z": lzma.LZMAFile,  # xz
}
MAX_HEADER_BYTES = 1 << 16
_PAX_RECORD = re.compile(rb"(\d{1,6}) [^=]{1,300}=")
_UNSUPPORTED = (b"7z\xbc\xaf", b"Rar!\x1a\x07", b"\x28\xb5\x2f\xfd")  # 7z, RAR and Zstandard


class Unreadable(Exception):
    """Why an entry cannot be taken, as a clause."""


@dataclass
class Allowance:
    """What may still be unpacked. Archives within archives share one."""

    size: int
    entries: int

    def __post_init__(self) -> None:
        self._size_limit, self._entry_limit = f"{self.size >> 20:,} MB", f"{self.entries:,} entries"

    def spend(self, size: int = 0, entries: int = 0) -> None:
        if size > self.size or entries > self.entries:
            limit = self._size_limit if size > self.size else self._entry_limit
            raise Unreadable(f"it takes the whole past the limit of {limit}")
        self.size -= size
        self.entries -= entries


class _Spool(SpooledTemporaryFile[bytes]):
    """Lives as long as the entries that read from it."""

    def whole(self) -> bytes:
        self.seek(0)
        return self.read()

    def __del__(self) -> None:
        self.close()


class _Counter:
    """Counts a zip's entries as its directory is read, before ZipFile can put millions of them in memory."""

    def __init__(self, file: IO[bytes], allowance: Allowance | None) -> None:
        self.file, self.allowance = file, allowance
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1, /) -> bytes:
        data = self.file.read(size)
        if self.allowance:
            self.allowance.spend(entries=data.count(b"PK\x01\x02"))
        return data


def unpack(name: str, file: IO[bytes], allowance: Allowance) -> list[TreeEntry]:
    """The top of an archive. Raises Unreadable, or one of DAMAGE."""
    return tree(_members(name, file, allowance))


def every_file(name: str, data: bytes, allowance: Allowance, nesting: int) -> Iterator[tuple[str, bytes]]:
    """The file itself or, if its content is an archive, all that is in it, down to `nesting` levels.

    Nothing is passed over but links and folders. What cannot be read raises Unreadable, or one of DAMAGE.
    """
    starts_like_one = data.startswith((*_UNSUPPORTED, *_STREAMS, b"PK\3\4"))
    if not (starts_like_one or _is_tar(data) or _is_zip(BytesIO(data))):
        yield name, data
        return
    if not nesting:
        raise Unreadable("it is past the limit of archives within archives")
    for entry in _members(name.rpartition("/")[2], BytesIO(data), allowance):
        if entry.problem not in ("", LINK, SPECIAL):
            raise Unreadable(entry.problem)
        if not (entry.problem or entry.children):
            allowance.spend(entry.size)
            yield from every_file(f"{name}/{entry.name}", entry.read(), allowance, nesting - 1)


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar"


def _is_zip(file: IO[bytes]) -> bool:
    found = zipfile.is_zipfile(file)
    file.seek(0)
    return found


def _members(name: str, file: IO[bytes], allowance: Allowance) -> Iterator[TreeEntry]:
    """Each entry under its whole path. The content tells the kind of archive, whatever its name."""
    head = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    if head.startswith(_UNSUPPORTED):
        raise Unreadable("RAR, 7z and Zstandard archives cannot be opened; use zip")
    if _is_tar(head):
        yield from _tar(file, allowance)
    elif head[:3] in _STREAMS:
        yield from _compressed(name, _STREAMS[head[:3]](file), allowance)
    elif head.startswith(b"PK\3\4") or _is_zip(file):
        yield from _zip(file, allowance)
    else:
        yield from _tar(file, allowance)


def _compressed(
    name: str, stream: gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile, allowance: Allowance
) -> Iterator[TreeEntry]:
    """A compressed tar, or one compressed file."""
    plain = _Spool(16 << 20)  # unpacked once, since going back in a compressed stream means starting it again
    with stream:
        while chunk := stream.read(1 << 20):
            allowance.spend(plain.write(chunk))
    size = plain.tell()
    plain.seek(0)
    if _is_tar(plain.read(tarfile.BLOCKSIZE)) or re.search(r"(?i)\.(tar\.\w+|tgz|tbz2?|txz)$", name):
        plain.seek(0)
        yield from _tar(plain, allowance)
    else:
        yield TreeEntry(ARCHIVE.sub("", name), size, plain.whole)


def _zip(file: IO[bytes], allowance: Allowance) -> Iterator[TreeEntry]:
    archive = zipfile.ZipFile(counter := _Counter(file, allowance))
    counter.allowance = None

    def read(info: zipfile.ZipInfo) -> bytes:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)  # with no size, a false header would be found out too late

    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if name.endswith(("/", "\\")):
            yield TreeEntry(name, children=list)
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield TreeEntry(name, problem=LINK)
        elif info.flag_bits & 1:
            yield TreeEntry(name, problem="it is locked with a password")
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile puts no bound on what the other methods unpack at one go.
            yield TreeEntry(name, problem="it is compressed in an unusual way; use an ordinary zip")
        else:
            yield TreeEntry(name, info.file_size, partial(read, info))


class _CheckedHeader(tarfile.TarInfo):
    """Before Python 3.11.10 and 3.12.6, tarfile takes quadratic time over a malformed extended header."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:  # tarfile's hook for subclasses
        if self.type in (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE):
            if not 0 <= self.size <= MAX_HEADER_BYTES or len(archive.pax_headers) > 20:
                raise tarfile.ReadError("too large a header")
            file: Any = archive.fileobj
            start = file.tell()
            _check_records(file.read(self.size + -self.size % tarfile.BLOCKSIZE))
            file.seek(start)
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


def _check_records(header: bytes) -> None:
    """Each is `LENGTH KEY=VALUE`, and its length reaches past its key."""
    position = 0
    while position < len(header) and header[position]:
        record = _PAX_RECORD.match(header, position)
        if not record or position + int(record[1]) <= record.end():
            raise tarfile.ReadError("bad header")
        position += int(record[1])
    if sum(len(digits) ** 2 for digits in re.findall(rb"\d+", header)) > 20 * len(header):
        raise tarfile.ReadError("bad header")


def _tar(file: IO[bytes], allowance: Allowance) -> Iterator[TreeEntry]:
    archive = tarfile.TarFile(fileobj=file, tarinfo=_CheckedHeader)

    def read(info: tarfile.TarInfo) -> bytes:
        member = archive.extractfile(info)
        return member.read() if member else b""

    for info in archive:
        allowance.spend(entries=1)
        if info.size < 0:
            raise tarfile.ReadError("negative size")
        if info.isdir():
            yield TreeEntry(f"{info.name}/", children=list)
        elif info.isfile():
            yield TreeEntry(info.name, info.size, partial(read, info))
        else:
            yield TreeEntry(info.name, problem=LINK if info.issym() or info.islnk() else SPECIAL)
    file.seek(archive.offset)
    if any(file.read(tarfile.BLOCKSIZE)):  # tarfile takes a damaged header for the end
        raise tarfile.ReadError("bad header")


def reason(error: Exception) -> str:
    """One of Unreadable or DAMAGE, as a clause."""
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"it cannot be read ({error.strerror})"
    return "the archive is damaged, or is not an archive"
