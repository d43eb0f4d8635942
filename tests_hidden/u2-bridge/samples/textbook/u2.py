import copy
import heapq

from bridge import DEADLINE, LEFT, RIGHT, WALKERS, Result

INFINITY = float("inf")
WARMUP = [("Bono", "Edge"), ("Edge",), ("Adam", "Larry"), ("Bono",), ("Bono", "Edge")]


class U2State:
    def __init__(self, walkers=WALKERS, deadline=DEADLINE, left=None, flashlight=LEFT, time=0, parent=None):
        self.walkers = dict(walkers)
        self.deadline = deadline
        self.left = sorted(walkers if left is None else left)
        self.flashlight = flashlight
        self.time = time
        self.parent = parent
        self.depth = 0 if parent is None else parent.depth + 1

    def __eq__(self, other):
        return (self.time, self.left, self.flashlight) == (other.time, other.left, other.flashlight)

    def __lt__(self, other):
        return (self.time + h(self), h(self)) < (other.time + h(other), h(other))

    def isGoal(self):
        return self.left == [] and self.time <= self.deadline

    def cross(self, names):
        child = copy.copy(self)
        child.left = sorted(set(self.left) ^ set(names))
        child.flashlight = LEFT if self.flashlight == RIGHT else RIGHT
        child.time += max(self.walkers[name] for name in names)
        child.parent, child.depth = self, self.depth + 1
        return child

    def successors(self):
        names = self.left if self.flashlight == LEFT else [n for n in self.walkers if n not in self.left]
        children = []
        for i in range(len(names)):
            for j in range(i, len(names)):
                children.append(self.cross([names[i], names[j]]))
        return children


def search(initialState, orderingFn=None, limit=None):
    orderingFn = orderingFn or BFS
    queue, closed = [initialState], []
    created, expanded = 1, 0
    while len(queue) > 0:
        state, queue = queue[0], queue[1:]
        if state in closed:
            continue
        closed.append(state)
        expanded += 1
        if state.isGoal():
            return Result(state, created, expanded)
        created += len(state.successors())
        for child in reversed(state.successors()):
            if child.time + h(child) <= child.deadline:
                orderingFn(child, queue, limit)
    return Result(None, created, expanded)


def BFS(newState, stateQueue, limit=None):
    stateQueue.append(newState)


def DFS(newState, stateQueue, limit=None):
    stateQueue.insert(0, newState)


def DLS(newState, stateQueue, limit=None):
    if limit is None or newState.depth <= limit:
        stateQueue.insert(0, newState)


def IDS(initialState):
    results = []
    for limit in range(initialState.deadline + 1):
        results.append(search(initialState, DLS, limit))
        if results[-1].goal is not None:
            break
    return Result(results[-1].goal, sum(r.created for r in results), sum(r.expanded for r in results))


def h(state):
    return max(state.walkers[name] for name in state.left) if state.left else 0


def AStar(newState, stateQueue, limit=None):
    heapq.heappush(stateQueue, newState)
    stateQueue.sort()  # a sorted list is a heap that survives losing its front


class Node:
    def __init__(self, state, parent, number, f):
        self.state, self.parent, self.number, self.f = state, parent, number, f
        self.children, self.forgotten = {}, {}
        self.generated, self.total = 0, None


def backup(node):
    while node is not None and node.generated == node.total:
        node.f = min([child.f for child in node.children.values()] + list(node.forgotten.values()))
        node = node.parent


def SMAStar(initialState, memory):
    nodes = [Node(initialState, None, None, h(initialState))]
    created = expanded = 0
    while True:
        unfinished = [n for n in nodes if n.generated != n.total or n.forgotten]
        best = min(unfinished, key=lambda n: (urgency(n), -n.state.depth))
        if urgency(best) > initialState.deadline or memory < 2:
            return Result(None, created, expanded)
        if best.state.isGoal():
            return Result(best.state, created, expanded)
        states = best.state.successors()
        created, expanded, best.total = created + len(states), expanded + 1, len(states)
        if best.generated < best.total:
            number, f = best.generated, best.f
            best.generated += 1
        else:
            number = min(best.forgotten, key=best.forgotten.get)
            f = best.forgotten.pop(number)
        state = states[number]
        f = max(f, state.time + h(state))
        if state.depth == memory - 1 and not state.isGoal():
            f = INFINITY
        if len(nodes) == memory:
            leaves = [n for n in nodes if not n.children and n is not best]
            worst = max(leaves, key=lambda n: (n.f, -n.state.depth))
            nodes.remove(worst)
            del worst.parent.children[worst.number]
            worst.parent.forgotten[worst.number] = worst.f
        best.children[number] = Node(state, best, number, f)
        nodes.append(best.children[number])
        backup(best)


def urgency(node):
    return node.f if node.generated != node.total else min(node.forgotten.values())


print(search(U2State(), BFS))
input("Press Enter")
