"""Of these tests, students see only the title, the outcome and the hint."""

import pytest


def test_no_input(student):
    """Counts no words in no input."""
    assert student.run(["./words"]).stdout == "0\n"


@pytest.mark.hint("Tabs and newlines separate words too.")
def test_a_long_text(student, rng):
    """Counts the words of a long text."""
    text = "".join(rng.choices("abc \t\n", k=5000))
    assert student.run(["./words"], input=text).stdout == f"{len(text.split())}\n"
