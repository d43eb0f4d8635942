"""Everything that can be read out of released files: inside archives, notebooks and documents too."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from io import BytesIO

from grader.errors import FairmarkError
from grader.intake.archives import DAMAGE, Allowance, Unreadable, every_file, reason
from grader.text import decode

MAX_BYTES = 1 << 30  # unpacked, in all
MAX_ENTRIES = 100_000
MAX_DEPTH = 8


def unpacked(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Each file that is no archive. What cannot be opened cannot be shown to be safe, and so is refused."""
    allowance = Allowance(MAX_BYTES, MAX_ENTRIES)
    for name, data in files.items():
        try:
            yield from every_file(name, data, allowance, MAX_DEPTH)
        except (Unreadable, *DAMAGE) as error:
            raise FairmarkError(
                f"{name} cannot be scanned for solutions: {reason(error)}. Pack it again."
            ) from None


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
