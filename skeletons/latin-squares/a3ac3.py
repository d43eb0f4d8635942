"""Bonus: arc consistency, by AC-3, in the initial state and after each assignment."""

from dataclasses import dataclass

Square = list[list[int]]  # rows of 1..N, with 0 for a blank
Cell = tuple[int, int]  # (row, column), from 0
Action = tuple[Cell, int]  # any other shape is fine too


@dataclass
class Variable:
    value: int | None  # None until it is assigned
    domain: set[int]  # the values that it may take; empty once it is assigned


@dataclass
class State:
    variables: dict[Cell, Variable]
    consistent: bool = True  # False once an unassigned variable has an empty domain
    # Add any fields that you need.


class Problem:
    def __init__(self, square: Square) -> None:
        """The problem of completing this square."""
        raise NotImplementedError

    def initial_state(self) -> State:
        """The state in which the domains agree with the givens, and every arc is consistent."""
        raise NotImplementedError

    def is_goal(self, state: State) -> bool:
        """Whether every variable is assigned."""
        raise NotImplementedError

    def actions(self, state: State) -> list[Action]:
        """One action for each value in the domain of an unassigned variable; none if inconsistent."""
        raise NotImplementedError

    def result(self, state: State, action: Action) -> State:
        """A new state, with one more variable assigned and AC-3 run. `state` is left as it was."""
        raise NotImplementedError

    def square_of(self, state: State) -> Square:
        """The grid so far, with 0 for each blank that is left."""
        raise NotImplementedError

    # Add any methods that you need.
