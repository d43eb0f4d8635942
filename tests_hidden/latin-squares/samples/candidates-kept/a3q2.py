class State:
    def __init__(self, chosen, candidates):
        self.chosen, self.candidates = chosen, candidates


class Problem:
    def __init__(self, square):
        self.square = square

    def create_initial_state(self):
        n = len(self.square)
        blanks = [(r, c) for r in range(n) for c in range(n) if self.square[r][c] == 0]
        return State(dict.fromkeys(blanks), {cell: list(range(1, n + 1)) for cell in blanks})

    def is_goal(self, state):
        rows = [[x or state.chosen[r, c] for c, x in enumerate(row)] for r, row in enumerate(self.square)]
        return all(None not in line and len(set(line)) == len(line) for line in [*rows, *zip(*rows)])

    def actions(self, state):
        left = [cell for cell, value in state.chosen.items() if value is None]
        return [(cell, value) for cell in left[:1] for value in state.candidates[cell]]

    def result(self, state, action):
        return State({**state.chosen, action[0]: action[1]}, state.candidates)
