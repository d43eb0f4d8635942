"""What the tests run beside your code. You need not read this file, or probe_trees.py.

Grading adds probe_shapes.py and probe_states.py, for code that does not have the skeleton's names.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from inspect import signature
from itertools import count
from types import FrameType, ModuleType
from typing import Any

from A1Search import depth_first_search
from probe_trees import Search, Tree, blanks_in, changes_parent, copying, walk
from square_files import Square

MOST_STEPS = 3_000_000  # of bytecode, to fill one blank of a 3 x 3 square, which takes about a thousand
NOT_THE_SKELETON = "Its Problem does not have the skeleton's names. Grading tries other ways to call it."

_shapes: dict[ModuleType, Any] = {}  # how to call each module: a Skeleton, or a probe_shapes.Shape
_given_copies: set[ModuleType] = set()


class Skeleton:
    """How to call code that has the skeleton's names."""

    about, doubt = "Problem(square).initial_state()", ""

    def __init__(self, module: ModuleType) -> None:
        self.module = module

    def build(self, square: Square) -> tuple[Any, Any]:
        problem = self.module.Problem(square)
        return problem, problem.initial_state()

    def search(self, problem: Any, first: Any) -> Search:
        return Search(problem.is_goal, problem.actions, problem.result, first)


def _has_skeleton_names(module: ModuleType) -> bool:
    kind: Any = getattr(module, "Problem", None)
    try:
        signature(kind).bind("square")
        signature(kind.initial_state).bind("self")
    except (AttributeError, TypeError, ValueError):
        return False
    return hasattr(kind, "square_of") or hasattr(module, "square_of")


def adopt(module: ModuleType, about: str = "") -> dict[str, Any]:
    """Settle how the other probes call this module. `about` is the answer from an earlier test, if any.

    In the reply, `about` is empty if no way was found, and `doubt` says why the way may be wrong.
    """
    no_way = {"about": "", "is_empty": all(name.startswith("__") for name in vars(module))}
    if _has_skeleton_names(module):
        shape: Any = Skeleton(module)
    else:
        try:
            guessing = import_module("probe_shapes")
        except ModuleNotFoundError:
            return no_way | {"doubt": NOT_THE_SKELETON}
        try:
            shape = guessing.recall_shape(module, about) if about else guessing.find_shape(module)
        except guessing.NoShape as error:
            return no_way | {"doubt": str(error)}
    _shapes[module] = shape
    return {"about": shape.about, "doubt": shape.doubt, "strict": is_strict(module)}


def is_strict(module: ModuleType) -> bool:
    """Whether the code has the skeleton's names."""
    return isinstance(_shapes[module], Skeleton)


def give_copies(module: ModuleType) -> None:
    """From now on `result` works on copies, so that it does no harm by changing what it is given."""
    _given_copies.add(module)


def _start(module: ModuleType, square: Square, copies: bool = False) -> Search:
    """The code's search of a square. Each of its states is a pair: the problem, and the code's own state."""
    shape = _shapes[module]
    problem, first = shape.build([list(row) for row in square])
    if copies or module in _given_copies:
        return copying(shape.search, problem, first)
    own = shape.search(problem, first)
    return Search(
        lambda pair: own.is_goal(pair[1]),
        lambda pair: own.actions(pair[1]),
        lambda pair, action: (problem, own.result(pair[1], action)),
        (problem, first),
    )


@contextmanager
def _counting_steps(module: ModuleType) -> Iterator[None]:
    """Stop an endless loop in this module at once, and not at the time limit."""
    steps = count()

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_globals is not vars(module):
            return None
        frame.f_trace_opcodes = True  # a loop on one line is a single line
        if next(steps) > MOST_STEPS:
            raise RuntimeError(f"{frame.f_code.co_name} was still running after {MOST_STEPS:,} steps")
        return trace

    debugger = sys.gettrace()
    sys.settrace(debugger or trace)
    try:
        yield
    finally:
        sys.settrace(debugger)


def first_step(module: ModuleType, square: Square) -> int:
    """Call each method. Returns the number of the first state's children."""
    with _counting_steps(module):
        search = _start(module, square)
        search.is_goal(search.first)
        return len([search.result(search.first, action) for action in search.offered(search.first)[:1]])


def tree(module: ModuleType, square: Square, nodes: int, early_goals: bool = True) -> Tree:
    search = _start(module, square)
    return walk(search, search.first, len(blanks_in(square)), nodes, early_goals)


def _variables(state: Any) -> dict[Any, tuple[Any, list[Any]]] | None:
    """Each variable's value and domain, if they go by the skeleton's names."""
    variables = getattr(state, "variables", None)
    if not isinstance(variables, Mapping):
        return None
    for cell, variable in variables.items():
        has_domain = isinstance(getattr(variable, "domain", 0), Iterable | None)
        if not (isinstance(cell, tuple) and hasattr(variable, "value") and has_domain):
            return None
    return {
        cell: (variable.value, [] if variable.domain is None else list(variable.domain))
        for cell, variable in variables.items()
    }


def _view(module: ModuleType, problem: Any, state: Any) -> dict[str, Any]:
    """What a state with the skeleton's names holds."""
    reader = problem if hasattr(problem, "square_of") else module
    return {
        "square": [list(row) for row in reader.square_of(state)],
        "variables": _variables(state),
        "consistent": getattr(state, "consistent", None),
    }


def views(module: ModuleType, square: Square, nodes: int) -> list[dict[str, Any]]:
    """The first states that a depth-first walk meets. Each has the index of its parent."""
    search = _start(module, square)
    seen: list[dict[str, Any]] = []
    frontier: list[tuple[Any, int | None]] = [(search.first, None)]
    while frontier and len(seen) < nodes:
        state, parent = frontier.pop()
        view = _view(module, *state)
        view.update(parent=parent, goal=bool(search.is_goal(state)))
        is_finished = view["goal"] and not blanks_in(view["square"])
        actions = [] if is_finished else search.offered(state)
        seen.append(view | {"actions": len(actions)})
        frontier += [(search.result(state, action), len(seen) - 1) for action in actions]
    return seen


def unnamed_variables(module: ModuleType, square: Square) -> Any:
    """What probe_states can read of variables that have names of their own; nothing, without that file."""
    try:
        reader = import_module("probe_states")
    except ModuleNotFoundError:
        return []
    return reader.variables(_start(module, square), len(blanks_in(square)))


def changes_input(module: ModuleType, square: Square, nodes: int) -> bool:
    """Whether `result` changes the state that it is given, by its looks or by its subtree."""
    start = partial(_start, module, square)
    depth = len(blanks_in(square))
    if not is_strict(module):
        return bool(import_module("probe_states").changes_input(start, square, nodes))
    search = start()
    actions = search.offered(search.first)
    before = _view(module, *search.first)
    for action in actions:
        _, child = search.result(search.first, action)
        if child is search.first[1] or _view(module, *search.first) != before:
            return True
    return changes_parent(start, depth, nodes)


def solve(module: ModuleType, square: Square) -> dict[str, Any]:
    """Run the provided search. A goal comes as its `square`, or as its `contents` for want of `square_of`."""
    shape = _shapes[module]
    problem, first = shape.build([list(row) for row in square])
    record = depth_first_search(shape.search(problem, first), first, float("inf"))
    found: dict[str, Any] = {"success": record.success, "nodes": record.nodes}
    if record.goal and is_strict(module):
        found["square"] = _view(module, problem, record.goal.state)["square"]
    elif record.goal:
        found["contents"] = import_module("probe_states").contents(record.goal.state)
    return found
