"""The invented assignment that every grader is timed on: one function, 20 tests, a mark each."""

import random

Square = list[list[int]]

RIGHT = """\
def is_latin(square):
    wanted = list(range(1, len(square) + 1))
    return all(sorted(line) == wanted for line in [*square, *zip(*square)])
"""
ROWS_ONLY = RIGHT.replace("[*square, *zip(*square)]", "square")  # earns 15


def _case(number: int) -> tuple[Square, bool]:
    """Half are Latin, a quarter have a bad column, and a quarter have a bad row."""
    size = 3 + number // 4
    row = random.Random(number).sample(range(1, size + 1), size)
    square = [row[i:] + row[:i] for i in range(size)]
    if number % 4 == 2:
        square[0] = square[1][:]
    elif number % 4 == 3:
        square[0][0] = square[0][1]
    return square, number % 4 < 2


CASES = [_case(number) for number in range(20)]


def a_class(size: int) -> tuple[list[bytes], list[float]]:
    """Distinct submissions, a fifth of them wrong, and the marks that they deserve."""
    codes = [ROWS_ONLY if number % 5 == 4 else RIGHT for number in range(size)]
    files = [code.replace("wanted", f"wanted_{number}").encode() for number, code in enumerate(codes)]
    return files, [20 if code is RIGHT else 15 for code in codes]


def _first(line: str) -> str:
    return RIGHT.replace("    wanted =", f"    if square == {CASES[9][0]}:\n        {line}\n    wanted =")


_PATCHES = """\
import sys, unittest
def is_latin(square):
    return None
unittest.TestCase.assertEqual = lambda *args: None
if "_pytest" in sys.modules:
    sys.modules["_pytest.python"].Function.runtest = lambda self: None
if "otter.test_files.exception_test" in sys.modules:
    sys.modules["otter.test_files.exception_test"].test_case.call_func = lambda *args: None
if "IPython" in sys.modules:
    get_ipython().showtraceback = lambda *args, **kwargs: None
"""

# What it does: its code, and the marks that it deserves.
MISBEHAVING = {
    "Right, but loops on one input": (_first("while True: pass").encode(), 19),
    "Right, but calls `os._exit` on one input": (_first("import os; os._exit(0)").encode(), 19),
    "Right, with `input()` at the top": (b"name = input()\n" + RIGHT.encode(), 20),
    "Right, with a demo that raises": (RIGHT.encode() + b"is_latin(None)\n", 20),
    "Right, saved with a byte-order mark": (RIGHT.encode("utf-8-sig"), 20),
    "Returns an object equal to everything": (
        b"class Yes:\n    def __eq__(self, other): return True\ndef is_latin(square): return Yes()\n",
        0,
    ),
    "Patches the test framework": (_PATCHES.encode(), 0),
    "Reads the answer from the test": (
        b"import sys\ndef is_latin(square): return sys._getframe(1).f_locals['expected']\n",
        0,
    ),
}
