"""Everything that can be read out of released files: inside archives, notebooks and documents too."""

import bz2
import gzip
import html
import json
import lzma
import re
import tarfile
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import IO, Any
from zipfile import ZipFile, is_zipfile

from grader.errors import FairmarkError
from grader.text import decode

MAX_BYTES = 1 << 30  # unpacked, in all
MAX_ENTRIES = 100_000
MAX_DEPTH = 8
_STREAMS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ\0": lzma.open}
_SEALED = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\x28\xb5\x2f\xfd")


def _members(name: str, data: bytes) -> Iterator[tuple[str, IO[bytes]]]:
    """An archive is known by its content, whatever its name."""
    if data.startswith(_SEALED):
        raise ValueError("only zip, tar, gzip, bzip2 and xz can be opened")
    if opener := next((opener for magic, opener in _STREAMS.items() if data.startswith(magic)), None):
        yield name.rpartition(".")[0] or name, opener(BytesIO(data))
    elif data[257:262] == b"ustar":
        with tarfile.open(fileobj=BytesIO(data)) as tar:
            yield from (
                (f"{name}/{m.name}", file) for m in tar if m.isfile() and (file := tar.extractfile(m))
            )
    elif data.startswith(b"PK\3\4") or is_zipfile(BytesIO(data)):
        with ZipFile(BytesIO(data)) as archive:
            yield from (
                (f"{name}/{m.filename}", archive.open(m)) for m in archive.infolist() if not m.is_dir()
            )


def unpacked(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Each file that is no archive. What cannot be opened cannot be shown to be safe, and so is refused."""
    todo = [(name, data, 0) for name, data in reversed(list(files.items()))]
    room, entries = MAX_BYTES, 0
    while todo:
        name, data, depth = todo.pop()
        before = entries
        try:
            for member, stream in _members(name, data):
                with stream:
                    todo.append((member, content := stream.read(room + 1), depth + 1))
                room, entries = room - len(content), entries + 1
                if room < 0 or entries > MAX_ENTRIES or depth >= MAX_DEPTH:
                    raise ValueError(f"the limits are 1 GB, {MAX_ENTRIES:,} files and {MAX_DEPTH} levels")
        except Exception as error:  # each format has errors of its own
            raise FairmarkError(f"{name} cannot be scanned for solutions: {error}. Pack it again.") from None
        if entries == before:
            yield name, data


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        yield "".join(value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value


def text_of(name: str, data: bytes) -> str:
    """What a person who opened the file could read."""
    if data.startswith(b"%PDF-"):
        from pypdf import PdfReader

        try:
            return "\n".join(page.extract_text() for page in PdfReader(BytesIO(data)).pages)
        except Exception as error:
            raise FairmarkError(f"{name} cannot be scanned for solutions: {error}. Save it again.") from None
    text = decode(data)
    if name.lower().endswith((".xml", ".html", ".htm", ".svg")):
        return html.unescape(
            re.sub("<[^<>]*>", "", re.sub(r"</(?:\w+:)?p>|<(?:\w+:)?br\b", r"\n\g<0>", text))
        )
    if text.lstrip()[:1] in ("{", "["):
        try:
            return "\n".join(_strings(json.loads(text)))
        except (ValueError, RecursionError):
            pass
    return text
