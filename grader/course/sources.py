"""A course's own files as text: each cell of a notebook, or the whole of any other file."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from grader.errors import FairmarkError
from grader.text import decode


@dataclass(frozen=True)
class Source:
    """A file or a cell. Its text has Unix line ends."""

    where: str  # such as "hw.ipynb, cell 3"
    kind: Literal["code", "markdown", "raw"]
    text: str
    is_cell: bool = True
    metadata: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, Any] | None = None
    id: str | None = None
    outputs: Any = ()  # as Jupyter saved them. They are never written back.

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def is_code(self) -> bool:
        return self.kind == "code"


@dataclass
class Notebook:
    cells: list[Source]
    metadata: dict[str, Any] = field(default_factory=dict)
    nbformat_minor: int = 4


class _SavedNotebook(msgspec.Struct):
    cells: list[Any]
    metadata: dict[str, Any] = {}
    nbformat_minor: int = 4


class _SavedCell(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str] = ""
    metadata: dict[str, Any] = {}
    attachments: dict[str, Any] | None = None
    id: Any = None  # some editors write a number
    outputs: Any = ()


def saved_text(text: str | list[str]) -> str:
    """A notebook's text as one string, with Unix line ends and nothing that UTF-8 or `compile` refuses."""
    return re.sub("\r\n?", "\n", "".join(text)).replace("\0", "").encode(errors="replace").decode()


def _read_cell(where: str, saved: object) -> Source:
    try:
        cell = msgspec.convert(saved, _SavedCell)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise FairmarkError(f"{where} is damaged: {error}. Save the notebook again in Jupyter.") from None
    text = saved_text(cell.source)
    return Source(where, cell.cell_type, text, True, cell.metadata, cell.attachments, cell.id, cell.outputs)


def read_notebook(where: str, data: bytes) -> Notebook:
    try:
        saved = msgspec.convert(json.loads(decode(data)), _SavedNotebook)
    except json.JSONDecodeError as error:
        raise FairmarkError(f"{where}, line {error.lineno}: this is not a notebook ({error.msg}).") from None
    except RecursionError:
        raise FairmarkError(f"{where} is nested too deeply to be read.") from None
    except (msgspec.ValidationError, ValueError):
        raise FairmarkError(f"{where} is not a notebook of version 4. Save it again in Jupyter.") from None
    cells = [_read_cell(f"{where}, cell {number}", cell) for number, cell in enumerate(saved.cells, 1)]
    return Notebook(cells, saved.metadata, saved.nbformat_minor)


def _saved(cell: Source) -> dict[str, Any]:
    lines = cell.text.splitlines(keepends=True)
    saved: dict[str, Any] = {"cell_type": cell.kind, "metadata": cell.metadata, "source": lines}
    if cell.id is not None:
        saved["id"] = cell.id
    if cell.is_code:
        saved |= {"execution_count": None, "outputs": []}
    elif cell.attachments is not None:
        saved["attachments"] = cell.attachments
    return saved


def notebook_bytes(notebook: Notebook) -> bytes:
    """Laid out as Jupyter saves it, with no outputs."""
    saved = vars(notebook) | {"nbformat": 4, "cells": [_saved(cell) for cell in notebook.cells]}
    text = json.dumps(saved, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def sources(where: str, data: bytes) -> list[Source]:
    """Each of a notebook's cells, or the one text of any other file."""
    if where.endswith(".ipynb"):
        return read_notebook(where, data).cells
    text = re.sub("\r\n?", "\n", decode(data))
    return [Source(where, "markdown" if where.endswith((".md", ".txt")) else "code", text, is_cell=False)]
