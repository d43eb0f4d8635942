"""Students get these tests. A notebook is imported as a module is, with its variables and functions."""

import pytest
import rainfall


@pytest.mark.hint("Add up the list `rain`.")
def test_total_is_plausible():
    """The total is more than the wettest month's."""
    assert rainfall.total > 90


def test_spell_in_the_middle():
    """Finds a dry spell between two wet months."""
    assert rainfall.longest_dry_spell([50, 5, 10, 50]) == 2
