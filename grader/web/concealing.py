"""Taking a student's name out of what an anonymous marker reads."""

import re
import unicodedata
from collections.abc import Callable


def _unaccented(text: str) -> str:
    """Letter for letter, so that a place in one is the same place in the other."""
    return text if text.isascii() else "".join(unicodedata.normalize("NFD", letter)[0] for letter in text)


def concealer(full_name: str, address: str, student: str) -> Callable[[str], str]:
    """Takes the student's full name, id and email address out of a text, however joined or accented."""
    known = (unicodedata.normalize("NFC", s) for s in (full_name, address, student))
    name, email, id = (re.findall(r"[^\W_]+", _unaccented(s)) for s in known)
    spellings = [email, id, name, name[-1:] + name[:-1], name[1:] + name[:1], name[:1] + name[1:][-1:]]
    patterns = [r"[\W_]{0,2}".join(words) for words in spellings if len("".join(words)) > 2]
    either = "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"
    pattern = re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])", re.IGNORECASE)

    def conceal(text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        edges = [0, *(edge for found in pattern.finditer(_unaccented(text)) for edge in found.span()), None]
        return "[student]".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    return conceal
