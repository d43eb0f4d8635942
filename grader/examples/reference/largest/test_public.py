"""Students get these tests. They run in the pre-check, and count in grading too."""


def test_three_numbers(student):
    """Finds the largest of three numbers."""
    done = student.run(["java", "Largest"], input="4 9 2\n")
    assert done.stdout == "9\n"
    assert done.returncode == 0


def test_one_number(student):
    """Gives back a single number."""
    assert student.run(["java", "Largest"], input="7\n").stdout == "7\n"
