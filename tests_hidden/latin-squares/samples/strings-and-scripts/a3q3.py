import a3q1
from a3q2 import Problem, State


def restrict(state):
    for (x, y), cell in state.cells.items():
        for i in range(state.size):
            for given in (state.rows[x][i], state.rows[i][y]):
                if given in cell.options:
                    cell.options.remove(given)
    return state


a3q1.run(Problem(), lambda size, rows: restrict(State(size, rows)))
