"""Functions that can leave nothing behind. After calls to these alone, a process is as good as a new one.

Such a function stores only to its locals and its arguments, and names nothing that it could change. Starting
a process costs more than a small test does, so the next test may then use the same one. In doubt, say no.
"""

from __future__ import annotations

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CHANGING = ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "IMPORT_", "LOAD_BUILD_CLASS")
_LEAD_INSIDE = ("__", "gi_", "cr_", "ag_")  # attributes that reach a function's globals
_CONSTANTS = (type(None), bool, int, float, complex, str, bytes, range)
_HARMLESS_NAMES = """
    abs all any bin bool chr dict divmod enumerate filter float format frozenset hex int isinstance iter len
    list map max min next oct ord pow print range repr reversed round set slice sorted str sum tuple type zip
    AssertionError Exception IndexError KeyError NotImplementedError TypeError ValueError ZeroDivisionError
"""
_HARMLESS = {id(getattr(builtins, name)) for name in _HARMLESS_NAMES.split()}
_Function, _Code = type(lambda: None), type((lambda: None).__code__)


class StatelessCheck:
    def __init__(self, opcodes: dict[str, int]) -> None:
        self.changing = {number for name, number in opcodes.items() if name.startswith(_CHANGING)}
        self.math = sys.modules.get("math")

    def holds_for(self, function: Any) -> bool:
        """Whether this function, and all that it can reach by name, is free of state."""
        if sys.stdout is not sys.__stdout__:  # `print` would write to the code's own object
            return False
        reached, seen = [function], {id(function)}
        for value in reached:
            parts = self._parts(value)
            if parts is None or len(reached) > 200:
                return False
            reached += [part for part in parts if id(part) not in seen]
            seen.update(map(id, parts))
        return True

    def _parts(self, value: Any) -> list[Any] | None:
        """What can be reached through this value, or None if it could hold state itself."""
        kind = type(value)
        if kind in _CONSTANTS or id(value) in _HARMLESS:
            return []
        if kind is tuple or kind is frozenset:
            return list(value)
        if kind is type(sys) and value is self.math and "__fairmark__" not in vars(value):
            return []
        if kind is type(len) and value.__module__ == "math":
            return []
        if kind is not _Function or value.__closure__ or vars(value):
            return None
        if (names := self._names_in(value.__code__)) is None:
            return None
        parts = [value.__defaults__, *(value.__kwdefaults__ or {}).values()]
        for name in names:  # attributes' names are among these, which can only make the answer no
            parts.append(value.__globals__.get(name, value.__builtins__.get(name)))
        return parts

    def _names_in(self, code: Any) -> list[str] | None:
        """The globals and attributes that the code names, or None if it could change one."""
        names: list[str] = []
        codes = [code]
        for each in codes:
            if self.changing.intersection(each.co_code[::2]):
                return None
            names += each.co_names
            codes += [constant for constant in each.co_consts if type(constant) is _Code]
        return None if any(name.startswith(_LEAD_INSIDE) for name in names) else names
