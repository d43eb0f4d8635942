"""Reading states that do not have the skeleton's names."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any

from probe_trees import Search, blanks_in, changes_parent, outline
from square_files import Square

Place = tuple[Any, ...]  # the attributes, keys and indexes that lead to something inside a state
Variable = tuple[Any, list[Any]]  # a value and a domain


def contents(value: Any, depth: int = 5, is_item: bool = False) -> Any:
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
        return {key: contents(item, depth - 1, True) for key, item in zip(keys, value.values(), strict=True)}
    if isinstance(value, Iterable):
        return [contents(item, depth - 1, True) for item in value]
    names = getattr(value, "__dict__", getattr(value, "__slots__", ()))
    found = {name: getattr(value, name, None) for name in names if "parent" not in name}
    if is_item:  # a variable, which may list its neighbours
        return {name: _plain(field) for name, field in found.items()}
    return {name: contents(field, depth - 1) for name, field in found.items()}


def _plain(field: Any) -> Any:
    """A number, a word or a collection of them; otherwise None."""
    return contents(field, 1 if isinstance(field, list | tuple | set | frozenset | range) else 0)


def _places(data: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Everything inside plain data. The key (1, 2) counts as two steps, as in a list of rows."""
    yield place, data
    if isinstance(data, list):
        data = dict(enumerate(data))
    if isinstance(data, dict):
        for key, item in data.items():
            steps = key if isinstance(key, tuple) else (key,)
            yield from _places(item, (*place, *steps))


def _read(state: Any) -> dict[Place, Any]:
    return dict(_places(contents(state)))


def _grids(data: Any, n: int) -> list[Any]:
    """Each list of N rows of N in plain data."""
    lists = (item for _, item in _places(data) if isinstance(item, list) and len(item) == n)
    return [rows for rows in lists if all(isinstance(row, list) and len(row) == n for row in rows)]


def changes_input(start: Callable[..., Search], square: Square, nodes: int) -> bool:
    """A state may hold a counter or a cache. So a change counts only if it is to a grid, or does harm."""
    depth = len(blanks_in(square))
    search = start()
    _, state = search.first
    actions = search.offered(search.first)
    before = contents(state)
    for action in actions:
        _, child = search.result(search.first, action)
        after = contents(state)
        if child is state or any(
            rows not in _grids(after, len(square)) for rows in _grids(before, len(square))
        ):
            return True
        if after != before:
            apart = outline(start(copies=True), depth, nodes)
            if isinstance(apart, tuple) and apart != outline(start(), depth, nodes):
                return True
            break
    return changes_parent(start, depth, nodes)


def _fields(first: dict[Place, Any], children: list[dict[Place, Any]]) -> Iterator[tuple[Place, Place]]:
    """Where a variable keeps its value and its domain: the actions give the one each item of the other."""
    for value, unassigned in first.items():
        taken = {str(child.get(value)) for child in children} - {str(unassigned)}
        if isinstance(unassigned, list | dict) or not taken:
            continue
        for domain, items in first.items():
            if isinstance(items, list) and len(domain) == len(value) > 1 and set(map(str, items)) == taken:
                yield value, domain


def _alike(first: dict[Place, Any], value: Place, domain: Place) -> list[tuple[Place, Place]]:
    """The places of every unassigned variable that is kept as this one is."""
    differences = [step for step in range(len(value)) if value[step] != domain[step]]
    if len(differences) != 1:
        return []
    [step] = differences
    found = []
    for place, item in first.items():
        if len(place) == len(value) and place[step] == value[step] and item == first[value]:
            its_domain = (*place[:step], domain[step], *place[step + 1 :])
            if isinstance(first.get(its_domain), list):
                found.append((place, its_domain))
    return found


def variables(search: Search, blanks: int) -> list[list[list[Variable]]]:
    """Each way to read a variable for every blank. A way gives the variables at each step of one branch."""
    first = _read(search.first[1])
    state, branch, children = search.first, [first], []
    for depth in range(blanks):
        after = [search.result(state, action) for action in search.offered(state)]
        if not after:
            break
        if depth == 0:
            children = [_read(child) for _, child in after]
        state = after[-1]
        branch.append(_read(state[1]))
    ways = dict.fromkeys(tuple(_alike(first, value, domain)) for value, domain in _fields(first, children))
    return [
        [[(seen.get(value), seen.get(domain) or []) for value, domain in way] for seen in branch]
        for way in ways
        if len(way) == blanks and all(value in seen for seen in branch for value, _ in way)
    ]
