class State:
    def __init__(self, square):
        self.square = square


class Problem:
    def is_goal(self, state):
        return state.square == []

    def actions(self, state):
        return [value + 1 for value in range(len(state.square))]

    def result(self, state, action):
        blanks = [(r, c) for r, row in enumerate(state.square) for c, x in enumerate(row) if x == 0]
        for r, c in blanks[:1]:
            state.square[r][c] = action
        return state
