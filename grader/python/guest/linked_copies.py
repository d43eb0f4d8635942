"""Making copied values behave as shared ones would, for the length of one request and its reply.

Both sides number the lists, dicts and sets (the boxes) in the order of the messages. A box that has a number
is sent as that number, so aliases stay aliases. The reply gives the members of each box that has changed.

A look-alike, such as a namedtuple, reaches the test as a plain value with a note of its origin. If the test
passes that value back unchanged, the student's code gets the original. One that the test made itself travels
with a recipe, so that an array or a deque is the same kind of thing to the student's code.
"""

from __future__ import annotations

from _operator import is_

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

KINDS = (list, dict, set)
_MAKERS = (None, *KINDS, int, float, str, bool, tuple)


def is_array(value: Any) -> bool:
    return type(value).__name__ == "ndarray"


def recipe(item: Any) -> tuple[Any, ...] | None:
    """How to make this look-alike from its plain value, if that can be said."""
    kind = type(item)
    if is_array(item):
        return ("array", item.dtype.str, item.shape) if item.dtype.kind in "biufcUSO" else None
    if isinstance(item, tuple) and hasattr(kind, "_fields"):
        return "namedtuple", kind.__name__, kind._fields
    if kind.__module__ != "collections":
        return None
    if kind.__name__ == "defaultdict":
        return (
            ("defaultdict", _MAKERS.index(item.default_factory)) if item.default_factory in _MAKERS else None
        )
    return (kind.__name__, item.maxlen) if kind.__name__ == "deque" else (kind.__name__,)


def follow(recipe: tuple[Any, ...], plain: Any) -> Any:
    name, *details = recipe
    if name == "array":
        return __import__("numpy").array(plain, details[0]).reshape(details[1])
    kind = getattr(__import__("collections"), name)
    if name == "namedtuple":
        return kind(*details, rename=True)(*plain)
    if name == "defaultdict":
        return kind(_MAKERS[details[0]], plain)
    return kind(plain, *details)


def members(box: Any) -> list[Any]:
    if is_array(box):
        return list(box.tolist())
    return [*box, *box.values()] if isinstance(box, dict) else list(box)


def refill(box: Any, new: list[Any]) -> None:
    if is_array(box):
        if box.flags.writeable and box.size:
            box[...] = new
        return
    box.clear()
    if isinstance(box, dict):
        half = len(new) // 2
        for key, value in zip(new[:half], new[half:], strict=True):
            box[key] = value
    else:
        (box.update if isinstance(box, set) else box.extend)(new)


class Boxes:
    def __init__(self, origin: Callable[[Any, Any], Any], restore: Callable[[Any, Any], Any]) -> None:
        """`origin(item, plain)` may give a note to send with a value; `restore(note, plain)` reads it."""
        self.origin, self.restore = origin, restore
        self.all: list[Any] = []
        self.numbers: dict[int, int] = {}
        self.has_aliases = False

    def add(self, box: Any) -> None:
        self.numbers[id(box)] = len(self.all)
        self.all.append(box)

    def _renumber(self, old: Any, new: Any) -> None:
        if (number := self.numbers.pop(id(old), None)) is not None:
            self.all[number], self.numbers[id(new)] = new, number

    def exchange(self, copy: Any, original: Any) -> None:
        """Let an original, and what it holds, take the numbers of an equal copy."""
        self._renumber(copy, original)
        if type(copy) is dict:
            for key, value in copy.items():
                self.exchange(value, original[key])
        elif type(copy) in (list, tuple):
            for pair in zip(copy, original, strict=False):
                self.exchange(*pair)

    def rebuild(self, recipe: tuple[Any, ...], plain: Any) -> Any:
        made = follow(recipe, plain)
        self._renumber(plain, made)
        return made

    def changes(self, before: list[list[Any]]) -> list[tuple[int, tuple[Any, ...]]]:
        """The number and members of each box that no longer holds what it did."""
        return [
            (number, tuple(now))
            for number, (then, now) in enumerate(zip(before, map(members, self.all), strict=False))
            if len(now) != len(then) or not all(map(is_, now, then))
        ]
