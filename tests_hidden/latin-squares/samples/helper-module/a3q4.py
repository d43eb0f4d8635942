import a3q3
from latin import Var


class LatinSqProblem(a3q3.LatinSqProblem):
    def is_goal(self, state):
        return not state.unassigned()

    def actions(self, state):
        return super().actions(state) if state.is_consistent else []

    def result(self, state, action):
        new = super().result(state, action)
        r, c = action["cell"]
        for cell in new.unassigned():
            if cell[0] == r or cell[1] == c:
                new.variables[cell] = Var(None, [v for v in new.variables[cell].domain if v != action["value"]])
                if not new.variables[cell].domain:
                    new.is_consistent = False
        return new
