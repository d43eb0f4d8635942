"""A notebook's cells, with the outputs that were saved in it. Nothing is run."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from typing import Any

from grader.documents.cleaning import Cleaner
from grader.documents.document import Block
from grader.documents.highlighting import code_block
from grader.documents.markdown import markdown_html
from grader.documents.plain_text import tidy
from grader.text import clip, first_few

MAX_PRINTED = 20_000  # characters of one output
MAX_PRINTED_LINES = 200
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def notebook_blocks(text: str, cleaner: Cleaner) -> Iterator[Block]:
    notebook = json.loads(text, strict=False)
    if "cells" not in notebook:
        import nbformat

        notebook = nbformat.reads(text, as_version=4)  # type: ignore[no-untyped-call]
    language = str(notebook.get("metadata", {}).get("language_info", {}).get("name", "python"))
    for number, cell in enumerate(notebook["cells"], 1):
        source = tidy("".join(cell.get("source") or ""))
        if not source.strip():
            continue
        if cell.get("cell_type") == "code":
            yield code_block(cleaner.concealer.conceal(source), language, number)
        elif cell.get("cell_type") == "markdown":
            attached = {name: _picture(data) for name, data in (cell.get("attachments") or {}).items()}
            yield cleaner.block("prose", markdown_html(source), number, attached)
        else:
            yield cleaner.block("prose", _printed(source), number)
        for output in cell.get("outputs") or ():
            blocks = (cleaner.block("output", html, number) for html in _renderings(output))
            if shown := next((block for block in blocks if block.text.strip() or "<img" in block.html), None):
                yield shown


def _renderings(output: dict[str, Any]) -> Iterator[str]:
    """The best first. One that is all script, as an interactive plot is, comes to nothing when cleaned."""
    data = output.get("data", {})
    if picture := _picture(data):
        yield f'<img src="{escape(picture)}">'
    if "text/html" in data:
        yield "".join(data["text/html"])
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            yield markdown_html("".join(data[kind]))
    if "traceback" in output:
        yield _printed("\n".join(output["traceback"]))
    yield _printed("".join(data.get("text/plain") or output.get("text") or ""))
    if data:
        yield "<p><i>[An interactive output, which cannot be shown here]</i></p>"


def _picture(data: dict[str, Any]) -> str:
    for kind, content in data.items():
        if kind == "image/svg+xml":
            return f"data:{kind};base64,{b64encode(''.join(content).encode(errors='replace')).decode()}"
        if kind.startswith("image/"):
            return f"data:image/png;base64,{''.join(''.join(content).split())}"
    return ""


def _printed(text: str) -> str:
    """As a terminal leaves it: a progress bar shows only its last state."""
    lines = _COLOUR_CODE.sub("", text).rstrip().split("\n")
    last_states = [line.rstrip("\r").rpartition("\r")[2] for line in lines]
    shown = "\n".join(first_few(last_states, MAX_PRINTED_LINES, "... [{} more lines]"))
    return f"<pre>{escape(clip(shown, MAX_PRINTED))}</pre>"
