import copy
import a3q1


class Variable:
    def __init__(self, domain):
        self.current = None
        self.options = domain


class State:
    def __init__(self, size, rows):
        self.size = size
        self.rows = rows
        self.cells = {}
        for x in range(size):
            for y in range(size):
                if rows[x][y] == '_':
                    self.cells[x, y] = Variable([str(v + 1) for v in range(size)])
        self.todo = list(self.cells)


class Problem:
    def is_goal(self, state):
        rows = [list(row) for row in state.rows]
        for (x, y), cell in state.cells.items():
            rows[x][y] = cell.current or '_'
        return a3q1.Problem().is_goal(a3q1.State(state.size, rows))

    def actions(self, state):
        if not state.todo:
            return []
        place = state.todo.pop()
        return [(place, v) for v in state.cells[place].options]

    def result(self, state, action):
        child = copy.deepcopy(state)
        child.cells[action[0]].current = action[1]
        child.cells[action[0]].options = []
        return child


if __name__ == '__main__':
    a3q1.run(Problem(), State)
