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
    # BEGIN SOLUTION
    # SKELETON: # Add any fields that you need.
    choices: tuple[Cell, ...] = ()  # the cells with several values left
    # END SOLUTION


class Problem:
    def __init__(self, square: Square) -> None:
        """The problem of completing this square."""
        # BEGIN SOLUTION
        self.square = square
        values = set(range(1, len(square) + 1))
        row_lacks = [values.difference(row) for row in square]
        column_lacks = [values.difference(column) for column in zip(*square, strict=True)]
        self.rows = [[(r, c) for c, given in enumerate(row) if not given] for r, row in enumerate(square)]
        self.columns = [[(r, c) for r, row in enumerate(square) if not row[c]] for c in range(len(square))]
        self.domains = {(r, c): row_lacks[r] & column_lacks[c] for row in self.rows for r, c in row}
        self.trouble = dict.fromkeys(self.domains, 1)  # grows with each dead end that a cell has a part in
        # END SOLUTION

    def initial_state(self) -> State:
        """The state in which the domains agree with the givens, and every arc is consistent."""
        # BEGIN SOLUTION
        variables = {cell: Variable(None, domain) for cell, domain in self.domains.items()}
        queue = [(cell, min(domain)) for cell, domain in self.domains.items() if len(domain) == 1]
        consistent = all(self.domains.values()) and self.ac3(variables, queue)
        return State(variables, consistent, tuple(c for c in variables if len(variables[c].domain) > 1))
        # END SOLUTION

    def is_goal(self, state: State) -> bool:
        """Whether every variable is assigned."""
        # BEGIN SOLUTION
        return all(variable.value for variable in state.variables.values())
        # END SOLUTION

    def actions(self, state: State) -> list[Action]:
        """One action for each value in the domain of an unassigned variable; none if inconsistent."""
        # BEGIN SOLUTION
        if not state.consistent:
            return []
        variables = state.variables
        if not state.choices:  # forced values come last, so that the search never has to undo them
            return next(([(cell, min(v.domain))] for cell, v in reversed(variables.items()) if v.domain), [])
        r, c = min(state.choices, key=lambda cell: len(variables[cell].domain) / self.trouble[cell])

        def places(value: int) -> int:
            """A value with few places left, in the row or in the column, is likely to belong here."""
            lines = (self.rows[r], self.columns[c])
            return min(sum(value in variables[cell].domain for cell in line) for line in lines)

        return [((r, c), value) for value in sorted(variables[r, c].domain, key=places)]
        # END SOLUTION

    def result(self, state: State, action: Action) -> State:
        """A new state, with one more variable assigned and AC-3 run. `state` is left as it was."""
        # BEGIN SOLUTION
        cell, value = action
        variables = state.variables | {cell: Variable(value, set())}
        if not self.ac3(variables, [action]):
            return State(variables, consistent=False)
        return State(variables, True, tuple(c for c in state.choices if len(variables[c].domain) > 1))
        # END SOLUTION

    def square_of(self, state: State) -> Square:
        """The grid so far, with 0 for each blank that is left."""
        # BEGIN SOLUTION
        grid = [list(row) for row in self.square]
        for (r, c), variable in state.variables.items():
            grid[r][c] = variable.value or 0
        return grid
        # END SOLUTION

    # BEGIN SOLUTION
    # SKELETON: # Add any methods that you need.
    def ac3(self, variables: dict[Cell, Variable], queue: list[Action]) -> bool:
        """Revise arcs until none changes (True) or a domain is empty (False).

        Under "differs from", a value loses its support only when it is all that a neighbour has left. So the
        queue holds the cells that are down to one value, and each stands for all the arcs into that cell.
        """
        for (r, c), value in queue:  # which grows meanwhile
            for cell in self.rows[r] + self.columns[c]:
                if value in variables[cell].domain and cell != (r, c):
                    domain = variables[cell].domain - {value}
                    variables[cell] = Variable(None, domain)  # a new one: states share them
                    if not domain:
                        for culprit in (cell, *dict(queue)):
                            self.trouble[culprit] += 1
                        return False
                    if len(domain) == 1:
                        queue.append((cell, min(domain)))
        return True

    # END SOLUTION
