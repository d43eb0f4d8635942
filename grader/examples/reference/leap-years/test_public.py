"""Students get these tests. They run in the pre-check, and count in grading too."""

from leap import is_leap


def test_ordinary_years():
    """Knows two ordinary years."""
    assert is_leap(1996)
    assert not is_leap(1997)
