"""Students get these tests. They run in the pre-check, and count in grading too."""

import pytest
from median import median


@pytest.mark.hint("Sort the numbers, and take the one in the middle.")
def test_odd_count():
    """Finds the middle of three numbers."""
    assert median([9, 1, 4]) == 4


@pytest.mark.hint("With an even count, take the mean of the two in the middle.")
def test_even_count():
    """Finds the middle of four numbers."""
    assert median([8, 1, 2, 5]) == 3.5
