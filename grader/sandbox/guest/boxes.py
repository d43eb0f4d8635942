"""Making copied values behave as shared ones would, for the length of one request and its reply.

Both sides number the lists, dicts and sets (the boxes) in the order of the messages. A box that has a number
is sent as that number, so aliases stay aliases. The reply gives the members of each box that has changed.

A look-alike, such as a namedtuple, reaches the test as a plain value with a note of its origin. If the test
passes that value back unchanged, the student's code gets the original.
"""

from __future__ import annotations

from _operator import is_

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

KINDS = (list, dict, set)


def members(box: Any) -> list[Any]:
    return [*box, *box.values()] if isinstance(box, dict) else list(box)


def refill(box: Any, new: list[Any]) -> None:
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

    def exchange(self, copy: Any, original: Any) -> None:
        """Let an original, and what it holds, take the numbers of an equal copy."""
        if (number := self.numbers.pop(id(copy), None)) is not None:
            self.all[number], self.numbers[id(original)] = original, number
        if type(copy) is dict:
            for key, value in copy.items():
                self.exchange(value, original[key])
        elif type(copy) in (list, tuple):
            for pair in zip(copy, original, strict=False):
                self.exchange(*pair)

    def changes(self, before: list[list[Any]]) -> list[tuple[int, tuple[Any, ...]]]:
        """The number and members of each box that no longer holds what it did."""
        return [
            (number, tuple(now))
            for number, (then, now) in enumerate(zip(before, map(members, self.all), strict=False))
            if len(now) != len(then) or not all(map(is_, now, then))
        ]
