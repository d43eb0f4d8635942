"""What one end can be asked to do with an object of its own. The worker checks each request first."""

from __future__ import annotations

import sys

from . import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_dict, _type, _vars = dict, type, vars  # a test may have patched any of them
_own, _order = type.__dict__["__dict__"].__get__, type.__dict__["__mro__"].__get__  # even of a mirror


def special(item: Any, name: str, args: tuple[Any, ...]) -> Any:
    """Call a special method as Python does: from the class, and never from the instance."""
    kind = _type(item)
    if name == "__getitem__":
        return item[args[0]]  # for a class, that may be `__class_getitem__`
    if name in ("__exit__", "__aexit__") and args[1] is not None:  # its real traceback cannot cross
        args = (*args[:2], values.find("types.TracebackType")(None, sys._getframe(), 0, 0))
    for ancestor in kind.__mro__:
        if name in _vars(ancestor):
            method = _vars(ancestor)[name]
            if any("__get__" in _own(each) for each in _order(_type(method))):
                method = _type.__getattribute__(_type(method), "__get__")(method, item, kind)
            return method(*args)
    raise TypeError(f"{kind.__name__!r} object has no method {name}")


def plain_form(item: Any) -> tuple[Any, ...]:
    """The plain values that this object says it equals, unless it equals all. It is told no answer."""
    if "numpy" in sys.modules and hasattr(item, "__array__"):
        return (sys.modules["numpy"].asarray(item),)
    if _equals(item, object()) is True:
        return ()
    makers: list[Callable[[Any], Any]] = [int, float, str]
    is_collection = hasattr(item, "__iter__") or (hasattr(item, "__len__") and hasattr(item, "__getitem__"))
    if is_collection and not hasattr(item, "__next__"):
        makers = [dict] if hasattr(item, "keys") else [list, tuple, set, str]
    forms = []
    for make in makers:
        try:
            if _equals(item, plain := make(item)) is True:
                forms.append(plain)
        except Exception:
            pass
    return tuple(forms)


def _equals(item: Any, other: object) -> object:
    try:
        return item.__eq__(other)
    except Exception:
        return NotImplemented


def signature(function: Any) -> tuple[Any, ...]:
    """Its parameters and its return annotation. Each value is in a tuple, which is empty if there is none."""
    inspect = values.import_library("inspect")
    try:
        found = inspect.signature(function)
    except (TypeError, ValueError):
        raise AttributeError("__signature__") from None

    def held(value: Any) -> tuple[Any, ...]:
        return () if value is found.empty else (value,)

    parameters = found.parameters.values()
    described = tuple((p.name, int(p.kind), held(p.default), held(p.annotation)) for p in parameters)
    return described, held(found.return_annotation)


def build_signature(parts: tuple[Any, ...]) -> Any:
    inspect = values.import_library("inspect")

    def value_in(held: tuple[Any, ...]) -> Any:
        return held[0] if held else inspect.Parameter.empty

    parameters = [
        inspect.Parameter(name, kind, default=value_in(default), annotation=value_in(annotation))
        for name, kind, default, annotation in parts[0]
    ]
    return inspect.Signature(parameters, return_annotation=value_in(parts[1]))


def _fields(item: Any) -> Any:
    item.__dataclass_fields__  # noqa: B018  # an AttributeError says that it is no dataclass
    return values.import_library("dataclasses").fields(item)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": lambda function, args, kwargs: function(*args, **_dict(kwargs)),
    "special": special,
    "getattr": getattr,
    "setattr": setattr,
    "delattr": delattr,
    "dir": dir,
    "issubclass": issubclass,
    "copy": lambda item: values.import_library("copy").copy(item),
    "deepcopy": lambda item: values.import_library("copy").deepcopy(item),
    "signature": signature,
    "field_names": lambda item: [field.name for field in _fields(item)],
}
