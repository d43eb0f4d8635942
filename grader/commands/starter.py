"""A new course, with one small assignment that works."""

from pathlib import Path

from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.release.skeletons import drift, refresh
from grader.reports.saving import save

NAME = "median"

SETTINGS = """\
title: The median
files: [median.py]                        # the code that students hand in
limits: {cpu_seconds: 2, memory_mb: 512}  # for each test
questions:
  - {id: q1, title: The median of a list, marks: 10}
"""

HANDOUT = """\
# The median

Write `median(numbers)` in `median.py`. The median is the middle number in sorted order; of an even count,
it is the mean of the two in the middle. Leave the caller's list as it is; raise `ValueError` if it is empty.
"""

SOLUTION = '''\
def median(numbers: list[float]) -> float:
    """The middle of the numbers in sorted order. Raises ValueError if there are none."""
    # BEGIN SOLUTION
    if not numbers:
        raise ValueError("an empty list has no median")
    ordered = sorted(numbers)
    middle, is_odd = divmod(len(ordered), 2)
    return ordered[middle] if is_odd else (ordered[middle - 1] + ordered[middle]) / 2
    # END SOLUTION
'''

PUBLIC = '''\
"""Students get these tests. They run in the pre-check, and count in grading too."""

import pytest

pytestmark = pytest.mark.question("q1")


@pytest.mark.hint("Sort the numbers, and take the one in the middle.")
def test_odd_count(student):
    """Finds the middle of three numbers."""
    assert student.load("median").median([9, 1, 4]) == 4


@pytest.mark.hint("With an even count, take the mean of the two in the middle.")
def test_even_count(student):
    """Finds the middle of four numbers."""
    assert student.load("median").median([8, 1, 2, 5]) == 3.5
'''

HIDDEN = '''\
"""Of these tests, students see only the title, the outcome and the hint."""

import statistics

import pytest

pytestmark = pytest.mark.question("q1")


@pytest.mark.parametrize("count", [1, 2, 15, 40])
@pytest.mark.hint("Try lists of odd and of even length, in any order.")
def test_random_lists(student, rng, count):
    """Finds the median of a random list."""
    numbers = rng.sample(range(-1000, 1000), count)
    assert student.load("median").median(list(numbers)) == pytest.approx(statistics.median(numbers))


@pytest.mark.needs("test_odd_count")
@pytest.mark.hint("`list.sort` changes the caller's list; `sorted` makes a new one.")
def test_leaves_the_list_alone(student):
    """Leaves its argument as it was."""
    numbers = [3, 1, 2]
    student.load("median").median(numbers)
    assert numbers == [3, 1, 2]


@pytest.mark.hint("An empty list has no median: raise ValueError.")
def test_empty_list(student):
    """Refuses an empty list."""
    with pytest.raises(ValueError):
        student.load("median").median([])
'''

SAMPLES = """\
# Invented work, as edits of the reference. `validate` checks each one's marks, and `demo` grades them.
- name: uses-the-library
  about: Right, in another style.
  edits:
    - file: median.py
      old: "return ordered[middle] if is_odd else (ordered[middle - 1] + ordered[middle]) / 2"
      new: "from statistics import median; return median(numbers)"
  expect: {q1: 10}
- name: sorts-in-place
  about: Changes the caller's list.
  edits:
    - {file: median.py, old: "ordered = sorted(numbers)", new: "numbers.sort(); ordered = numbers"}
  expect: {q1: 8.75}
  hint: caller's list
- name: upper-middle
  about: Forgets that a count can be even.
  edits:
    - {file: median.py, old: "if is_odd else", new: "if True else"}
  expect: {q1: 6.25}
  hint: even
"""

COURSE = """\
title: My course
# timezone: Europe/Paris   # deadlines need one
"""

FILES = {
    "course.yaml": COURSE,
    f"reference/{NAME}/assignment.yaml": SETTINGS,
    f"reference/{NAME}/handout.md": HANDOUT,
    f"reference/{NAME}/median.py": SOLUTION,
    f"reference/{NAME}/test_public.py": PUBLIC,
    f"tests_hidden/{NAME}/test_median.py": HIDDEN,
    f"tests_hidden/{NAME}/samples.yaml": SAMPLES,
}


def create(folder: Path) -> None:
    """The folder may hold other things, but nothing in it is overwritten."""
    for path in (*FILES, f"skeletons/{NAME}"):
        if (folder / path).exists():
            raise FairmarkError(
                f"{folder / path} is already there, so nothing was written. Choose a new folder."
            )
    for path, text in FILES.items():
        save(folder / path, text.encode())
    if not (folder / ".gitignore").exists():
        save(folder / ".gitignore", b".fairmark/\n.venv/\n__pycache__/\nbuild/\n")
    course = Course(folder)
    refresh(course, drift(course, NAME))
