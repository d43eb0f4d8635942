"""The text of a written answer: plain text, Markdown, PDF, DOCX or RTF.

A small document can keep a parser busy for ever, so documents are read in a process of their own,
with limits on time and memory. Nothing here raises for a bad file: the marker gets a sentence instead.
"""

import atexit
import logging
import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from io import BytesIO
from multiprocessing.pool import Pool
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.text import decode, printable

MAX_BYTES = 20 << 20
MAX_CHARACTERS = 100_000
MAX_PAGES = 50
MAX_SECONDS = 10
MAX_MEMORY = 1 << 30
_lock = threading.Lock()


class Answer(NamedTuple):
    text: str = ""
    problem: str = ""  # why the text is missing or cut short


def _pdf(data: bytes) -> Iterator[str]:
    from pypdf import PdfReader

    for number, page in enumerate(PdfReader(BytesIO(data)).pages):
        if number == MAX_PAGES:
            yield f"[Only the first {MAX_PAGES} pages are shown.]"
            return
        yield page.extract_text() + "\n"


def _docx(data: bytes) -> Iterator[str]:
    import docx
    from docx.table import Table

    for block in docx.Document(BytesIO(data)).iter_inner_content():
        if isinstance(block, Table):
            yield from ("\t".join(cell.text for cell in row.cells) for row in block.rows)
        else:
            yield block.text


def _rtf(data: bytes) -> Iterator[str]:
    from striprtf.striprtf import rtf_to_text

    # RTF spells a character beyond 16 bits as two halves.
    text = rtf_to_text(data.decode("cp1252", "replace"), errors="replace")  # type: ignore[no-untyped-call]
    yield text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


Reader = Callable[[bytes], Iterator[str]]
READERS: dict[bytes, Reader] = {b"%PDF-": _pdf, b"PK\x03\x04": _docx, b"{\\rtf": _rtf}


def _reader(data: bytes) -> Reader | None:
    """By content, as TextEdit's `answer.txt` is often RTF."""
    return next((reader for magic, reader in READERS.items() if data.startswith(magic)), None)


def is_document(data: bytes) -> bool:
    """Whether reading it takes a parser, and so tens of milliseconds."""
    return _reader(data) is not None


def _limit() -> None:
    logging.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS refuses
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))


def _extract(reader: Reader, data: bytes) -> str:
    if sys.platform != "win32":
        signal.alarm(2 * MAX_SECONDS)  # ends this process even if its owner has died
    try:
        return "\n".join(reader(data))[: MAX_CHARACTERS + 1]
    except Exception as error:
        raise ValueError(type(error).__name__) from None  # a library's own exception may not unpickle
    finally:
        if sys.platform != "win32":
            signal.alarm(0)


@cache
def _pool() -> Pool:
    pool = multiprocessing.get_context("spawn").Pool(1, _limit)
    atexit.register(pool.terminate)
    return pool


def _read_apart(reader: Reader, data: bytes) -> str:
    with _lock:
        try:
            return _pool().apply_async(_extract, (reader, data)).get(MAX_SECONDS)
        except multiprocessing.TimeoutError:
            _pool().terminate()
            _pool.cache_clear()
            raise


def read_answer(name: str, data: bytes) -> Answer:
    if len(data) > MAX_BYTES:
        return Answer(problem=f"This file is larger than {MAX_BYTES >> 20} MB, the limit for showing text.")
    if reader := _reader(data):
        try:
            text = _read_apart(reader, data)
        except multiprocessing.TimeoutError:
            return Answer(problem=f"Its text could not be read within {MAX_SECONDS} seconds. Open the file.")
        except ValueError:
            return Answer(problem="It is damaged, locked, or not a PDF, DOCX or RTF file. Open the file.")
    else:
        text = decode(data)
        if data and (not text or "\0" in text):
            kind = PurePosixPath(name).suffix or "such"
            return Answer(problem=printable(f"Text cannot be shown from {kind} files. Open the file."))
    text = printable(text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n"))
    if not text.strip():
        return Answer(
            problem="It holds no text. It may be a scan: open the file." if reader else "It is empty."
        )
    cut = f"Only the first {MAX_CHARACTERS:,} characters are shown." if len(text) > MAX_CHARACTERS else ""
    return Answer(text[:MAX_CHARACTERS].strip("\n"), cut)
