"""Students get these tests. They run in the pre-check, and count in grading too."""


def test_a_sentence(student):
    """Counts the words of a sentence."""
    done = student.run(["./words"], input="to be or not\n")
    assert done.stdout == "4\n"
    assert done.returncode == 0


def test_wide_gaps(student):
    """Takes several spaces as one gap."""
    assert student.run(["./words"], input="  far   apart").stdout == "2\n"
