"""What the loader left out, and why."""

from __future__ import annotations

from .imports import MARK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_NOTES = 200

# The causes that the worker acts on.
SYNTAX, LIMIT, OTHER = "syntax", "limit", "other"


def text_of(error: BaseException) -> str:
    """Its `__str__` may be the student's, and may fail."""
    try:
        return str.__str__(str(error))
    except Exception:
        return ""


def describe(error: BaseException) -> str:
    text = text_of(error)[:2000]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def with_caret(error: SyntaxError, line: str) -> str:
    """As Python shows it."""
    column = min(max(error.offset or 1, 1), len(line) + 1) - 1
    start = max(len(line) - len(line.lstrip()), column - 80)
    shown = line[start : start + 120].rstrip().replace("\t", " ")
    # Lines that the message names are counted from the start of the block, and so would mislead.
    message = error.msg.partition(" (detected at line")[0].partition(" on line ")[0]
    return f"{type(error).__name__}: {message}\n    {shown}\n    {' ' * (column - start)}^"


class Notes:
    def __init__(self) -> None:
        # The module's globals, our words, the error's words, the names left undefined, and the cause.
        self.all: list[tuple[dict[str, Any], str, str, set[str], str]] = []

    def add(self, scope: dict[str, Any], text: str, detail: str, names: set[str], cause: str) -> None:
        if len(self.all) < MAX_NOTES or (names and cause != OTHER):
            self.all.append((scope, text, detail, names, cause))

    def behind(self, error: BaseException) -> tuple[set[str], str] | None:
        """If this error is for want of a name that was left undefined: that note's names, and its cause."""
        if isinstance(error, (NameError, ImportError, AttributeError)):
            quoted = set(describe(error).split("'")[1::2])
            for _, _, _, names, cause in reversed(self.all):
                if quoted & names:
                    return names, cause
        return None

    def plain(self) -> list[tuple[str, str, str, list[str], str]]:
        """For the worker. A name that got a value later is dropped; a broken redefinition still matters."""
        return [
            (scope.get(MARK, ""), text, detail, sorted(names if cause == SYNTAX else names - {*scope}), cause)
            for scope, text, detail, names, cause in self.all
        ]
