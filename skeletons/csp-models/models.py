"""Nine puzzles as constraint satisfaction problems. handout.md has the rules, and puzzles.py the data.

A model is a function from a puzzle's data to a python-constraint `Problem`, which it states but never solves.
"""

from collections.abc import Sequence

from constraint import AllDifferentConstraint, Problem
from puzzles import Catalogue, Clue, Drawing, Hour, Pair, Slot

# Imports and helpers of your own can go anywhere in this file.


def colouring(regions: list[str], borders: list[Pair], colours: list[str]) -> Problem:
    """Answer variables: each region. Its value is a colour."""
    raise NotImplementedError


def cryptarithm(addends: list[str], total: str) -> Problem:
    """Answer variables: each letter. Its value is a digit."""

    raise NotImplementedError


def guessing_order() -> Sequence[object]:
    """Every variable of your model of SEND + MORE = MONEY, in an order that needs few guesses."""
    raise NotImplementedError


def schedule(days: list[str], times: list[int], taken: set[Hour], count: int, most_per_day: int) -> Problem:
    """Answer variables: 0 to count - 1. Each value is a (day, time), in any order."""

    raise NotImplementedError


def queens_pairwise(n: int) -> Problem:
    """Answer variables: the columns 1 to n. Each value is a row, from 1 to n."""

    raise NotImplementedError


def queens_all_different(n: int) -> Problem:
    """The same answer variables, with three all-different constraints."""

    raise NotImplementedError


def photo(regions: dict[str, set[str]], borders: list[Pair], inside: list[Pair]) -> Problem:
    """Answer variables: each region. Its value is "grass", "water", "pavement", "house" or "vehicle"."""
    raise NotImplementedError


def flute(people: list[str], jobs: list[str], instruments: list[str], clues: list[Clue]) -> Problem:
    """Answer variables: each job and each instrument. Its value is a person."""

    raise NotImplementedError


def zebra(groups: list[list[str]], clues: list[Clue]) -> Problem:
    """Answer variables: each thing in each group. Its value is a house, numbered from 1 on the left."""
    raise NotImplementedError


# The two crossword functions may share helpers.


def crossword(slots: list[Slot], words: list[str]) -> Problem:
    """Answer variables: each slot. Its value is a word."""
    raise NotImplementedError


def arc_consistent(slots: list[Slot], words: list[str]) -> dict[Slot, set[str]]:
    """The words left for each slot once the crossings are arc consistent. Not a model: this one computes."""
    raise NotImplementedError


# The two line-labelling models may share helpers.


def label_edges(drawing: Drawing, catalogue: Catalogue) -> Problem:
    """Answer variables: each edge, such as "AC". Its value is its label, as read from the earlier letter."""

    raise NotImplementedError


def label_junctions(drawing: Drawing, catalogue: Catalogue) -> Problem:
    """Answer variables: each junction. Its value is an entry of the catalogue, such as "<>+"."""

    raise NotImplementedError
