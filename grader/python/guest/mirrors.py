"""Handles: what one side holds in place of an object that stays on the other.

Each class of the other side gets a mirror here, with the same name, ancestors and special methods. So `type`,
`callable`, `isinstance` and the operators need no case of their own. A subclass of `list` or `str` is
mirrored by a real subclass that holds a copy of the data, and an exception by a real exception.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or"
_OTHERS = """
    repr str bytes format hash bool len length_hint getitem setitem delitem missing iter next reversed
    contains call neg pos abs invert complex int float index round trunc floor ceil enter exit await aiter
    anext aenter aexit fspath array get set delete set_name
"""
# With these, an object meets a value of the test's, which may be the expected answer. Every mirror has them.
OPERATORS = {f"__{name}__": name for name in ("lt", "le", "gt", "ge")} | {"__eq__": "eq", "__ne__": "eq"}
OPERATORS |= {f"__{side}{name}__": name for name in _ARITHMETIC.split() for side in ("", "r", "i")}
del OPERATORS["__idivmod__"]
SPECIAL = (*OPERATORS, *(f"__{name}__" for name in _OTHERS.split()))

# Libraries read raw addresses from the first of these. The last two would let an object steer pytest.
_NEVER_ASKED = (
    "__array_",
    "__cuda_",
    "__dlpack",
    "__arrow_",
    "__buffer",
    "_as_parameter_",
    "__dataframe",
    "__test__",
    "pytestmark",
)
# `copy` finds `__copy__` on the class. `itertools.tee` asks the object, and must hear if it has none.
_OURS = {"__class__", "__deepcopy__", "__reduce__", "__reduce_ex__"}
_OF_THE_MIRROR = {"__name__", "__qualname__", "__module__", "__class__"}
# These look inside a class to see what it can do, which the mirror answers rightly.
_INTROSPECTORS = (
    "copy",
    "abc",
    "collections.abc",
    "_collections_abc",
    "typing",
    "functools",
    "traceback",
    "reprlib",
)


class Facts:
    """What is known here of a class of the other side."""

    def __init__(self, endpoint: Any, ref: int | str, module: str, name: str) -> None:
        """`endpoint` is the `Endpoint` that its handles ask."""
        self.endpoint, self.ref, self.module, self.name = endpoint, ref, module, name
        self.parents: tuple[Facts, ...] = ()
        self.special: dict[str, bool] = {}  # its own special methods; False for one that is set to None
        self.fields: tuple[str, ...] = ()  # a namedtuple's
        self.base: Any = object  # the real class that holds its data
        self.real: Any = None  # the same class on this side, if there is one
        self.mirror: Any = None


class _FirstAncestor:
    """It comes before any real ancestor, none of whose code may run as a mirror is made."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        pass


def facts_of(kind: Any) -> Facts:
    return type.__getattribute__(kind, "__fairmark__")  # type: ignore[no-any-return]


def is_handle(value: object) -> bool:
    return type(value) is Mirror or type(type(value)) is Mirror


def _is_introspecting() -> bool:
    frame = sys._getframe(2)
    if frame.f_code.co_name == "get_type_hints":
        return False
    caller = str(frame.f_globals.get("__name__"))
    return caller in _INTROSPECTORS or (caller.startswith("_pytest.") and caller != "_pytest.monkeypatch")


class Mirror(type):
    """The class of every mirror. Using a mirror as an object, as in `Point(1, 2)`, asks the other side."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> Any:
        if "__fairmark__" not in namespace:
            parent = next(base for base in bases if type(base) is Mirror)
            return facts_of(parent).endpoint.subclass(name, bases, namespace, options)
        return super().__new__(cls, name, bases, namespace)

    def mro(cls) -> list[type]:
        """With the real classes that it stands for, so that `issubclass(Dog, Animal)` holds."""
        order = type.mro(cls)
        real = _facts_of_new(cls).real
        if real and not real.__flags__ & _IS_BUILT_IN and real.__basicsize__ <= _PLAIN_SIZE:
            there = set(map(id, order))
            extra = [
                each for each in real.__mro__ if id(each) not in there and not each.__flags__ & _IS_BUILT_IN
            ]
            order[-1:-1] = extra
        return order

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        return facts_of(cls).endpoint.call(cls, args, kwargs)

    def __getattribute__(cls, name: str) -> Any:
        if name in _OF_THE_MIRROR or _is_introspecting() or facts_of(cls).endpoint.is_busy:
            return type.__getattribute__(cls, name)
        if name.startswith(_NEVER_ASKED) and name != "__array__":
            raise AttributeError(name)
        return facts_of(cls).endpoint.attribute(cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        facts_of(cls).endpoint.ask("setattr", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        facts_of(cls).endpoint.ask("delattr", cls, name)

    def __instancecheck__(cls, value: Any) -> bool:
        return type.__instancecheck__(cls, value) or Mirror.__subclasscheck__(cls, type(value))

    def __subclasscheck__(cls, other: type) -> bool:
        if type.__subclasscheck__(cls, other):
            return True
        facts = facts_of(cls)
        if facts.endpoint.is_busy or _is_introspecting() or "__subclasscheck__" not in facts.special:
            return False
        return facts.endpoint.ask("issubclass", other, cls) is True

    def __eq__(cls, other: object) -> bool:
        return cls is other or (other is not None and facts_of(cls).real is other)

    __hash__ = type.__hash__

    def __repr__(cls) -> str:
        endpoint = facts_of(cls).endpoint
        return type.__repr__(cls) if endpoint.is_busy else endpoint.ask("special", cls, "__repr__", ())

    def __bool__(cls) -> bool:
        return True

    def __dir__(cls) -> Any:
        return facts_of(cls).endpoint.ask("dir", cls)


class _LooksThrough(type):
    def __call__(cls, *arguments: Any) -> Any:
        if len(arguments) != 1:
            return type(*arguments)
        kind = type(arguments[0])
        if type(kind) is Mirror:
            kind = facts_of(kind).real or kind
        return cls if kind is type or kind is Mirror else kind

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, type)


class RealType(type, metaclass=_LooksThrough):
    """Stands for `type` in a file that says `type(x) is Node`, where both sides have the class Node."""


def compares_types(text: str) -> bool:
    signs = (") is ", "assertIs(", "assertIsNot(")
    return any("type(" in line and any(sign in line for sign in signs) for line in text.split("\n"))


def _for_the_class(name: str) -> Callable[..., Any]:
    return lambda cls, *args: facts_of(cls).endpoint.ask("special", cls, name, args)


for _name in ("__iter__", "__reversed__", "__len__", "__getitem__", "__contains__"):  # an enum's
    type.__setattr__(Mirror, _name, _for_the_class(_name))


def _facts_of_new(cls: Any) -> Facts:
    """While a class is being made, it has no order in which to look names up."""
    return type.__dict__["__dict__"].__get__(cls)["__fairmark__"]  # type: ignore[no-any-return]


def _forwarder(name: str) -> Callable[..., Any]:
    def forward(self: Any, /, *args: Any) -> Any:
        return facts_of(type(self)).endpoint.special(self, name, args)

    return forward


def _call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
    return facts_of(type(self)).endpoint.call(self, args, kwargs)


def _get_attribute(self: Any, name: str) -> Any:
    facts = facts_of(type(self))
    if name == "__class__":
        if facts.module == "tests" and "__class__" in facts.special and not facts.endpoint.is_busy:
            return facts.endpoint.claimed_class(self)
        return facts.real or type(self)
    if name in _OURS:
        return object.__getattribute__(self, name)
    if name in facts.fields:
        return tuple.__getitem__(self, facts.fields.index(name))
    if (name.startswith(_NEVER_ASKED) and name != "__array__") or facts.endpoint.is_busy:
        raise AttributeError(name)
    return facts.endpoint.attribute(self, name)


def _asker(operation: str) -> Callable[..., Any]:
    return lambda self, *args: facts_of(type(self)).endpoint.ask(operation, self, *args)


def _bind(self: Any, instance: Any, owner: Any = None) -> Any:
    """A function that is put in a class becomes a method."""
    return self if instance is None else _MethodType(self, instance)


def _pickle(self: Any, *_: Any) -> Any:
    facts_of(type(self)).endpoint.refuse("pickles an object")


_MethodType: Any = type(_FirstAncestor.__init_subclass__)
_IS_BUILT_IN = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE
_PLAIN_SIZE = Facts.__basicsize__
_FORWARDERS = {name: _forwarder(name) for name in SPECIAL} | {"__call__": _call}
_EVERY_HANDLE: dict[str, Any] = {
    **{name: _FORWARDERS[name] for name in (*OPERATORS, "__repr__")},
    "__getattribute__": _get_attribute,
    "__setattr__": _asker("setattr"),
    "__delattr__": _asker("delattr"),
    "__dir__": _asker("dir"),
    "__copy__": _asker("copy"),
    "__deepcopy__": lambda self, memo: facts_of(type(self)).endpoint.ask("deepcopy", self),
    "__reduce_ex__": _pickle,
}


def _exception_attribute(self: Any, name: str) -> Any:
    """An exception is a copy, so that pytest can report it. Only what the copy lacks is asked for."""
    if name.startswith("__") or facts_of(type(self)).endpoint.is_busy or _is_introspecting():
        raise AttributeError(name)
    return facts_of(type(self)).endpoint.attribute(self, name)


_EVERY_EXCEPTION: dict[str, Any] = {
    "__getattr__": _exception_attribute,
    "__str__": lambda self: vars(self).get("__text__", ""),
    "__hash__": object.__hash__,
}
_ASKED_OF_EXCEPTIONS = {*OPERATORS, "__repr__", "__iter__", "__getitem__", "__contains__"}


def special_methods(kind: type, base: type) -> dict[str, bool]:
    """Those that this class has from anywhere but `base`, whose own a mirror inherits."""
    found: dict[str, bool] = {}
    for ancestor in reversed(kind.__mro__):
        for name in vars(ancestor).keys() & SPECIAL:
            if ancestor in base.__mro__:
                found.pop(name, None)
            else:
                found[name] = vars(ancestor)[name] is not None
    if any("__class__" in vars(ancestor) for ancestor in kind.__mro__[:-1]):  # as a mock with a `spec` has
        found["__class__"] = True
    if "__eq__" in found:
        found.setdefault("__ne__", True)
    if type(kind).__subclasscheck__ is not type.__subclasscheck__:
        found["__subclasscheck__"] = True
    return found


def make_mirror(facts: Facts, parents: tuple[type, ...]) -> Any:
    """`parents` are mirrors, or real classes from the closed list."""
    module, name = facts.module, facts.name
    namespace: dict[str, Any] = {"__fairmark__": facts, "__module__": module, "__qualname__": name}
    if any(type.__subclasscheck__(BaseException, parent) for parent in parents):
        namespace |= _EVERY_EXCEPTION
        for method in _ASKED_OF_EXCEPTIONS.intersection(facts.special):
            namespace[method] = _FORWARDERS[method]
    else:
        namespace |= _EVERY_HANDLE
        namespace["__hash__"] = facts.base.__hash__
        for method, is_defined in facts.special.items():
            if method in _FORWARDERS and (is_defined or method not in OPERATORS):
                namespace[method] = _FORWARDERS[method] if is_defined else None
        if (module, name) == ("builtins", "function"):
            namespace["__get__"] = _bind
    if hasattr(facts.real, "__del__"):
        namespace["__del__"] = lambda self: None
    return Mirror(name.rpartition(".")[2], (*parents, _FirstAncestor), namespace)
