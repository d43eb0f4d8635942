"""Given cells are variables too, and the later questions are subclasses."""

import random
from copy import deepcopy
from types import SimpleNamespace


class Problem:
    def __init__(self, square):
        self.square, self.span = square, range(len(square))

    def initial_state(self):
        state = SimpleNamespace(variables={}, consistent=True)
        for r in self.span:
            for c in self.span:
                given = self.square[r][c]
                domain = [given] if given else [v + 1 for v in self.span]
                state.variables[r, c] = SimpleNamespace(value=given or None, domain=domain)
        return state

    def blanks(self, state):
        return [cell for cell, variable in state.variables.items() if variable.value is None]

    def peers(self, cell):
        r, c = cell
        return [(r, i) for i in self.span if i != c] + [(i, c) for i in self.span if i != r]

    def is_goal(self, state):
        value = lambda cell: state.variables[cell].value
        return not self.blanks(state) and all(value(x) != value(y) for x in state.variables for y in self.peers(x))

    def actions(self, state):
        if state.consistent and self.blanks(state):
            cell = random.choice(self.blanks(state))
            for value in reversed(state.variables[cell].domain):
                yield (value, *cell)

    def result(self, state, action):
        new = SimpleNamespace(variables=dict(state.variables), consistent=True)
        for cell in self.blanks(state):
            new.variables[cell] = deepcopy(state.variables[cell])
        new.variables[action[1:]] = SimpleNamespace(value=action[0], domain=())
        return new

    def square_of(self, state):
        return [[state.variables[r, c].value or 0 for c in self.span] for r in self.span]
