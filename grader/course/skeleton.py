"""Skeletons: the reference with its solution regions taken out. Nothing inside a region is kept."""

import ast
from dataclasses import replace
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from grader.course import stand_ins
from grader.course.assignment import Assignment
from grader.course.foreign_markers import ADVICE, foreign_metadata
from grader.course.markers import BEGIN, END, SKELETON, replacement, spans
from grader.course.python_code import Import, parse, parse_python
from grader.course.sources import Notebook, Source, notebook_bytes, read_notebook, sources
from grader.errors import FairmarkError
from grader.files import Files
from grader.text import decode


class Region(NamedTuple):
    """The lines between two markers."""

    source: Source
    lines: range  # numbered from 1 in the file or cell, as `ast` does; the markers are left out
    text: str


def _stand_ins(source: Source, lines: list[str], found: list[tuple[int, int]]) -> tuple[list[str], bool]:
    """What takes each region's place, and whether the result has to be Python."""
    if not source.is_code:
        return ["*Your answer here.*"] * len(found), False
    if source.where.endswith(".java"):
        return stand_ins.for_java(lines, found), False
    if source.is_cell or source.where.endswith(".py"):
        try:
            return stand_ins.for_python(lines, found, parse(source.text, source.where, source.is_cell)), True
        except FairmarkError:
            if not source.text.lstrip().startswith("%%"):  # as `%%sql` does, for a cell in another language
                raise
    return stand_ins.comments(lines, found), False


def without_solutions(source: Source) -> str:
    lines = source.lines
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
            parse_python(text, source.is_cell)
    except SyntaxError as error:
        begin = max((begin for place, begin in places if place <= (error.lineno or 1)), default=found[0][0])
        raise FairmarkError(
            f"{source.where}, line {begin}: without this region the skeleton is not Python ({error.msg}). "
            f"Enclose whole statements, or give its text in `{SKELETON} text` lines."
        ) from None
    return text


def file_regions(where: str, data: bytes) -> list[Region]:
    """One file's regions, in order."""
    found = []
    for source in sources(where, data):
        lines = source.lines
        for begin, end in spans(lines, source.where):
            found.append(Region(source, range(begin + 1, end), "\n".join(lines[begin : end - 1])))
    return found


def _holds_no_answer(name: str, data: bytes) -> bool:
    """Whether it is a package's __init__.py with only imports, a docstring and __all__."""
    if not name.endswith("__init__.py"):
        return False
    try:
        statements = parse(decode(data), name).body
    except FairmarkError:
        return False
    return all(
        isinstance(each, Import)
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        or ast.unparse(each).startswith(("__all__ =", "__version__ ="))
        for each in statements
    )


def _shows(text: str, attachment: str) -> bool:
    """Whether Markdown shows a picture that is attached to its cell."""
    plain = unescape(unquote(text))
    return any(f"attachment:{attachment}{after}" in f"{plain}\n" for after in ")>\"' \n")


def _cell_skeleton(cell: Source) -> Source:
    """Of its metadata only the tags are kept, and of its pictures only those that it still shows."""
    text = without_solutions(cell)
    if text == cell.text and (found := foreign_metadata(cell.metadata)):
        raise FairmarkError(f"{cell.where}: `{found}`, in its metadata, {ADVICE}")
    metadata = {key: value for key, value in cell.metadata.items() if key == "tags"}
    pictures = cell.attachments
    if pictures:
        pictures = {name: picture for name, picture in pictures.items() if _shows(text, name)}
    return replace(cell, text=text, metadata=metadata, attachments=pictures)


def _notebook_skeleton(notebook: Notebook) -> Notebook:
    """With nothing that running it has left behind."""
    metadata = {key: value for key, value in notebook.metadata.items() if key == "kernelspec"}
    metadata["language_info"] = {"name": "python"}
    return replace(notebook, cells=[_cell_skeleton(cell) for cell in notebook.cells], metadata=metadata)


def file_skeleton(where: str, data: bytes) -> bytes:
    """One file's skeleton. A file with no region is refused: all of it would be released."""
    if not file_regions(where, data) and not _holds_no_answer(where, data):
        raise FairmarkError(
            f"{where}, line 1: no solution is marked, so students would get all of it. "
            f"Put `{BEGIN}` and `{END}`, as comments, around each part that they write. "
            "If they write none of it, list it under `provided:`."
        )
    if where.endswith(".ipynb"):
        return notebook_bytes(_notebook_skeleton(read_notebook(where, data)))
    return without_solutions(sources(where, data)[0]).encode()


def regions(assignment: Assignment) -> list[Region]:
    """The regions of every file that students hand in."""
    folder = f"reference/{assignment.name}/"
    names = assignment.spec.files
    return [region for name in names for region in file_regions(folder + name, assignment.solution[name])]


def skeleton(assignment: Assignment) -> Files:
    """The files that students start from."""
    folder = f"reference/{assignment.name}/"
    return {name: file_skeleton(folder + name, assignment.solution[name]) for name in assignment.spec.files}
