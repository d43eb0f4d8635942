"""U2 at the bridge. The handout says what each part must do."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from itertools import combinations
from math import inf

from bridge import DEADLINE, LEFT, RIGHT, WALKERS, Result, Walkers

# warmup: who walks in each crossing, such as [("Edge", "Larry"), ("Larry",), ...]
WARMUP: list[tuple[str, ...]] = []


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
        raise NotImplementedError

    def isGoal(self) -> bool:
        """Is everyone across, by the deadline?"""
        raise NotImplementedError

    def successors(self) -> list[U2State]:
        """A new state for each crossing that can be made from this one."""
        raise NotImplementedError

    def __lt__(self, other: U2State) -> bool:
        """For astar: should A* take this state before the other?"""
        raise NotImplementedError


OrderingFn = Callable[[U2State, list[U2State], int | None], None]


def search(initialState: U2State, orderingFn: OrderingFn | None = None, limit: int | None = None) -> Result:
    """Search from the front of a queue, which `orderingFn` (by default, BFS) adds each new state to."""
    raise NotImplementedError


def BFS(newState: U2State, stateQueue: list[U2State], limit: int | None = None) -> None:
    """Add the state to the queue, so that the search is breadth-first."""
    raise NotImplementedError


def DFS(newState: U2State, stateQueue: list[U2State], limit: int | None = None) -> None:
    """Add the state to the queue, so that the search is depth-first."""
    raise NotImplementedError


def DLS(newState: U2State, stateQueue: list[U2State], limit: int | None = None) -> None:
    """Like DFS, but leave out a state that is more than `limit` crossings from the start."""
    raise NotImplementedError


def IDS(initialState: U2State) -> Result:
    """Iterative deepening: `search` with DLS and ever larger limits. The counts cover all the rounds."""
    raise NotImplementedError


def h(state: U2State) -> int:
    """The minutes of the slowest walker on the left, or 0 if there is none."""
    raise NotImplementedError


def AStar(newState: U2State, stateQueue: list[U2State], limit: int | None = None) -> None:
    """Add the state to the queue, a heap whose front has the least time + h."""
    raise NotImplementedError


def h2(state: U2State) -> float:
    """Bonus, first option: an admissible heuristic that dominates h."""
    raise NotImplementedError


def SMAStar(initialState: U2State, memory: int) -> Result:
    """Bonus, second option: A* that never holds more than `memory` states."""
    raise NotImplementedError


# Helpers of your own can go here, or anywhere else.
