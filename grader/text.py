"""Text from outside: getting it out of bytes, and making it harmless to show."""

import re
import unicodedata
from collections.abc import Sequence

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def decode(data: bytes) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252. Bytes that are no text give ""."""
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    readings = from_bytes(data, cp_isolation=encodings, threshold=10.0, preemptive_behaviour=False)
    # Left to rank them, the library may find garbled Windows-1252 likelier than sound UTF-8.
    return str(min(readings, key=lambda r: min(map(encodings.index, r.could_be_from_charset)), default=""))


def printable(text: str) -> str:
    """Replace whatever could steer a terminal or break XML, UTF-8 or a database."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}... [{len(text) - limit} more characters]"


def first_few(items: Sequence[str], most: int = 10, rest: str = "and {} more") -> list[str]:
    """The first items, and then one that counts the rest."""
    if len(items) <= most:
        return list(items)
    return [*items[:most], rest.replace("{}", f"{len(items) - most:,}", 1)]


def listed(names: Sequence[str], most: int = 10) -> str:
    """Names for a sentence: `ana, ben and 3 more`."""
    first = ", ".join(names[:most])
    return first if len(names) <= most else f"{first} and {len(names) - most:,} more"


def words(text: str) -> tuple[str, ...]:
    """Without case, accents or punctuation."""
    if not text.isascii():
        # One character at a time: on a long run of accents, normalising takes quadratic time.
        apart = "".join(unicodedata.normalize("NFKD", character) for character in text)
        text = "".join(character for character in apart if not unicodedata.combining(character))
    return tuple(re.findall(r"[^\W_]+", text.casefold()))
