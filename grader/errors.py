"""Errors that a person can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class FairmarkError(Exception):
    """A wrong call or a bad file. The message names the cause and the fix; commands exit 2."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The likely fix for a word that is none of the choices."""
    known = sorted(choices)
    if close := get_close_matches(word.lower(), known, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(known[:20])}." if known else "There is none to choose from."
