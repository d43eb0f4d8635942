"""A test's changes to modules and classes that both sides have, such as `mock.patch("time.sleep")`.

Both sides hold the same list. It is in force while a test's code or a student's runs, and is lifted while
ours does, so that a patched `open` or `len` never sees a call from the wire.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ABSENT = object()
_isinstance, _type, _vars = isinstance, type, vars  # any of them may be patched


def _put(owner: Any, name: str, value: Any) -> None:
    if _isinstance(owner, _type):
        if value is not ABSENT:
            _type.__setattr__(owner, name, value)
        elif name in _vars(owner):
            _type.__delattr__(owner, name)
    elif value is ABSENT:
        _vars(owner).pop(name, None)
    else:
        _vars(owner)[name] = value


class Patch:
    def __init__(self, owner: Any, name: str, value: Any, original: Any) -> None:
        self.owner, self.name, self.value, self.original = owner, name, value, original


class Patches:
    def __init__(self) -> None:
        self.all: list[Patch] = []

    def apply(self) -> None:
        for patch in self.all:
            _put(patch.owner, patch.name, patch.value)

    def lift(self) -> None:
        for patch in self.all:
            _put(patch.owner, patch.name, patch.original)
