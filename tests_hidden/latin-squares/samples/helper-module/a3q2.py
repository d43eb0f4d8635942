from latin import LatinSqState, Var, is_latin


class LatinSqProblem:
    def __init__(self, square, n):
        self.square, self.n = square, n

    def domain(self, r, c):
        return list(range(1, self.n + 1))

    def create_initial_state(self):
        variables = {}
        for r in range(self.n):
            for c in range(self.n):
                given = self.square[r][c]
                variables[r, c] = Var(None, self.domain(r, c)) if given == "_" else Var(given, [])
        return LatinSqState(variables)

    def is_goal(self, state):
        return is_latin(state.rows(self.n))

    def actions(self, state):
        left = sorted(state.unassigned(), key=lambda cell: len(state.variables[cell].domain))
        return [{"cell": cell, "value": v} for cell in left[:1] for v in state.variables[cell].domain]

    def result(self, state, action):
        return LatinSqState({**state.variables, action["cell"]: Var(action["value"], [])})
