"""Question 2: the same search, with a state made of variables and their domains."""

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


class Problem:
    def __init__(self, square: Square) -> None:
        """The problem of completing this square."""
        # BEGIN SOLUTION
        self.square = square
        self.values = set(range(1, len(square) + 1))
        self.blanks = [(r, c) for r, row in enumerate(square) for c, given in enumerate(row) if not given]
        # END SOLUTION

    def initial_state(self) -> State:
        """The state in which each blank is an unassigned variable, with all of 1..N as its domain."""
        # BEGIN SOLUTION
        return State({cell: Variable(None, set(self.values)) for cell in self.blanks})
        # END SOLUTION

    def is_goal(self, state: State) -> bool:
        """Whether every row and every column holds each of 1..N once."""
        # BEGIN SOLUTION
        rows = self.square_of(state)
        return all(set(line) == self.values for line in (*rows, *zip(*rows, strict=True)))
        # END SOLUTION

    def actions(self, state: State) -> list[Action]:
        """One action for each value in the domain of an unassigned variable; none if all are assigned."""
        # BEGIN SOLUTION
        for cell, variable in state.variables.items():
            if variable.value is None:
                return [(cell, value) for value in sorted(variable.domain)]
        return []
        # END SOLUTION

    def result(self, state: State, action: Action) -> State:
        """A new state, with one more variable assigned. `state` is left as it was."""
        # BEGIN SOLUTION
        cell, value = action
        return State(state.variables | {cell: Variable(value, set())})  # the rest are shared, never changed
        # END SOLUTION

    def square_of(self, state: State) -> Square:
        """The grid so far, with 0 for each blank that is left."""
        # BEGIN SOLUTION
        grid = [list(row) for row in self.square]
        for (r, c), variable in state.variables.items():
            grid[r][c] = variable.value or 0
        return grid
        # END SOLUTION
