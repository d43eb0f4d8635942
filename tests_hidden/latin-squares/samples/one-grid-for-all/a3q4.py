class State:
    def __init__(self, rows):
        self.rows, self.choices = rows, {}
        for r, row in enumerate(rows):
            for c, column in enumerate(zip(*rows)):
                if row[c] == 0:
                    self.choices[r, c] = [v for v in range(1, len(rows) + 1) if v not in (*row, *column)]


class Problem:
    def __init__(self, square):
        self.rows = square

    def create_initial_state(self):
        return State(self.rows)

    def is_goal(self, state):
        return len(state.choices) == 0

    def actions(self, state):
        if [] in state.choices.values():
            return []
        return [(*cell, value) for cell in list(state.choices)[-1:] for value in state.choices[cell]]

    def result(self, state, action):
        self.rows[action[0]][action[1]] = action[2]
        return State(self.rows)
