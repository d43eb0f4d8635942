"""Of these tests, students see only the title, the outcome and the hint."""

import calendar

import pytest
from leap import is_leap


def test_centuries():
    """Knows the centuries."""
    for year in range(1600, 2500, 100):
        assert is_leap(year) == calendar.isleap(year)


def test_too_early():
    """Refuses a year before 1."""
    with pytest.raises(ValueError):
        is_leap(-4)
