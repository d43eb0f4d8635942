"""Question 1: naive search. A state is a grid, and a blank may take any of 1..N."""

Square = list[list[int]]  # rows of 1..N, with 0 for a blank
State = Square
Action = tuple[int, int, int]  # (row, column, value); any other shape is fine too


class Problem:
    def __init__(self, square: Square) -> None:
        """The problem of completing this square."""
        # BEGIN SOLUTION
        self.square = square
        self.values = list(range(1, len(square) + 1))
        # END SOLUTION

    def initial_state(self) -> State:
        """The state in which no blank has been filled."""
        # BEGIN SOLUTION
        return self.square
        # END SOLUTION

    def is_goal(self, state: State) -> bool:
        """Whether every row and every column holds each of 1..N once."""
        # BEGIN SOLUTION
        columns = zip(*state, strict=True)
        return all(sorted(line) == self.values for line in (*state, *columns))
        # END SOLUTION

    def actions(self, state: State) -> list[Action]:
        """The ways to fill one blank; none if the square is full."""
        # BEGIN SOLUTION
        for r, row in enumerate(state):
            if 0 in row:
                return [(r, row.index(0), value) for value in self.values]
        return []
        # END SOLUTION

    def result(self, state: State, action: Action) -> State:
        """A new state, with one more blank filled. `state` is left as it was."""
        # BEGIN SOLUTION
        r, c, value = action
        grid = [list(row) for row in state]
        grid[r][c] = value
        return grid
        # END SOLUTION

    def square_of(self, state: State) -> Square:
        """The grid so far, with 0 for each blank that is left."""
        # BEGIN SOLUTION
        return state
        # END SOLUTION
