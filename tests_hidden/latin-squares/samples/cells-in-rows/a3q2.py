from copy import deepcopy


class Cell:
    def __init__(self, number, size):
        self.number = number
        self.candidates = set() if number else set(range(1, size + 1))


class State:
    def __init__(self, square):
        self.rows = [[Cell(number, len(square)) for number in row] for row in square]


class LatinProblem:
    def is_goal(self, state):
        wanted = list(range(1, len(state.rows) + 1))
        return all(sorted(cell.number for cell in line) == wanted for line in [*state.rows, *zip(*state.rows)])

    def actions(self, state):
        for r, row in enumerate(state.rows):
            for c, cell in enumerate(row):
                if not cell.number:
                    return [(r, c, number) for number in cell.candidates]
        return []

    def result(self, state, action):
        child = deepcopy(state)
        cell = child.rows[action[0]][action[1]]
        cell.number = action[2]
        cell.candidates.clear()
        return child
