"""Of these tests, students see only the title, the outcome and the hint."""

import pytest


def check(student, numbers):
    done = student.run(["java", "Largest"], input=" ".join(map(str, numbers)))
    assert done.stdout == f"{max(numbers)}\n"


def test_many_numbers(student, rng):
    """Finds the largest of many numbers."""
    check(student, rng.sample(range(10**6), 500))


@pytest.mark.hint("All of the numbers may be negative.")
def test_negative_numbers(student, rng):
    """Handles any whole numbers."""
    check(student, rng.sample(range(-1000, -1), 5))
