from collections import deque

import a3q4


class Problem(a3q4.Problem):
    def narrow(self, state):
        def values(cell):
            variable = state.variables[cell]
            return [variable.value] if variable.value else variable.domain

        blanks = self.blanks(state)
        arcs = deque((x, y) for x in blanks for y in self.peers(x))
        while arcs and state.consistent:
            x, y = arcs.popleft()
            supported = [v for v in values(x) if any(v != w for w in values(y))]
            if supported != values(x):
                state.variables[x].domain = supported
                state.consistent = bool(supported)
                arcs.extend((z, x) for z in self.peers(x) if z != y and z in blanks)
        return state
