from itertools import combinations_with_replacement

MINUTES = (1, 2, 5, 10)


class U2State:
    def __init__(self, across=(False,) * 4, light=False, elapsed=0, parent=None):
        self.across, self.light, self.elapsed, self.parent = across, light, elapsed, parent

    def isGoal(self):
        return all(self.across) and self.elapsed <= 17

    def successors(self):
        here = [i for i, side in enumerate(self.across) if side == self.light]
        for pair in combinations_with_replacement(here, 2):
            across = tuple(side != (i in pair) for i, side in enumerate(self.across))
            yield U2State(across, not self.light, self.elapsed + MINUTES[pair[1]], self)


def BFS(newState, stateQueue, limit):
    stateQueue.append(newState)


def search(initialState, orderingFn=BFS):
    queue, closed = [initialState], set()
    while queue:
        state = queue.pop(0)
        if state.isGoal():
            return state
        if state.elapsed <= 17 and (key := (state.across, state.light, state.elapsed)) not in closed:
            closed.add(key)
            for child in state.successors():
                orderingFn(child, queue, None)
