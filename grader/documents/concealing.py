"""Taking students' names out of what an anonymous marker reads."""

import re
import unicodedata
from collections.abc import Iterable

STAND_IN = "[student]"
MAX_NAME = 200  # characters


def _unaccented(text: str) -> str:
    """Letter for letter, so that a place in one is the same place in the other."""
    return text if text.isascii() else "".join(unicodedata.normalize("NFD", letter)[0] for letter in text)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", _unaccented(unicodedata.normalize("NFC", text[:MAX_NAME])))


def spellings(full_name: str, email: str, student: str) -> list[str]:
    """The ways in which a student may sign their work, each as words with spaces between."""
    name = _words(full_name)
    family_first, given_last, no_middle = name[-1:] + name[:-1], name[1:] + name[:1], name[:1] + name[1:][-1:]
    ways = [_words(email), _words(student), name, family_first, given_last, no_middle]
    return sorted({" ".join(words) for words in ways if len("".join(words)) > 2})


class Concealer:
    """Finds `spellings` in a text, however joined or accented. With none, it changes nothing."""

    def __init__(self, hidden: Iterable[str] = ()) -> None:
        # Letters must follow each gap, so there is only one way to match, and no backtracking.
        patterns = [r"[\W_]{0,2}".join(map(re.escape, spelling.split())) for spelling in hidden]
        either = "|".join(sorted(patterns, key=len, reverse=True))
        self._pattern = re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])", re.IGNORECASE) if either else None

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [found.span() for found in self._pattern.finditer(_unaccented(text))] if self._pattern else []

    def conceal(self, text: str) -> str:
        """The text keeps its number of lines."""
        if not self._pattern:
            return text
        text = unicodedata.normalize("NFC", text)
        pieces, done = [], 0
        for start, end in self.spans(text):
            pieces += [text[done:start], STAND_IN, "\n" * text.count("\n", start, end)]
            done = end
        return "".join(pieces) + text[done:]
