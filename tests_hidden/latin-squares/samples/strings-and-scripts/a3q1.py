import copy
import cmpt317.a1.A1Search as search


class State:
    def __init__(self, size, rows):
        self.size = size
        self.rows = rows


class Problem:
    def is_goal(self, state):
        for i in range(state.size):
            column = [row[i] for row in state.rows]
            for line in (state.rows[i], column):
                if '_' in line or len(set(line)) != state.size:
                    return False
        return True

    def actions(self, state):
        for y in range(state.size):
            for x in range(state.size):
                if state.rows[x][y] == '_':
                    return [[x, y, str(v)] for v in range(state.size, 0, -1)]
        return []

    def result(self, state, action):
        child = copy.deepcopy(state)
        child.rows[action[0]][action[1]] = action[2]
        return child


def run(problem, first_state):
    f = open(input("File name: "))
    for _ in range(int(f.readline())):
        size = int(f.readline())
        rows = [f.readline().split() for _ in range(size)]
        f.readline()
        print(search.Search(problem, timelimit=10).DepthFirstSearch(first_state(size, rows)))


run(Problem(), State)
