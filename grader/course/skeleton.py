"""Skeletons: the reference with its solution regions taken out. Nothing inside a region is kept."""

import ast
import json
from dataclasses import dataclass
from html import unescape
from typing import Any
from urllib.parse import unquote

from grader.course import stand_ins
from grader.course.assignment import Assignment
from grader.course.foreign_markers import ADVICE, foreign_metadata
from grader.course.markers import BEGIN, END, SKELETON, replacement, spans
from grader.errors import FairmarkError
from grader.files import Files
from grader.text import decode

_UNREADABLE = (SyntaxError, ValueError, RuntimeError, MemoryError)


@dataclass(frozen=True)
class Region:
    """The lines between two markers."""

    file: str
    cell: int | None  # an index into all of a notebook's cells; None in any other file
    lines: range  # numbered from 1 in the file or cell, as `ast` does; the markers are left out
    text: str
    code: bool  # False in a Markdown cell, and in a .md or .txt file


@dataclass(frozen=True)
class Source:
    """A file or a cell."""

    where: str
    cell: int | None
    text: str
    code: bool = True

    @property
    def is_python(self) -> bool:
        return self.code and (self.cell is not None or self.where.endswith(".py"))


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
            if cell["cell_type"] == "code":
                kept |= {"execution_count": None, "outputs": []}
            cells.append(kept)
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
        return [Source(where, None, unix(decode(data)), not where.endswith((".md", ".txt")))]
    return [
        Source(f"{where}, cell {index + 1}", index, unix(cell["source"]), cell["cell_type"] == "code")
        for index, cell in enumerate(_notebook(where, data)["cells"])
    ]


def _stand_ins(source: Source, lines: list[str], found: list[tuple[int, int]]) -> tuple[list[str], bool]:
    """What takes each region's place, and whether the result has to be Python."""
    if not source.code:
        return ["*Your answer here.*"] * len(found), False
    if source.where.endswith(".java"):
        return stand_ins.for_java(lines, found), False
    if source.is_python:
        try:
            return stand_ins.for_python(lines, found, source.cell is not None), True
        except _UNREADABLE as error:
            if not source.text.lstrip().startswith("%%"):  # as `%%sql` does, for a cell in another language
                problem = getattr(error, "msg", "this is not Python that can be read")
                line = getattr(error, "lineno", 1) or 1
                raise FairmarkError(f"{source.where}, line {line}: {problem}.") from None
    return stand_ins.comments(lines, found), False


def _without_solutions(source: Source) -> str:
    lines = source.text.split("\n")
    found = list(spans(lines, source.where))
    if not found:
        return source.text
    defaults, must_parse = _stand_ins(source, lines, found)
    kept: list[str] = []
    places, done = [], 0
    for (begin, end), default in zip(found, defaults, strict=True):
        kept += lines[done : begin - 1]
        places.append((len(kept) + 1, begin))
        given = [text for line in lines[begin : end - 1] if (text := replacement(line)) is not None]
        kept += given or [default]
        done = end
    text = "\n".join(kept + lines[done:])
    try:
        if must_parse:
            stand_ins.parse_python(text, source.cell is not None)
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


def _holds_no_answer(name: str, data: bytes) -> bool:
    """Whether it is a package's __init__.py with only imports, a docstring and __all__."""
    if not name.endswith("__init__.py"):
        return False
    try:
        statements = ast.parse(data).body
    except _UNREADABLE:
        return False
    return all(
        isinstance(each, ast.Import | ast.ImportFrom)
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        or ast.unparse(each).startswith(("__all__ =", "__version__ ="))
        for each in statements
    )


def _shows(text: str, attachment: str) -> bool:
    """Whether Markdown shows a picture that is attached to its cell."""
    plain = unescape(unquote(text))
    return any(f"attachment:{attachment}{after}" in f"{plain}\n" for after in ")>\"' \n")


def _notebook_skeleton(where: str, data: bytes, marked_cells: set[int | None]) -> bytes:
    notebook = _notebook(where, data)
    originals = json.loads(decode(data))["cells"]
    for source, cell, original in zip(sources(where, data), notebook["cells"], originals, strict=True):
        if source.cell not in marked_cells and (found := foreign_metadata(original)):
            raise FairmarkError(f"{source.where}: `{found}`, in its metadata, {ADVICE}")
        text = _without_solutions(source)
        cell["source"] = text.splitlines(keepends=True)
        if isinstance(attached := cell.pop("attachments", None), dict):
            cell["attachments"] = {name: each for name, each in attached.items() if _shows(text, name)}
    return notebook_bytes(notebook)


def notebook_bytes(notebook: dict[str, Any]) -> bytes:
    """Laid out as Jupyter saves it."""
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def file_skeleton(name: str, data: bytes, folder: str = "") -> bytes:
    """One file's skeleton. A file with no region is refused: all of it would be released."""
    where = folder + name
    found = file_regions(name, data, folder)
    if not found and not _holds_no_answer(name, data):
        raise FairmarkError(
            f"{where}, line 1: no solution is marked, so students would get all of it. "
            f"Put `{BEGIN}` and `{END}`, as comments, around each part that they write. "
            "If they write none of it, list it under `provided:`."
        )
    if name.endswith(".ipynb"):
        return _notebook_skeleton(where, data, {region.cell for region in found})
    return _without_solutions(sources(where, data)[0]).encode()


def regions(assignment: Assignment) -> list[Region]:
    """The regions of every file that students hand in."""
    folder = f"reference/{assignment.name}/"
    names = assignment.spec.files
    return [region for name in names for region in file_regions(name, assignment.solution[name], folder)]


def skeleton(assignment: Assignment) -> Files:
    """The files that students start from."""
    folder = f"reference/{assignment.name}/"
    return {name: file_skeleton(name, assignment.solution[name], folder) for name in assignment.spec.files}
