"""Of these tests, students see only the title, the outcome and the hint."""

import statistics

import pytest
from median import median


@pytest.mark.parametrize("count", [1, 2, 15, 40])
@pytest.mark.hint("Try lists of odd and of even length, in any order.")
def test_random_lists(rng, count):
    """Finds the median of a random list."""
    numbers = rng.sample(range(-1000, 1000), count)
    assert median(list(numbers)) == pytest.approx(statistics.median(numbers))


@pytest.mark.needs("test_odd_count")
@pytest.mark.hint("`list.sort` changes the caller's list; `sorted` makes a new one.")
def test_leaves_the_list_alone():
    """Leaves its argument as it was."""
    numbers = [3, 1, 2]
    median(numbers)
    assert numbers == [3, 1, 2]


@pytest.mark.hint("An empty list has no median: raise ValueError.")
def test_empty_list():
    """Refuses an empty list."""
    with pytest.raises(ValueError):
        median([])
