class State:
    def __init__(self, square):
        self.square = square


class Problem:
    def is_goal(self, state):
        lines = state.square + [list(column) for column in zip(*state.square)]
        return all('_' not in line and len(set(line)) == len(line) for line in lines)

    def actions(self, state):
        for r, row in enumerate(state.square):
            if '_' in row:
                return [(r, row.index('_'), str(v + 1)) for v in range(len(row))]
        return []

    def result(self, state, action):
        square = state.square.copy()
        square[action[0]][action[1]] = action[2]
        return State(square)
