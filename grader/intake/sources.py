"""A student's Python file or notebook, from bytes to cells of text. All of it takes linear time."""

import io
import json
import re
import tokenize
from typing import Any, NamedTuple

from grader.text import decode

_SLOW_CODECS = ("punycode", "idna")  # they take quadratic time, and no editor saves in them
_CHECK = re.compile(r"""(?m)^[ \t]*\w+\.check\( ?["']([^"'\n]{1,100})["']|check\.py"? -q ([\w.-]{1,100})""")


class Cell(NamedTuple):
    """A plain file is one cell."""

    label: str  # its name in tracebacks and notes
    text: str
    is_code: bool = True
    run_order: int = 0  # Jupyter's execution count, or 0 if it was never run
    is_test: bool = False  # one of nbgrader's test cells
    checks: tuple[str, ...] = ()  # the tests that belong just before a test cell, or just after any other


def source_text(data: bytes) -> str:
    """As Python reads it. What Python refuses is read as any other text file."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        text = decode(data) if encoding.lower().strip("_-.") in _SLOW_CODECS else data.decode(encoding)
    except (SyntaxError, ValueError, LookupError):
        text = decode(data)
    return _tidy(text)


def _tidy(text: str) -> str:
    """Without what `compile` refuses outright: a NUL, or half of a surrogate pair."""
    return re.sub("\r\n?", "\n", text.replace("\0", "")).encode(errors="replace").decode()


def is_notebook(path: str, data: bytes) -> bool:
    """By its name or, as a notebook is often saved as .py, by how it starts."""
    return ".ipynb" in path.rpartition("/")[2].lower() or bool(
        re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|nbformat|metadata)"\s*:', data)
    )


def _cell(label: str, cell: dict[str, Any]) -> Cell:
    text = "".join(cell.get("source") or cell.get("input") or "")
    count = cell.get("execution_count") or cell.get("prompt_number")
    metadata = cell.get("metadata") or {}
    nbgrader = metadata.get("nbgrader") or {}
    is_test = bool(nbgrader.get("grade")) and not nbgrader.get("solution")
    if is_test:
        checks = [nbgrader.get("grade_id", "")]
    else:
        checks = [called or run for called, run in _CHECK.findall(text)]
        checks += (metadata.get("otter") or {}).get("tests") or []
    is_code, run_order = cell["cell_type"] == "code", count if type(count) is int else 0
    return Cell(label, _tidy(text), is_code, run_order, is_test, tuple(_tidy(str(id)) for id in checks))


def read_cells(label: str, data: bytes) -> list[Cell]:
    """Raises ValueError for a notebook that cannot be read."""
    text = source_text(data)
    if not is_notebook(label, data):
        return [Cell(label, text)]
    try:
        notebook = json.loads(text, strict=False)
        sheets = notebook.get("worksheets", [notebook])  # version 3 had these
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        return [_cell(f"{label}, cell {number}", cell) for number, cell in enumerate(cells, 1)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if re.search(r"(?m)^(?:def|class) \w", text):
            return [Cell(label, text)]  # plain Python, saved under a notebook's name
        raise ValueError(f"{label} cannot be read as a notebook.") from None
