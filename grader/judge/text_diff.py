"""How two texts differ, for a student who cannot see a trailing space."""

import unicodedata
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from os.path import commonprefix

CONTEXT = 2  # lines that agree, around each difference
MAX_COMPARED = 60  # lines from the first difference on, since difflib's time grows with their square
MAX_SHOWN = 24
MAX_WIDTH = 100
_NAMES = {
    "": "nothing more",
    "\n": "the end of the line",
    " ": "a space",
    "\t": "a tab",
    "\r": "a carriage return",
}


def explain(left: object, right: object, printed: Collection[str] = ()) -> list[str] | None:
    """The lines to show for a failed `left == right`, if both are text.

    As in pytest, the left one is what the code gave, unless the right one is among what it `printed`.
    """
    if type(left) is not str or type(right) is not str or left == right:
        return None
    outputs = {text.strip() for text in printed}
    got, expected = left, right
    if right in printed or (right.strip() in outputs and left.strip() not in outputs):
        got, expected = right, left
    same = commonprefix([got, expected])  # noqa: RUF071 (they are not paths)
    line, column = same.count("\n"), len(same) - same.rfind("\n") - 1
    at = slice(len(same), len(same) + 1)
    heading = (
        f"The text differs at line {line + 1}, character {column + 1}: "
        f"expected {_name(expected[at])} but got {_name(got[at])}."
    )
    first = max(line - CONTEXT, 0)
    rows = list(_rows(_lines(expected, first), _lines(got, first), max(column - MAX_WIDTH // 2, 0)))
    if len(rows) > MAX_SHOWN:
        rows[MAX_SHOWN:] = ["(more lines differ)"]
    return [heading, *rows]


def _name(character: str) -> str:
    if character in _NAMES:
        return _NAMES[character]
    if character.isascii():
        return repr(character)
    return f"{character!r} ({unicodedata.name(character, 'no name').lower()})"


def _lines(text: str, first: int) -> list[str]:
    """Some lines from that one on, each with its newline if it has one."""
    *whole, last = text.split("\n", first + MAX_COMPARED)
    lines = [f"{line}\n" for line in whole]
    if last and len(whole) < first + MAX_COMPARED:
        lines.append(last)
    return lines[first:]


def _rows(expected: list[str], got: list[str], skip: int) -> Iterator[str]:
    for group in SequenceMatcher(None, expected, got, autojunk=False).get_grouped_opcodes(CONTEXT):
        for change, start, end, got_start, got_end in group:
            if change == "equal":
                yield from (f"          {_quoted(line, 0)}" for line in expected[start:end])
                continue
            most = MAX_SHOWN // 3
            for label, lines in (("expected", expected[start:end]), ("got", got[got_start:got_end])):
                yield from (f"{label:<9} {_quoted(line, skip)}" for line in lines[:most])
                if len(lines) > most:
                    yield f"{label:<9} ..."


def _quoted(line: str, skip: int) -> str:
    """With quotes and escapes, so that spaces and tabs show. A long line is cut near the difference."""
    if len(line) <= MAX_WIDTH:
        return repr(line)
    start = min(skip, len(line) - MAX_WIDTH)
    before = "..." if start else ""
    after = "..." if start + MAX_WIDTH < len(line) else ""
    return f"{before}{line[start : start + MAX_WIDTH]!r}{after}"
