import a3q3


class Problem(a3q3.Problem):
    def narrow(self, state):
        super().narrow(state)
        state.consistent = all(state.variables[cell].domain for cell in self.blanks(state))
        return state

    def is_goal(self, state):
        return not self.blanks(state)

    def result(self, state, action):
        return self.narrow(super().result(state, action))
