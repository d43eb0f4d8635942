import heapq
import itertools
from dataclasses import dataclass, field

from bridge import *

WARMUP = [["edge", "bono"], ("Edge"), {"Larry", "Adam"}, ["Bono"], ["Edge", "Bono"]]
ticket = itertools.count()
cut_off = False


@dataclass(frozen=True, slots=True)
class U2State:
    walkers: dict = field(default_factory=lambda: dict(WALKERS), compare=False)
    deadline: int = DEADLINE
    left: frozenset = None
    flashlight: str = LEFT
    time: int = 0
    parent: object = field(default=None, compare=False)

    def __post_init__(self):
        if self.left is None:
            object.__setattr__(self, "left", frozenset(self.walkers))

    def isGoal(self):
        return len(self.left) == 0 and self.time <= self.deadline

    def successors(self):
        if not self.left:
            return
        going = self.flashlight == LEFT
        here = [name for name in self.walkers if (name in self.left) == going]
        for a, b in itertools.combinations_with_replacement(here, 2):
            time = self.time + max(self.walkers[a], self.walkers[b])
            if time <= self.deadline:
                left = self.left - {a, b} if going else self.left | {a, b}
                yield U2State(self.walkers, self.deadline, left, RIGHT if going else LEFT, time, self)


def search(initialState, orderingFn=None, limit=None):
    if orderingFn is None:
        orderingFn = BFS
    if initialState.isGoal():
        return initialState, 0, 0
    best = {position(initialState): initialState.time}
    queue = []
    orderingFn(initialState, queue, limit)
    created = expanded = 0
    while queue:
        state = TAKE[orderingFn](queue) if orderingFn in TAKE else queue.pop(0)
        if best[position(state)] < state.time:
            continue
        expanded += 1
        for child in state.successors():
            created += 1
            if child.isGoal():
                return child, created, expanded
            if child.time < best.get(position(child), float("inf")):
                best[position(child)] = child.time
                orderingFn(newState=child, stateQueue=queue, limit=limit)
    return None, created, expanded


def BFS(newState, stateQueue, limit=None):
    stateQueue += [newState]


def DFS(newState, stateQueue, limit=None):
    stateQueue[:0] = [newState]


def DLS(newState, stateQueue, limit=None):
    global cut_off
    if limit is not None and len(path(newState)) - 1 > limit:
        cut_off = True
    else:
        DFS(newState, stateQueue)


def IDS(initialState):
    global cut_off
    created = expanded = 0
    for limit in itertools.count(1):
        cut_off = False
        goal, c, e = search(initialState, orderingFn=DLS, limit=limit)
        created, expanded = created + c, expanded + e
        if goal is not None or not cut_off:
            return Result(goal, created, expanded)


def h(state):
    return max([0] + [state.walkers[name] for name in state.left])


def AStar(newState, stateQueue, limit=None):
    heapq.heappush(stateQueue, (newState.time + h(newState), -next(ticket), newState))


TAKE = {AStar: lambda queue: heapq.heappop(queue)[-1]}


def h2(state):
    if state.left and state.flashlight == RIGHT:
        return h(state) + min(t for name, t in state.walkers.items() if name not in state.left)
    return h(state)
