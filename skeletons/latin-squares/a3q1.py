"""Question 1: naive search. A state is a grid, and a blank may take any of 1..N."""

Square = list[list[int]]  # rows of 1..N, with 0 for a blank
State = Square
Action = tuple[int, int, int]  # (row, column, value); any other shape is fine too


class Problem:
    def __init__(self, square: Square) -> None:
        """The problem of completing this square."""
        raise NotImplementedError

    def initial_state(self) -> State:
        """The state in which no blank has been filled."""
        raise NotImplementedError

    def is_goal(self, state: State) -> bool:
        """Whether every row and every column holds each of 1..N once."""
        raise NotImplementedError

    def actions(self, state: State) -> list[Action]:
        """The ways to fill one blank; none if the square is full."""
        raise NotImplementedError

    def result(self, state: State, action: Action) -> State:
        """A new state, with one more blank filled. `state` is left as it was."""
        raise NotImplementedError

    def square_of(self, state: State) -> Square:
        """The grid so far, with 0 for each blank that is left."""
        raise NotImplementedError
