import a3q2
import a3q3


class State(a3q2.State):
    def __init__(self, size, rows):
        super().__init__(size, rows)
        self.ok = True
        a3q3.restrict(self)


class Problem(a3q2.Problem):
    def is_goal(self, state):
        return all(cell.current for cell in state.cells.values())

    def actions(self, state):
        return super().actions(state) if state.ok else []

    def result(self, state, action):
        child = super().result(state, action)
        (x, y), value = action
        for other in child.todo:
            options = child.cells[other].options
            if (other[0] == x or other[1] == y) and value in options:
                options.remove(value)
                child.ok = child.ok and len(options) > 0
        return child
