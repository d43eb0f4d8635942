"""U2 at the bridge. The handout says what each part must do."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from itertools import combinations
from math import inf

from bridge import DEADLINE, LEFT, RIGHT, WALKERS, Result, Walkers

# warmup: who walks in each crossing, such as [("Edge", "Larry"), ("Larry",), ...]
# BEGIN SOLUTION
# SKELETON: WARMUP: list[tuple[str, ...]] = []
WARMUP = [("Bono", "Edge"), ("Bono",), ("Adam", "Larry"), ("Edge",), ("Bono", "Edge")]
# END SOLUTION


class U2State:
    """A moment of the night: who is where, what time it is, and the state that came before."""

    def __init__(
        self,
        walkers: Walkers = WALKERS,
        deadline: int = DEADLINE,
        left: frozenset[str] | None = None,
        flashlight: str = LEFT,
        time: int = 0,
        parent: U2State | None = None,
    ) -> None:
        """Keep each argument in an attribute of the same name. `left=None` means everyone."""
        # BEGIN SOLUTION
        self.walkers, self.deadline = walkers, deadline
        self.left = frozenset(walkers) if left is None else left
        self.flashlight, self.time, self.parent = flashlight, time, parent
        self.depth: int = parent.depth + 1 if parent else 0
        # END SOLUTION

    def isGoal(self) -> bool:
        """Is everyone across, by the deadline?"""
        # BEGIN SOLUTION
        return not self.left and self.time <= self.deadline
        # END SOLUTION

    def successors(self) -> list[U2State]:
        """A new state for each crossing that can be made from this one."""
        # BEGIN SOLUTION
        if self.flashlight == LEFT:
            able, far_side = self.left, RIGHT
        else:
            able, far_side = frozenset(self.walkers) - self.left, LEFT

        def after(party: tuple[str, ...]) -> U2State:
            arrival = self.time + max(self.walkers[name] for name in party)
            left = self.left.symmetric_difference(party)
            return U2State(self.walkers, self.deadline, left, far_side, arrival, self)

        return [after(party) for size in (1, 2) for party in combinations(sorted(able), size)]
        # END SOLUTION

    def __lt__(self, other: U2State) -> bool:
        """For astar: should A* take this state before the other?"""
        # BEGIN SOLUTION
        return self.time + h(self) < other.time + h(other)
        # END SOLUTION


OrderingFn = Callable[[U2State, list[U2State], int | None], None]


def search(initialState: U2State, orderingFn: OrderingFn | None = None, limit: int | None = None) -> Result:
    """Search from the front of a queue, which `orderingFn` (by default, BFS) adds each new state to."""
    # BEGIN SOLUTION
    enqueue = orderingFn or BFS
    queue = [initialState]
    closed = set()
    created, expanded = 1, 0
    while queue:
        state = heapq.heappop(queue) if enqueue is AStar else queue.pop(0)
        if state.isGoal():
            return Result(state, created, expanded)
        key = (state.left, state.flashlight, state.time)
        if key in closed or state.time > state.deadline:
            continue
        closed.add(key)
        expanded += 1
        for successor in state.successors():
            created += 1
            enqueue(successor, queue, limit)
    return Result(None, created, expanded)
    # END SOLUTION


def BFS(newState: U2State, stateQueue: list[U2State], limit: int | None = None) -> None:
    """Add the state to the queue, so that the search is breadth-first."""
    # BEGIN SOLUTION
    stateQueue.append(newState)
    # END SOLUTION


def DFS(newState: U2State, stateQueue: list[U2State], limit: int | None = None) -> None:
    """Add the state to the queue, so that the search is depth-first."""
    # BEGIN SOLUTION
    stateQueue.insert(0, newState)
    # END SOLUTION


def DLS(newState: U2State, stateQueue: list[U2State], limit: int | None = None) -> None:
    """Like DFS, but leave out a state that is more than `limit` crossings from the start."""
    # BEGIN SOLUTION
    if limit is None or newState.depth <= limit:
        stateQueue.insert(0, newState)
    # END SOLUTION


def IDS(initialState: U2State) -> Result:
    """Iterative deepening: `search` with DLS and ever larger limits. The counts cover all the rounds."""
    # BEGIN SOLUTION
    most_crossings = initialState.deadline // min(initialState.walkers.values())
    goal, created, expanded = None, 0, 0
    for limit in range(most_crossings + 1):
        goal, more_created, more_expanded = search(initialState, DLS, limit)
        created += more_created
        expanded += more_expanded
        if goal:
            break
    return Result(goal, created, expanded)
    # END SOLUTION


def h(state: U2State) -> int:
    """The minutes of the slowest walker on the left, or 0 if there is none."""
    # BEGIN SOLUTION
    return max((state.walkers[name] for name in state.left), default=0)
    # END SOLUTION


def AStar(newState: U2State, stateQueue: list[U2State], limit: int | None = None) -> None:
    """Add the state to the queue, a heap whose front has the least time + h."""
    # BEGIN SOLUTION
    heapq.heappush(stateQueue, newState)
    # END SOLUTION


def h2(state: U2State) -> float:
    """Bonus, first option: an admissible heuristic that dominates h."""
    # BEGIN SOLUTION
    # At best, the two slowest share a crossing, then the next two, and so on.
    slowest_first = sorted((state.walkers[name] for name in state.left), reverse=True)
    return sum(slowest_first[::2])
    # END SOLUTION


def SMAStar(initialState: U2State, memory: int) -> Result:
    """Bonus, second option: A* that never holds more than `memory` states."""
    # BEGIN SOLUTION
    tree = [Node(initialState, h(initialState))]
    created, expanded = 1, 0
    while (best := min(tree, key=Node.priority)).f <= initialState.deadline:
        if best.state.isGoal():
            return Result(best.state, created, expanded)
        successors = best.state.successors()
        created += len(successors)
        expanded += 1
        if not best.absent:  # its first expansion
            for index, state in enumerate(successors):
                fits = state.depth + (1 if state.isGoal() else 2) <= memory  # its shortest conceivable plan
                best.absent[index] = max(best.f, state.time + h(state)) if fits else inf
        else:
            if len(tree) == memory:
                inner = {best, *(node.parent for node in tree)}
                worst = max((node for node in tree if node not in inner), key=Node.priority)
                tree.remove(worst)
                worst.forget()
            index = min(best.absent, key=best.absent.__getitem__)
            tree.append(Node(successors[index], best.absent[index], best, index))
            best.absent[index] = inf
        best.f = min(best.absent.values(), default=inf)
    return Result(None, created, expanded)
    # END SOLUTION


# BEGIN SOLUTION
# SKELETON: # Helpers of your own can go here, or anywhere else.
class Node:
    """A state in SMA*'s memory. No plan that leaves memory at this node is faster than `f`."""

    def __init__(self, state: U2State, f: float, parent: Node | None = None, index: int = 0) -> None:
        self.state, self.f, self.parent, self.index = state, f, parent, index
        self.absent: dict[int, float] = {}  # each successor's f, by its index; inf while it is in memory

    def priority(self) -> tuple[float, int]:
        """The least f goes first. Of equals, the deepest does, or the search could go round in circles."""
        return self.f, -self.state.depth

    def forget(self) -> None:
        """Leave with the parent what is known of this leaf."""
        if self.parent:
            self.parent.absent[self.index] = self.f
            self.parent.f = min(self.parent.f, self.f)


# END SOLUTION
