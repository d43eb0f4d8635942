"""The code in a file or a notebook, as a list of texts that can be changed and put back."""

import json

from grader.course.skeleton import sources


def code_of(name: str, data: bytes) -> list[str]:
    """A notebook's code cells, or all of any other file."""
    return [source.text for source in sources(name, data) if source.code or source.cell is None]


def with_code(name: str, texts: list[str]) -> bytes:
    if not name.endswith(".ipynb"):
        return "".join(text.removesuffix("\n") + "\n" for text in texts).encode()
    blank: dict[str, object] = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"source": text} for text in texts]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}, indent=1).encode()
