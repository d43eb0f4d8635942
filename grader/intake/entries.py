"""Folders and archives as one kind of tree. Files are read on demand, and never extracted."""

import bz2
import gzip
import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from grader.text import printable

MAX_DEPTH = 30  # folders within folders
ARCHIVE = re.compile(r"\.(zip|7z|rar|tar|tgz|tbz2?|txz|(tar\.)?(gz|bz2|xz))$", re.IGNORECASE)
# What the standard library raises for a damaged archive.
DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError, IndexError, MemoryError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)
ESCAPES = "its path leads out of the folder"
_LINK = "it is a link, not a file"
_SPECIAL = "it is not an ordinary file"
_LITTER = re.compile(
    r"\..*|~\$.*|.*~|#.*#|.*\.(py[co]|sw[op]|egg-info)|.*:zone\.identifier"
    r"|__macosx|__pycache__|thumbs\.db|desktop\.ini|site-packages|node_modules",
    re.IGNORECASE,
)
_STREAMS: dict[bytes, Callable[[IO[bytes]], gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file, mode="rb"),
    b"BZ": bz2.BZ2File,
    b"\xfd7": lzma.LZMAFile,
}


class Refused(Exception):
    """Why an entry cannot be taken, as a clause."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A file, a folder (with `children`), or something that must not be opened (with a `problem`)."""

    name: str
    size: int = 0
    read: Callable[[], bytes] = bytes
    children: "Callable[[], list[Entry]] | None" = None
    problem: str = ""

    @property
    def is_litter(self) -> bool:
        return self.problem != ESCAPES and bool(_LITTER.fullmatch(self.name))

    @property
    def is_archive(self) -> bool:
        return not self.children and bool(ARCHIVE.search(self.name))

    def peek(self) -> "list[Entry]":
        """What a folder holds. Any fault is left for whoever reads the folder to report."""
        with suppress(OSError):
            return self.children() if self.children else []
        return []


@dataclass
class Allowance:
    """What may still be unpacked. Archives within archives share one."""

    size: int
    entries: int

    def __post_init__(self) -> None:
        self._limits = f"{self.size >> 20:,} MB", f"{self.entries:,} entries"

    def spend(self, size: int = 0, entries: int = 0) -> None:
        if size > self.size or entries > self.entries:
            raise Refused(f"it takes the whole past the limit of {self._limits[size <= self.size]}")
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


def _tidy(name: str) -> str:
    return re.sub(r"[\t\n\\]", "_", unicodedata.normalize("NFC", printable(name)))


def on_disk(path: Path) -> Entry:
    """A link is never followed."""
    name = _tidy(path.name)
    try:
        status = path.lstat()
    except OSError as error:
        return Entry(name, problem=f"it cannot be read ({error.strerror})")
    if stat.S_ISDIR(status.st_mode):
        return Entry(name, children=lambda: [on_disk(path / child) for child in sorted(os.listdir(path))])
    if stat.S_ISREG(status.st_mode):
        return Entry(name, status.st_size, path.read_bytes)
    return Entry(name, problem=_LINK if stat.S_ISLNK(status.st_mode) else _SPECIAL)


def tree(entries: Iterable[Entry]) -> list[Entry]:
    """Sort entries that are named by whole paths into folders. A path that escapes ends where it does so."""
    found, folders = [], defaultdict(list)
    for entry in entries:
        path = re.sub(r"^(\./+)+", "", entry.name.replace("\\", "/"))
        first, _, rest = path.partition("/")
        if first in ("", "..") or re.fullmatch("[A-Za-z]:", first):
            if path or not entry.children:
                found.append(Entry(_tidy(path), problem=ESCAPES))
        elif rest := rest.lstrip("/"):
            folders[_tidy(first)].append(replace(entry, name=rest))
        elif entry.children:
            folders.setdefault(_tidy(first), [])
        else:
            found.append(replace(entry, name=_tidy(first)))
    found += [Entry(name, children=partial(tree, inside)) for name, inside in folders.items()]
    return sorted((entry for entry in found if entry.name != "." or entry.size), key=lambda entry: entry.name)


def unpack(name: str, file: IO[bytes], allowance: Allowance) -> list[Entry]:
    """The top of an archive, whose kind its first bytes tell. Raises Refused, or one of DAMAGE."""
    magic = file.read(4)
    file.seek(0)
    if magic.startswith((b"Rar!", b"7z\xbc\xaf")):
        raise Refused("RAR and 7z archives cannot be opened; use zip")
    if magic.startswith(b"PK") and not name.lower().endswith(".tar"):
        return tree(_zip(file, allowance))
    if magic[:2] not in _STREAMS:
        return tree(_tar(file, allowance))
    plain = _Spool(16 << 20)  # unpacked once, since going back in a compressed stream means starting it again
    with _STREAMS[magic[:2]](file) as stream:
        while chunk := stream.read(1 << 20):
            allowance.spend(plain.write(chunk))
    if re.search(r"(?<!\.tar)\.(gz|bz2|xz)$", name, re.IGNORECASE):
        return [Entry(ARCHIVE.sub("", name), plain.tell(), plain.whole)]
    plain.seek(0)
    return tree(_tar(plain, allowance))


def _zip(file: IO[bytes], allowance: Allowance) -> Iterator[Entry]:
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
            yield Entry(name, children=list)
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield Entry(name, problem=_LINK)
        elif info.flag_bits & 1:
            yield Entry(name, problem="it is locked with a password")
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile puts no bound on what the other methods unpack at one go.
            yield Entry(name, problem="it is compressed in an unusual way; use an ordinary zip")
        else:
            yield Entry(name, info.file_size, partial(read, info))


def _tar(file: IO[bytes], allowance: Allowance) -> Iterator[Entry]:
    archive = tarfile.TarFile(fileobj=file)

    def read(info: tarfile.TarInfo) -> bytes:
        member = archive.extractfile(info)
        return member.read() if member else b""

    for info in archive:
        allowance.spend(entries=1)
        if info.size < 0:
            raise tarfile.ReadError("negative size")
        if info.isdir():
            yield Entry(f"{info.name}/", children=list)
        elif info.isfile():
            yield Entry(info.name, info.size, partial(read, info))
        else:
            yield Entry(info.name, problem=_LINK if info.issym() or info.islnk() else _SPECIAL)
    file.seek(archive.offset)
    if any(file.read(tarfile.BLOCKSIZE)):  # tarfile takes a damaged header for the end
        raise tarfile.ReadError("bad header")


def reason(error: Exception) -> str:
    """One of Refused or DAMAGE, as a clause."""
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"it cannot be read ({error.strerror})"
    return "the archive is damaged, or is not an archive"
