"""Depth-first tree search. Provided: grading uses the course's copy of this file."""

from collections.abc import Iterable
from time import process_time
from typing import Any, NamedTuple, Protocol


class Searchable(Protocol):
    """All that the search asks of a problem."""

    def is_goal(self, state: Any) -> bool: ...

    def actions(self, state: Any) -> Iterable[Any]: ...

    def result(self, state: Any, action: Any) -> Any: ...


class Node(NamedTuple):
    state: Any
    depth: int


class Record(NamedTuple):
    """How a search ended."""

    success: bool
    goal: Node | None
    nodes: int  # taken from the frontier
    time: float  # in seconds of CPU time
    space: int  # the size of the largest frontier
    timed_out: bool


def depth_first_search(problem: Searchable, start: Any, time_limit: float = 10) -> Record:
    """Search below `start`, first action first, until a goal, the end of the tree or the time limit."""
    began = process_time()
    frontier = [Node(start, 0)]
    nodes, space = 0, 1
    while frontier and process_time() - began < time_limit:
        node = frontier.pop()
        nodes += 1
        if problem.is_goal(node.state):
            return Record(True, node, nodes, process_time() - began, space, timed_out=False)
        children = [problem.result(node.state, action) for action in problem.actions(node.state)]
        frontier += [Node(child, node.depth + 1) for child in reversed(children)]
        space = max(space, len(frontier))
    return Record(False, None, nodes, process_time() - began, space, timed_out=bool(frontier))
