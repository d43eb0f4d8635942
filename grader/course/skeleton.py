"""Skeletons: the reference with its solution regions taken out. Nothing inside a region is kept."""

import ast
import json
import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

from grader.course.assignment import Assignment
from grader.course.markers import BEGIN, END, SKELETON, replacement, spans
from grader.errors import FairmarkError
from grader.files import Files
from grader.text import decode

_MAGIC = re.compile(r"^([ \t]*)(?:%%?[A-Za-z]|![^=]).*", re.MULTILINE)


@dataclass(frozen=True)
class Region:
    """The lines between two markers."""

    file: str
    cell: int | None  # an index into all of a notebook's cells; None in a .py file
    lines: range  # numbered from 1 in the file or cell, as `ast` does; the markers are left out
    text: str
    code: bool  # False in a Markdown cell


@dataclass(frozen=True)
class Source:
    """A file or a cell."""

    where: str
    cell: int | None
    text: str
    code: bool = True


def _notebook(where: str, data: bytes) -> dict[str, Any]:
    """A notebook with nothing that running it has left behind. Each cell's source is one string."""
    try:
        given = json.loads(decode(data))
        cells = []
        for cell in given["cells"]:
            kept = {key: cell[key] for key in ("attachments", "id") if key in cell}
            kept |= {"cell_type": cell["cell_type"], "source": "".join(cell["source"])}
            kept["metadata"] = {
                key: value for key, value in cell.get("metadata", {}).items() if key == "tags"
            }
            cells.append(
                kept | {"execution_count": None, "outputs": []} if cell["cell_type"] == "code" else kept
            )
        metadata = {key: value for key, value in given.get("metadata", {}).items() if key == "kernelspec"}
        metadata["language_info"] = {"name": "python"}
        return {
            "cells": cells,
            "metadata": metadata,
            "nbformat": 4,
            "nbformat_minor": given["nbformat_minor"],
        }
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise FairmarkError(f"{where} is not a notebook of version 4. Save it again in Jupyter.") from None


def sources(where: str, data: bytes) -> list[Source]:
    """A file's text, or each of a notebook's cells, with Unix line ends."""

    def unix(text: str) -> str:
        return text.replace("\r\n", "\n").replace("\r", "\n")

    if not where.endswith(".ipynb"):
        return [Source(where, None, unix(decode(data)))]
    return [
        Source(f"{where}, cell {index + 1}", index, unix(cell["source"]), cell["cell_type"] == "code")
        for index, cell in enumerate(_notebook(where, data)["cells"])
    ]


def _parse(source: Source, text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError:
        if source.cell is None:
            raise
        return ast.parse(_MAGIC.sub(r"\1pass", text))


def _stand_ins(source: Source, found: list[tuple[int, int]]) -> list[str]:
    """What takes each region's place, if it gives no text of its own."""
    if not source.code:
        return ["*Your answer here.*"] * len(found)
    lines = source.text.split("\n")
    inside: dict[int, bool] = {}  # for each line that starts a statement: is it in a function?
    pending: list[tuple[ast.AST, bool]] = [(_parse(source, source.text), False)]
    while pending:
        node, in_function = pending.pop()
        if isinstance(node, ast.stmt):
            decorators = getattr(node, "decorator_list", None)
            inside.setdefault(decorators[0].lineno if decorators else node.lineno, in_function)
        in_function |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        pending += ((child, in_function) for child in ast.iter_child_nodes(node))
    starts, texts = sorted(inside), []
    for begin, end in found:
        first = next((n for n in starts[bisect_left(starts, begin) :][:1] if n < end), begin)
        indent = lines[first - 1].removesuffix(lines[first - 1].lstrip())
        if inside.get(first):
            texts.append(f"{indent}raise NotImplementedError")
        else:  # a class or a loop may have no other statement
            texts.append(f"{indent}{'pass  ' if indent and first in inside else ''}# your code here")
    return texts


def _without_solutions(source: Source) -> str:
    lines = source.text.split("\n")
    found = list(spans(lines, source.where))
    if not found:
        return source.text
    try:
        stand_ins = _stand_ins(source, found)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        problem = getattr(error, "msg", "this is not Python that can be read")
        raise FairmarkError(f"{source.where}, line {getattr(error, 'lineno', 1) or 1}: {problem}.") from None
    kept: list[str] = []
    places, done = [], 0
    for (begin, end), stand_in in zip(found, stand_ins, strict=True):
        kept += lines[done : begin - 1]
        places.append((len(kept) + 1, begin))
        kept += [text for line in lines[begin : end - 1] if (text := replacement(line)) is not None] or [
            stand_in
        ]
        done = end
    text = "\n".join(kept + lines[done:])
    try:
        if source.code:
            _parse(source, text)
    except SyntaxError as error:
        begin = max((begin for place, begin in places if place <= (error.lineno or 1)), default=found[0][0])
        raise FairmarkError(
            f"{source.where}, line {begin}: without this region the skeleton is not Python ({error.msg}). "
            f"Enclose whole statements, or give its text in `{SKELETON} text` lines."
        ) from None
    return text


def file_regions(name: str, data: bytes, folder: str = "") -> list[Region]:
    """One file's regions, in order."""
    found = []
    for source in sources(folder + name, data):
        lines = source.text.split("\n")
        for begin, end in spans(lines, source.where):
            text = "\n".join(lines[begin : end - 1])
            found.append(Region(name, source.cell, range(begin + 1, end), text, source.code))
    return found


def file_skeleton(name: str, data: bytes, folder: str = "") -> bytes:
    """One file's skeleton. A file with no region is refused: all of it would be released."""
    where = folder + name
    if not file_regions(name, data, folder):
        raise FairmarkError(
            f"{where}, line 1: no solution is marked, so students would get all of it. "
            f"Put `{BEGIN}` and `{END}` around each part that they write."
        )
    texts = [_without_solutions(source) for source in sources(where, data)]
    if not name.endswith(".ipynb"):
        return texts[0].encode()
    notebook = _notebook(where, data)
    for cell, text in zip(notebook["cells"], texts, strict=True):
        cell["source"] = text.splitlines(keepends=True)
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode(
        errors="replace"
    )


def regions(assignment: Assignment) -> list[Region]:
    """The regions of every file that students hand in."""
    folder = f"reference/{assignment.name}/"
    names = assignment.spec.files
    return [region for name in names for region in file_regions(name, assignment.solution[name], folder)]


def skeleton(assignment: Assignment) -> Files:
    """The files that students start from."""
    folder = f"reference/{assignment.name}/"
    return {name: file_skeleton(name, assignment.solution[name], folder) for name in assignment.spec.files}
