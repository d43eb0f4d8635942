"""For the tests: walking a search tree, without looking inside its states."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import islice
from types import ModuleType
from typing import Any, NamedTuple

# A tree is the tuple of its subtrees, or one of these leaves.
Tree = tuple["Tree", ...] | str
GOAL = "goal"
TOO_DEEP = "too deep"  # it has actions, though there has been an action for every blank
UNSEEN = "unseen"  # the walk ran out of nodes before it came here
MOST_ACTIONS = 2000


class Search(NamedTuple):
    """A problem's three methods, and its first state."""

    is_goal: Callable[[Any], Any]
    actions: Callable[[Any], Any]
    result: Callable[[Any, Any], Any]
    first: Any

    def offered(self, state: Any) -> list[Any]:
        return list(islice(self.actions(state), MOST_ACTIONS))


def grid(text: str) -> list[list[int]]:
    """`"1_ _1"` is [[1, 0], [0, 1]]."""
    return [[int(value) for value in row.replace("_", "0")] for row in text.split()]


def blanks_in(square: list[list[int]]) -> list[tuple[int, int]]:
    return [(r, c) for r, row in enumerate(square) for c, value in enumerate(row) if not value]


def copying(search_of: Callable[[Any, Any], Search], problem: Any, first: Any) -> Search:
    """A search whose states are (problem, state) pairs, in which `result` gets a copy of both."""

    def result(pair: tuple[Any, Any], action: Any) -> tuple[Any, Any]:
        kept = {id(problem): problem} if isinstance(problem, ModuleType) else {}  # it cannot be copied
        (own, state), action = deepcopy((pair, action), kept)
        return own, search_of(own, state).result(state, action)

    return Search(
        lambda pair: search_of(*pair).is_goal(pair[1]),
        lambda pair: search_of(*pair).actions(pair[1]),
        result,
        (problem, first),
    )


def walk(search: Search, state: Any, depth: int, nodes: int, early_goals: bool = True) -> Tree:
    """The tree below a state, `depth` deep at most. The calls come in the order of a depth-first search.

    Without `early_goals`, the walk goes on through a state that is called a goal while it has blanks.
    """

    def below(state: Any, depth: int) -> Tree:
        nonlocal nodes
        if search.is_goal(state) and (early_goals or not depth):
            return GOAL
        if nodes <= 0:
            return UNSEEN
        actions = search.offered(state)
        if actions and not depth:
            return TOO_DEEP
        nodes -= len(actions)
        children = [search.result(state, action) for action in actions]
        return tuple(sorted((below(child, depth - 1) for child in children), key=repr))

    return below(state, depth)


def depths(tree: Tree, leaf: Tree = GOAL, depth: int = 0) -> Iterator[int]:
    """The depth of each leaf of this kind."""
    if tree == leaf:
        yield depth
    elif isinstance(tree, tuple):
        for subtree in tree:
            yield from depths(subtree, leaf, depth + 1)


def size(tree: Tree) -> int:
    return 1 + sum(map(size, tree)) if isinstance(tree, tuple) else 1


def outline(search: Search, depth: int, nodes: int) -> object:
    """What no order of the blanks affects: the goals, and the height. Failing that, the kind of error."""
    try:
        tree = walk(search, search.first, depth, nodes)
    except Exception as error:
        return type(error)
    return sorted(depths(tree)), max([*depths(tree), *depths(tree, ())], default=None)


def changes_parent(start: Callable[[], Search], depth: int, nodes: int) -> bool:
    """Whether `result` leaves the first state with another subtree."""
    control = start()
    control.offered(control.first)  # so that only `result` is blamed
    before = outline(control, depth, nodes)
    search = start()
    for action in search.offered(search.first):
        search.result(search.first, action)
    return outline(search, depth, nodes) != before
