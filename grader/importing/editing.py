"""Changing whole statements of a Python file, and leaving the rest as it was written."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from grader.course.python_code import first_line, indent_of, last_line


class TextEdit(NamedTuple):
    first: int  # lines, from 1. With `last` one less than `first`, the text goes above that line.
    last: int
    text: str = ""


def above(statement: ast.stmt, text: str) -> TextEdit:
    return TextEdit(first_line(statement), first_line(statement) - 1, text)


def in_place_of(node: ast.stmt | ast.expr, text: str = "") -> TextEdit:
    return TextEdit(first_line(node), last_line(node), text)


def edited(code: str, edits: Iterable[TextEdit]) -> str:
    """Each new text is indented like the line where it goes."""
    lines = code.split("\n")
    for first, last, text in sorted(edits, reverse=True):
        indent = indent_of(lines[first - 1])
        lines[first - 1 : last] = [(indent + line).rstrip() for line in text.split("\n")] if text else []
    return "\n".join(lines)


def removal(statement: ast.stmt, lines: list[str]) -> TextEdit:
    """With the comments and blank lines above it, and any comments at the end of its block."""
    first, last = first_line(statement), last_line(statement)
    while first > 1 and lines[first - 2].strip()[:1] in ("", "#"):
        first -= 1
    for line in lines[last:]:
        if not line.lstrip().startswith("#") or len(indent_of(line)) <= statement.col_offset:
            break
        last += 1
    return TextEdit(first, last)
