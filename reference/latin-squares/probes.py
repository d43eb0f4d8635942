"""What the tests run beside your code. You need not read this file, or the probe_*.py files that it uses."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from types import ModuleType
from typing import Any

from A1Search import depth_first_search
from probe_shapes import NoShape, Shape, find_shape, recall_shape
from probe_trees import Search, Tree, blanks_in, changes_parent, needs_copies, walk
from square_files import Square

_shapes: dict[ModuleType, Shape] = {}


def adopt(module: ModuleType, about: str = "") -> dict[str, Any]:
    """Settle how the other probes call this module. `about` is the answer from an earlier test, if any.

    In the reply, `about` is empty if no way was found, and `doubt` says why the way may be wrong.
    """
    try:
        shape = _shapes[module] = recall_shape(module, about) if about else find_shape(module)
    except NoShape as error:
        is_empty = all(name.startswith("__") for name in vars(module))
        return {"about": "", "doubt": str(error), "is_empty": is_empty}
    return {"about": shape.about, "doubt": shape.doubt, "strict": shape.strict}


def is_strict(module: ModuleType) -> bool:
    """Whether the code has the skeleton's names."""
    return _shapes[module].strict


def first_step(module: ModuleType, square: Square) -> int:
    """Call each method. Returns the number of the first state's children."""
    search = _shapes[module].start(square)
    search.is_goal(search.first)
    return len([search.result(search.first, action) for action in search.offered(search.first)[:1]])


def tree(module: ModuleType, square: Square, nodes: int) -> Tree:
    search = _shapes[module].start(square)
    return walk(search, search.first, len(blanks_in(square)), nodes)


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


def _open(module: ModuleType, square: Square) -> tuple[Search, Callable[[Any], dict[str, Any]]]:
    """A search, and a function that shows what a state holds under the skeleton's names."""
    shape = _shapes[module]
    problem, first = shape.build([list(row) for row in square])

    def view(state: Any) -> dict[str, Any]:
        seen = {"variables": _variables(state), "consistent": getattr(state, "consistent", None)}
        if shape.strict:
            reader = problem if hasattr(problem, "square_of") else module
            seen["square"] = [list(row) for row in reader.square_of(state)]
        return seen

    return shape.search(problem, first), view


def views(module: ModuleType, square: Square, nodes: int) -> list[dict[str, Any]]:
    """The first states that a depth-first search meets. Each has the index of its parent."""
    search, view = _open(module, square)
    seen: list[dict[str, Any]] = []
    frontier: list[tuple[Any, int | None]] = [(search.first, None)]
    while frontier and len(seen) < nodes:
        state, parent = frontier.pop()
        seen.append(view(state) | {"parent": parent, "goal": bool(search.is_goal(state))})
        actions = [] if seen[-1]["goal"] else search.offered(state)
        seen[-1]["actions"] = len(actions)
        frontier += [(search.result(state, action), len(seen) - 1) for action in actions]
    return seen


def changes_input(module: ModuleType, square: Square, nodes: int) -> bool:
    """Whether `result` changes the state that it is given, by its looks or by its subtree."""
    shape = _shapes[module]
    trial = partial(shape.start, square), len(blanks_in(square)), nodes
    search, view = _open(module, square)
    looks = view if shape.strict else partial(_contents, depth=5)
    actions = search.offered(search.first)
    before = looks(search.first)
    for action in actions:
        search.result(search.first, action)
        if looks(search.first) != before:
            # A state with names of its own may hold a counter or a cache, so the change must also do harm.
            return shape.strict or needs_copies(*trial) or changes_parent(*trial)
    return changes_parent(*trial)


def _contents(value: Any, depth: int, is_item: bool = False) -> Any:
    """As plain data: an object becomes a dict of its attributes. Links between variables are left out."""
    if callable(value) or isinstance(value, Iterator | ModuleType):
        return None
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, int | float | str | None):
        return value
    if not depth:
        return None
    if isinstance(value, Mapping):
        keys = (key if isinstance(key, int | str | tuple) else id(key) for key in value)
        return {key: _contents(item, depth - 1, True) for key, item in zip(keys, value.values(), strict=True)}
    if isinstance(value, Iterable):
        return [_contents(item, depth - 1, True) for item in value]
    names = getattr(value, "__dict__", getattr(value, "__slots__", ()))
    depth = 0 if is_item else depth - 1
    return {name: _contents(getattr(value, name, None), depth) for name in names if "parent" not in name}


def solve(module: ModuleType, square: Square) -> dict[str, Any]:
    """Run the provided search. A goal comes as its `square`, or as its `contents` for want of `square_of`."""
    search, view = _open(module, square)
    record = depth_first_search(search, search.first, float("inf"))
    found: dict[str, Any] = {"success": record.success, "nodes": record.nodes}
    if record.goal and _shapes[module].strict:
        found["square"] = view(record.goal.state)["square"]
    elif record.goal:
        found["contents"] = _contents(record.goal.state, 5)
    return found
