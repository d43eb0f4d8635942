"""Question 4: forward checking. An assignment takes its value out of its neighbours' domains."""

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


class Problem:
    def __init__(self, square: Square) -> None:
        """The problem of completing this square."""
        # BEGIN SOLUTION
        self.square = square
        self.values = set(range(1, len(square) + 1))
        self.blanks = [(r, c) for r, row in enumerate(square) for c, given in enumerate(row) if not given]
        # END SOLUTION

    def initial_state(self) -> State:
        """The state in which no blank's domain holds a value that is given in its row or column."""
        # BEGIN SOLUTION
        columns = list(zip(*self.square, strict=True))
        domains = {(r, c): self.values.difference(self.square[r], columns[c]) for r, c in self.blanks}
        variables = {cell: Variable(None, domain) for cell, domain in domains.items()}
        return State(variables, consistent=all(domains.values()))
        # END SOLUTION

    def is_goal(self, state: State) -> bool:
        """Whether every variable is assigned."""
        # BEGIN SOLUTION
        return all(variable.value for variable in state.variables.values())
        # END SOLUTION

    def actions(self, state: State) -> list[Action]:
        """One action for each value in the domain of an unassigned variable; none if inconsistent."""
        # BEGIN SOLUTION
        for cell, variable in state.variables.items():
            if state.consistent and variable.value is None:
                return [(cell, value) for value in sorted(variable.domain)]
        return []
        # END SOLUTION

    def result(self, state: State, action: Action) -> State:
        """A new state, with one more variable assigned and checked forward. `state` is left as it was."""
        # BEGIN SOLUTION
        (row, column), value = action
        variables = state.variables | {(row, column): Variable(value, set())}
        for (r, c), variable in variables.items():
            if (r == row or c == column) and value in variable.domain:
                variables[r, c] = Variable(None, variable.domain - {value})  # a new one: states share them
                if not variables[r, c].domain:
                    return State(variables, consistent=False)
        return State(variables)
        # END SOLUTION

    def square_of(self, state: State) -> Square:
        """The grid so far, with 0 for each blank that is left."""
        # BEGIN SOLUTION
        grid = [list(row) for row in self.square]
        for (r, c), variable in state.variables.items():
            grid[r][c] = variable.value or 0
        return grid
        # END SOLUTION
