"""Carrying back what a call did to the lists, dicts and sets in its arguments.

Both sides number these boxes in the order of the message. A change names a box by its number and gives its
new members, so the test's own objects change just as they would have in one process.
"""

from __future__ import annotations

from _operator import is_

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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


def changes(boxes: list[Any], before: list[list[Any]]) -> list[tuple[int, list[Any], list[tuple[int, int]]]]:
    """For each box that changed: its number, its members, and (position, number) for those that are boxes."""
    found = []
    numbers: dict[int, int] = {}
    for number, (now, then) in enumerate(zip(map(members, boxes), before, strict=True)):
        if len(now) != len(then) or not all(map(is_, now, then)):
            numbers = numbers or {id(box): n for n, box in enumerate(boxes)}
            moved = [(position, numbers[id(m)]) for position, m in enumerate(now) if id(m) in numbers]
            found.append((number, [None if id(m) in numbers else m for m in now], moved))
    return found
