import pytest
from leap import is_leap


# BEGIN SOLUTION
@pytest.mark.parametrize(("year", "expected"), [(2023, False), (2024, True), (1900, False), (2000, True)])
def test_the_rule(year, expected):
    assert is_leap(year) == expected


def test_year_zero():
    with pytest.raises(ValueError):
        is_leap(0)


# END SOLUTION
