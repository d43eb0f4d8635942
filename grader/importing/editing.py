"""Changing whole statements of a Python file, and leaving the rest as it was written."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

from grader.importing.regions import indent_of


class TextEdit(NamedTuple):
    first: int  # lines, from 1. With `last` one less than `first`, the text goes above that line.
    last: int
    text: str = ""


def first_line(statement: ast.stmt) -> int:
    return min(each.lineno for each in [statement, *getattr(statement, "decorator_list", ())])


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def above(statement: ast.stmt, text: str) -> TextEdit:
    return TextEdit(first_line(statement), first_line(statement) - 1, text)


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
    while (
        last < len(lines)
        and lines[last].strip()[:1] == "#"
        and len(indent_of(lines[last])) > statement.col_offset
    ):
        last += 1
    return TextEdit(first, last)
