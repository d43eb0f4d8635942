"""Of these tests, students see only the title, the outcome and the hint."""

import pytest
import rainfall


def test_total():
    """The total is right."""
    assert rainfall.total == 573


@pytest.mark.hint("A wet month ends a spell. The answer is the longest spell, and not the last.")
def test_spell_among_others():
    """Picks the longest of several spells."""
    assert rainfall.longest_dry_spell([1, 2, 3, 20, 4, 60]) == 3


def test_spell_of_no_months():
    """Gives 0 when no month is dry."""
    assert rainfall.longest_dry_spell([30, 40]) == 0
