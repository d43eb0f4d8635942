"""Fairmark beside pytest in `docker run`, on an invented first-year class: three short functions, 11 tests.

    python benchmarks/first_year.py

The 400 submissions are distinct. A fifth have a wrong answer, and a quarter keep a count in a global, so that
each of their tests needs a new process. A time counts only if the marks are right.
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import graders
from peers import ROUNDS, header, row, timed

RIGHT = """\
def search(x, items):
    for place, item in enumerate(items):
        if x <= item:
            return place
    return len(items)

def without_repeats(items):
    kept = []
    for item in items:
        if item not in kept:
            kept.append(item)
    return kept

def initials(name):
    return "".join(word[0].upper() for word in name.split())
"""
CHECKS = [
    "search(42, (-5, 1, 3, 5, 7, 10)) == 6",
    "search(5, [1, 5, 10]) == 1",
    "search(3, [1, 5, 10]) == 1",
    "search(-5, (1, 5, 10)) == 0",
    "search(100, []) == 0",
    "without_repeats([1, 1, 1, 2, 3]) == [1, 2, 3]",
    "without_repeats([1, 5, 1, 1, 3, 2]) == [1, 5, 3, 2]",
    "without_repeats([]) == []",
    "initials('ada lovelace') == 'AL'",
    "initials('  Alan  M  Turing ') == 'AMT'",
    "initials('') == ''",
]
TESTS = "from toy import initials, search, without_repeats\n"
TESTS += "".join(f"\ndef test_{number}():\n    assert {check}\n" for number, check in enumerate(CHECKS))
ASSIGNMENT = graders.Toy(RIGHT.encode(), TESTS.encode(), len(CHECKS))


def submission(number: int) -> tuple[bytes, int]:
    """Its code, and the marks that it deserves."""
    code, marks = RIGHT.replace("kept", f"kept_{number}"), len(CHECKS)
    if number % 5 == 4:
        code, marks = code.replace("x <= item", "x < item"), marks - 1
    if number % 4 == 3:
        code = "calls = 0\n" + code.replace("):\n    ", "):\n    global calls\n    calls += 1\n    ", 1)
        code = code.replace("(items):\n    kept", "(items):\n    global calls\n    calls += 1\n    kept")
        code = code.replace("(name):\n", "(name):\n    global calls\n    calls += 1\n")
    return code.encode(), marks


def seconds_each(grader: graders.Grader, size: int) -> float:
    codes, deserved = zip(*map(submission, range(size)), strict=True)
    marks: graders.Marks = []
    seconds = timed(lambda: marks.extend(grader.grade(list(codes))))
    if marks != list(deserved):
        sys.exit(f"{type(grader).__name__} gave the wrong marks: {marks}")
    return seconds / size


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        ours, theirs = (kind(Path(folder), Path(), ASSIGNMENT) for kind in (graders.Fairmark, graders.Pytest))
        header("Round", "Fairmark, ms each", "pytest, ms each", "Over Fairmark's")
        ratios = []
        for number in range(1, ROUNDS + 1):
            times = seconds_each(ours, 400), seconds_each(theirs, 40)
            ratios.append(times[1] / times[0])
            row(number, *(f"{1000 * each:.0f}" for each in times), f"{ratios[-1]:.2f}")
        print(f"\nThe median is {median(ratios):.2f}, and the target is 2.5 or more.")
