"""Reading a source notebook, and writing the reference that comes of it."""

import json
import keyword
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec

from grader.course.question import Question
from grader.course.skeleton import notebook_bytes
from grader.errors import FairmarkError
from grader.release.check_cells import check_cell
from grader.release.imports import installed_packages
from grader.text import decode

MAX_BYTES = 100 << 20
_Text = str | list[str]


class _SavedOutput(msgspec.Struct):
    output_type: str = ""
    name: str = ""
    text: _Text = ""
    data: dict[str, Any] = {}


class _SavedCell(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: _Text = ""
    metadata: dict[str, Any] = {}
    outputs: list[_SavedOutput] = []
    attachments: dict[str, Any] | None = None


@dataclass(frozen=True)
class SourceCell:
    where: str  # such as "hw.ipynb, cell 3"
    kind: str  # "code", "markdown" or "raw"
    text: str
    metadata: dict[str, Any] = field(default_factory=dict)
    output: str = ""  # what it printed when it was last run, and then its value
    attachments: dict[str, Any] = field(default_factory=dict)

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def is_code(self) -> bool:
        return self.kind == "code"


def _clean(text: _Text) -> str:
    return re.sub("\r\n?", "\n", "".join(text)).replace("\0", "").encode(errors="replace").decode()


def _cell(where: str, given: object) -> SourceCell:
    try:
        cell = msgspec.convert(given, _SavedCell)
        printed = [each.text for each in cell.outputs if each.name == "stdout"]
        values = [
            each.data.get("text/plain", "") for each in cell.outputs if each.output_type == "execute_result"
        ]
        output = "".join(map(_clean, printed + values))
    except (msgspec.ValidationError, TypeError, UnicodeError) as error:
        raise FairmarkError(f"{where} is damaged: {error}. Save the notebook again in Jupyter.") from None
    return SourceCell(
        where, cell.cell_type, _clean(cell.source), cell.metadata, output, cell.attachments or {}
    )


def read_notebook(path: Path) -> list[SourceCell]:
    if path.stat().st_size > MAX_BYTES:
        raise FairmarkError(f"{path.name} is larger than {MAX_BYTES >> 20} MB. Clear its large outputs.")
    try:
        notebook = json.loads(decode(path.read_bytes()))
    except json.JSONDecodeError as error:
        raise FairmarkError(
            f"{path.name}, line {error.lineno}: this is not a notebook ({error.msg})."
        ) from None
    match notebook:
        case {"metadata": {"kernelspec": {"language": str(language)}}} if "python" not in language.lower():
            raise FairmarkError(f"{path.name} is in {language}. Only Python notebooks can be imported.")
        case {"cells": [*cells]}:
            return [_cell(f"{path.name}, cell {number}", cell) for number, cell in enumerate(cells, 1)]
    raise FairmarkError(f"{path.name} is not a notebook of version 4. Save it again in Jupyter.")


def write_notebook(cells: list[SourceCell], keeps_metadata: bool = False) -> bytes:
    """With no outputs, and nothing of the other tool's."""
    saved = []
    for number, cell in enumerate(cells, 1):
        entry: dict[str, Any] = {
            "cell_type": cell.kind,
            "id": f"cell-{number}",
            "metadata": cell.metadata if keeps_metadata else {},
            "source": cell.text.splitlines(keepends=True),
        }
        if cell.is_code:
            entry |= {"execution_count": None, "outputs": []}
        elif cell.attachments:
            entry["attachments"] = cell.attachments
        saved.append(entry)
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return notebook_bytes(
        {"cells": saved, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    )


def check_cell_for(question: Question, notebook: str, has_public_tests: bool) -> SourceCell:
    """It also marks the place in the notebook where the question's tests run."""
    only_hidden = (
        f"# Keep this cell here. The tests at this point are hidden, so check.py -q {question.id} has none."
    )
    return SourceCell("", "code", check_cell(question, notebook) if has_public_tests else only_hidden)


def module_for(path: Path) -> str:
    """A name by which tests can import the notebook, as near to its own as can be."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", path.stem).strip("_") or "notebook"
    if name[0].isdigit():
        return f"notebook_{name}"
    taken = {
        *sys.stdlib_module_names,
        *installed_packages(),
        "test",
        "hidden",
        "conftest",
        "check",
        "probes",
    }
    is_taken = name in taken or keyword.iskeyword(name) or (path.parent / f"{name}.py").exists()
    return f"{name}_notebook" if is_taken else name


def heading(text: str) -> str:
    """The first line of some Markdown that has words, as a short title."""
    for line in text.split("\n"):
        plain = " ".join(re.sub(r"<[^<>]*>|[#*`]", "", line[:300]).split())
        if re.search(r"[^\W_]", plain) and not plain.startswith("!["):
            return plain if len(plain) <= 70 else f"{plain[:67].rpartition(' ')[0]}..."
    return ""


def title_of(cells: list[SourceCell]) -> str:
    """The notebook's main heading, if it has one."""
    prose = [cell for cell in cells[:5] if cell.kind == "markdown" and "BEGIN SOLUTION" not in cell.text]
    lines = (line for cell in prose for line in cell.lines)
    return next((heading(line) for line in lines if line.startswith("# ")), "")
