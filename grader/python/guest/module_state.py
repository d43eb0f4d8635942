"""A summary of what a provided module keeps, such as a count of calls, to see whether it has changed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEPTH, _WIDTH = 3, 50
_COLLECTIONS = ("list", "dict", "set", "deque", "Counter", "defaultdict", "OrderedDict")


def summary(module: Any) -> list[Any]:
    def of(value: Any, depth: int) -> Any:
        kind = type(value)
        if value is None or kind in (int, float, str, bool):
            return repr(value) if kind is float else value
        if depth and kind.__name__ in _COLLECTIONS:
            members = value.values() if isinstance(value, dict) else value
            return len(value), [of(each, depth - 1) for each, _ in zip(members, range(_WIDTH), strict=False)]
        is_definition = issubclass(kind, type) or kind.__name__ == "function"
        definition = value if is_definition else kind
        if depth and definition.__module__ == module.__name__:
            return table(getattr(value, "__dict__", {}), depth - 1)
        return None

    def table(scope: Any, depth: int) -> list[Any]:
        found = ((name, of(value, depth)) for name, value in scope.items() if not name.startswith("__"))
        return [pair for pair in found if pair[1] is not None]

    return table(vars(module), _DEPTH)
