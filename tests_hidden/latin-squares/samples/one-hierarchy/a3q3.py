import a3q2


class Problem(a3q2.Problem):
    def initial_state(self):
        return self.narrow(super().initial_state())

    def narrow(self, state):
        for cell in self.blanks(state):
            taken = [state.variables[peer].value for peer in self.peers(cell)]
            state.variables[cell].domain = [v for v in state.variables[cell].domain if v not in taken]
        return state
