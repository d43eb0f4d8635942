"""Notebooks and settings for the tests of loading."""

import json

import yaml

PASSED = ["passed"] * 4
BUSY = """\
import time
def busy(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


def notebook(*cells):
    """Each cell is its source, or a dict of what sets it apart from a plain code cell."""
    plain = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [plain | (cell if isinstance(cell, dict) else {"source": cell}) for cell in cells]
    return json.dumps({"cells": cells, "nbformat": 4, "nbformat_minor": 0, "metadata": {}}).encode()


def settings(course, **changes):
    """Change the toy's assignment.yaml. A limit is given by its own name."""
    path = course / "reference/toy/assignment.yaml"
    spec = yaml.safe_load(path.read_text())
    for key, value in changes.items():
        (spec["limits"] if key.endswith(("_seconds", "_mb")) else spec)[key] = value
    path.write_text(yaml.safe_dump(spec))
    return course
