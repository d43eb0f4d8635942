"""Files as students really hand them in. Every runner must give the same verdicts."""

import json
from textwrap import indent

import pytest

from tests.judge.judging import outcomes, results
from tests.support import RIGHT, WRONG

PASSED = ["passed"] * 4


@pytest.fixture(params=[pytest.param("docker", marks=pytest.mark.docker), "local", "no-fork"])
def sandbox(request, monkeypatch):
    if request.param == "no-fork":
        monkeypatch.setenv("FAIRMARK_NO_FORK", "1")
    return "docker" if request.param == "docker" else "local"


def notebook(*cells):
    code = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": cell} for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": code}).encode()


def test_demos_are_skipped_with_a_note_naming_the_line(toy, sandbox):
    demos = (
        "import sys, os, absent\nn = input()\nsys.exit(0)\n1 / 0\nwhile True: pass\nos._exit(0)\nprint 'x'\n"
    )
    found = results(toy, demos + RIGHT + "open('nothing.txt')\n", sandbox)
    assert [result.outcome for result in found] == PASSED
    assert sorted(note.text.replace("skipped a statement that ", "") for note in found[0].notes) == [
        "toy.py, line 11: fails.",
        "toy.py, line 1: fails.",
        "toy.py, line 2: waits for input.",
        "toy.py, line 3: exits.",
        "toy.py, line 4: fails.",
        "toy.py, line 5: ran for too long.",
        "toy.py, line 6: ended the process, or left something running.",
        "toy.py, line 7: has a syntax error.",
    ]


def test_limits_hold_in_every_runner(toy, sandbox):
    code = RIGHT.replace(
        "    wanted =", "    while len(square) == 5: pass\n    if len(square) == 3: exit()\n    wanted ="
    )
    assert outcomes(toy, code, sandbox) == ["passed", "passed", "timeout", "crashed"]


def test_a_slow_table_that_a_function_needs_gets_the_full_limit(toy):
    code = """
        import time
        TABLE = []
        def put(table): table[:] = [True]
        while time.process_time() < 0.5:
            put(table=TABLE)
        def is_latin(square):
            return TABLE[0] and all(len(set(line)) == len(square) for line in [*square, *zip(*square)])
    """
    assert [(result.outcome, result.notes) for result in results(toy, code, "local")] == [("passed", ())] * 4


def test_a_slow_loop_is_a_demo_even_if_a_function_reads_its_variable(toy):
    code = "n = 1\n" + RIGHT.replace("range(1,", "range(n,") + "for n in range(10**12): pass\n"
    found = results(toy, code, "local")
    assert [result.outcome for result in found] == PASSED
    assert [note.text for note in found[0].notes] == [
        "toy.py, line 5: skipped a statement that ran for too long."
    ]


def test_a_name_that_was_skipped_for_time_goes_to_a_person(toy):
    code = "TABLE = sum(range(10**12))\ndef is_latin(square):\n    return TABLE\n"
    assert outcomes(toy, code, "local") == ["needs_review"] * 4


def test_many_looping_demos_cost_nothing(toy):
    assert outcomes(toy, RIGHT + "sum(range(10**12))\n" * 40, "local") == PASSED


@pytest.mark.docker
@pytest.mark.parametrize(
    "files",
    [
        {"toy.py": ("# café\n" + RIGHT).replace("\n", "\r\n").encode("utf-8-sig")},
        {"toy.py": ("# café\n" + RIGHT).encode("utf-16")},
        {"toy.py": ("# café \u2019\n" + RIGHT).encode("cp1252")},
        {"toy.py": RIGHT.replace("\n", "\r").encode()},
        {"toy.py": RIGHT + "\n print(is_latin([]))\n"},
        {
            "toy.py": "F = open('toy.py')\n"
            + RIGHT.replace("    wanted =", "    assert F.read()\n    wanted =")
        },
        {"toy.ipynb": notebook(indent(RIGHT, " "))},
        {"Toy.py": RIGHT},
        {"toy (1).py": RIGHT, "notes.py": "x = 1"},
        {"toy.py.txt": RIGHT},
        {"solution.py": "from Helper import is_latin", "helper.py": RIGHT},
        {"a/b/toy.py": "from course.a1.helper import *", "a/b/helper.py": "input()\n" + RIGHT},
        {"toy.py": "from lib.helper import is_latin", "lib/helper.py": RIGHT, "lib/__init__.py": ""},
        {"toy.py": RIGHT, "conftest.py": "raise SystemExit", "test_public.py": "raise SystemExit"},
        {"toy.py": RIGHT, "toy (1).py": WRONG},
        {
            "work.ipynb": notebook(
                "%matplotlib inline\n!pip install x\nimport math", "%%time\n" + RIGHT, "%%bash\nls"
            )
        },
    ],
    ids=lambda files: "+".join(files),
)
def test_right_work_in_any_wrapping_passes(toy, files):
    assert outcomes(toy, files) == PASSED


@pytest.mark.parametrize(
    ("files", "outcome", "words"),
    [
        ({}, "failed", "There are no files"),
        ({"essay.pdf": "x"}, "failed", "toy.py is missing. Found: essay.pdf."),
        ({"toy.py": ""}, "failed", "has no attribute 'is_latin'"),
        ({"Toy.java": "class Toy {}"}, "needs_review", "Toy.java"),
        ({"toy.txt": RIGHT}, "needs_review", "toy.txt"),
        ({"Toy.py": RIGHT, "toy (1).py": WRONG}, "needs_review", "Toy.py, toy (1).py"),
        ({"a/toy.py": RIGHT, "b/toy.py": WRONG}, "needs_review", "a/toy.py, b/toy.py"),
        ({"toy.py": "", "toy (1).py": RIGHT}, "needs_review", "there is also toy (1).py"),
        (
            {"toy.py": "def is_latin(s): raise NotImplementedError", "mine.py": RIGHT},
            "needs_review",
            "mine.py",
        ),
        ({"toy.ipynb": "{"}, "needs_review", "cannot be read"),
    ],
)
def test_missing_or_doubtful_files_are_named(toy, files, outcome, words):
    for result in results(toy, files, "local"):
        assert result.outcome == outcome
        assert words in result.message
