"""Reading and writing files of examples. Provided: grading uses the course's copy of this file."""

import re
from collections.abc import Iterator
from json import detect_encoding
from pathlib import Path

Square = list[list[int]]  # rows of 1..N, with 0 for a blank
Line = tuple[int, list[str]]  # its number, and its words


class BadFile(ValueError):
    """The message names the line and the cause."""


def read_squares(path: str | Path) -> list[Square]:
    """The examples in a file: their number, and then for each its order N and N rows, with _ for a blank."""
    data = Path(path).read_bytes()
    try:
        return _parse(data.decode(detect_encoding(data), errors="replace"))
    except BadFile as error:
        raise BadFile(f"{path}: {error}") from None


def format_squares(squares: list[Square]) -> str:
    """The text of a file that holds these examples."""
    lines = [str(len(squares))]
    for square in squares:
        lines += [str(len(square)), *(" ".join(str(value or "_") for value in row) for row in square), ""]
    return "\n".join(lines) + "\n"


def _parse(text: str) -> list[Square]:
    lines = _lines(text)
    first = next((line for line in lines if all(map(_is_cell, line[1]))), None)  # what is above it is a title
    if first is None:
        raise BadFile("no line gives the number of examples")
    count = _number(first, "the number of examples")
    squares: list[Square] = []
    for line in lines:
        order = _number(line, f"the order of example {len(squares) + 1}")
        rows = [_row(row, order) for _, row in zip(range(order), lines, strict=False)]
        if not 0 < order == len(rows):
            raise BadFile(
                f"line {line[0]}: an example of order {order} starts here, and has {len(rows)} rows"
            )
        squares.append(rows)
    if len(squares) != count:
        raise BadFile(f"line {first[0]} promises {count} examples, and the file holds {len(squares)}")
    return squares


def _lines(text: str) -> Iterator[Line]:
    for number, line in enumerate(text.splitlines(), 1):
        if words := re.findall(r'[^\s,;|"\x1a]+', line.partition("#")[0]):
            yield number, words


def _is_cell(word: str) -> bool:
    return re.fullmatch(r"_+|\d{1,9}", word) is not None


def _number(line: Line, meaning: str) -> int:
    number, words = line
    if len(words) > 1 or not (_is_cell(words[0]) and words[0].isdecimal()):
        raise BadFile(f"line {number}: expected {meaning}, and found {' '.join(words)[:40]!r}")
    return int(words[0])


def _row(line: Line, order: int) -> list[int]:
    number, words = line
    if len(words) != order:
        raise BadFile(
            f"line {number}: expected a row of {order} values (_ for a blank), and found {len(words)}"
        )
    for word in words:
        if not _is_cell(word) or (word.isdecimal() and int(word) > order):
            raise BadFile(f"line {number}: {word[:40]!r} is neither _ nor a number from 1 to {order}")
    return [int(word) if word.isdecimal() else 0 for word in words]
