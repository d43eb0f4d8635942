"""`class Square(shapes.Shape): ...` in a test, where Shape is the student's.

The class is made in the sandbox, and its methods are the test's own functions, handed over like any others.
"""

import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

from grader.python.guest.mirrors import Mirror, facts_of

_NOT_MEMBERS = ("__classcell__", "__classdictcell__", "__orig_bases__", "__annotate_func__")

_IMPLIED = {"__new__": "staticmethod", "__init_subclass__": "classmethod", "__class_getitem__": "classmethod"}


def make_subclass(
    ask: Callable[..., Any], name: str, bases: tuple[type, ...], namespace: dict[str, Any], options: Any
) -> Any:
    members = [(key, *_unwrapped(value)) for key, value in namespace.items() if key not in _NOT_MEMBERS]
    members = [(key, wrapper or _IMPLIED.get(key, ""), parts) for key, wrapper, parts in members]
    made = ask("subclass", name, bases, tuple(members), tuple(options.items()))
    if cell := namespace.get("__classcell__"):  # some method uses `super`
        cell.cell_contents = made
        for function in (part for _, _, parts in members for part in parts):
            if type(function) is FunctionType:
                function.__globals__["super"] = _super
    return made


def _unwrapped(value: Any) -> tuple[str, tuple[Any, ...]]:
    """The name of a method's decorator, if it is a built-in one, and what that wraps."""
    if type(value) in (staticmethod, classmethod):
        return type(value).__name__, (value.__func__,)
    if type(value) is property:
        return "property", (value.fget, value.fset, value.fdel)
    return "", (value,)


def _super(*arguments: Any) -> Any:
    """The built-in one would look among the mirrors, which have no methods."""
    if not arguments:
        frame = sys._getframe(1)
        arguments = frame.f_locals["__class__"], frame.f_locals[frame.f_code.co_varnames[0]]
    if type(arguments[0]) is Mirror:
        return facts_of(arguments[0]).endpoint.ask("super", *arguments)
    return super(*arguments)
