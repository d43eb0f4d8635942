"""The closed list of types that cross the wire as themselves. Everything else crosses as a handle.

To add a type, give it a line in `RECIPES`: how to take it apart, and how to build it from those parts.
The parts come from the sandbox, so `build` must be safe, and quick, whatever they are.
A container that can change goes in linked_copies.py instead.
"""

from __future__ import annotations

import gc
import sys

from .linked_copies import CONTAINERS, ContainerKind
from .wire import MAX_INT_BYTES, WireError, spread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Recipe = tuple[Callable[[Any], tuple[Any, ...]], Callable[..., Any]]

SIMPLE = (int, float, complex, str, bytes, tuple, frozenset)  # a subclass of these keeps its plain value


_modules: dict[str, Any] = {}


def _import(name: str) -> Any:
    return __import__(name, fromlist=["__name__"])


# The guest replaces this with one that finds the library even if a student's module has the same name.
import_library: Callable[[str], Any] = _import


def find(name: str) -> Any:
    """The class of this dotted name. Call it with our own names only: it imports."""
    module, _, attribute = name.rpartition(".")
    if module not in _modules:
        _modules[module] = import_library(module)
    return getattr(_modules[module], attribute)


def _exact_text(part: Any) -> str:
    """Raises TypeError if the other side sent anything but text."""
    return str.__str__(part)


def _fields(name: str, fields: str) -> Recipe:
    """For a class whose arguments are also its attributes."""
    return (lambda value: tuple(getattr(value, f) for f in fields.split()), lambda *parts: find(name)(*parts))


def _text(name: str) -> Recipe:
    """For a class that is made from its own `str`."""
    return (lambda value: (str(value),), lambda text: find(name)(_exact_text(text)))


def _time(name: str, fields: str) -> Recipe:
    """As `_fields`, but `fold` can be given only by keyword."""
    to_parts, from_parts = _fields(name, f"fold {fields}")
    return to_parts, lambda fold, *parts: from_parts(*parts).replace(fold=fold)


def _decimal(text: str) -> Any:
    number = find("decimal.Decimal")(_exact_text(text))
    if abs(number.adjusted()) > MAX_INT_BYTES // 8:  # comparing it with an integer would write it out
        raise WireError("a decimal that is too large")
    return number


def _view(base: str, method: str) -> Recipe:
    """A view of a dict, which stays live since the dict is linked."""
    return (lambda view: (gc.get_referents(view)[0],), lambda table: getattr(find(base), method)(table))


def _fraction(numerator: int, denominator: int) -> Any:
    if min(numerator.bit_length(), denominator.bit_length()) > 1 << 18:  # reducing it takes quadratic time
        raise WireError("a fraction that is too large")
    return find("fractions.Fraction")(numerator, denominator)


_CLOCK = "hour minute second microsecond tzinfo"
RECIPES: dict[str, Any] = {
    "builtins.complex": _fields("builtins.complex", "real imag"),
    "builtins.range": _fields("builtins.range", "start stop step"),
    "builtins.slice": _fields("builtins.slice", "start stop step"),
    "builtins.frozenset": (tuple, lambda *members: frozenset(spread(list(members)))),
    "fractions.Fraction": (lambda number: (number.numerator, number.denominator), _fraction),
    "decimal.Decimal": (lambda number: (str(number),), _decimal),
    "datetime.date": _fields("datetime.date", "year month day"),
    "datetime.time": _time("datetime.time", _CLOCK),
    "datetime.datetime": _time("datetime.datetime", f"year month day {_CLOCK}"),
    "datetime.timedelta": _fields("datetime.timedelta", "days seconds microseconds"),
    "datetime.timezone": (
        lambda zone: zone.__getinitargs__(),
        lambda *parts: find("datetime.timezone")(*parts),
    ),
    "zoneinfo.ZoneInfo": _text("zoneinfo.ZoneInfo"),
    "logging.Logger": (lambda logger: (logger.name,), lambda name: find("logging.getLogger")(name[:200])),
    "types.GenericAlias": _fields("types.GenericAlias", "__origin__ __args__"),
    "_pytest.LocalPath": _text("pathlib.Path"),
    "uuid.UUID": _text("uuid.UUID"),
    "pathlib.PosixPath": _text("pathlib.Path"),
    "pathlib.WindowsPath": _text("pathlib.Path"),
    "pathlib.PurePosixPath": _text("pathlib.PurePosixPath"),
    "pathlib.PureWindowsPath": _text("pathlib.PureWindowsPath"),
    **{f"builtins.dict_{m}": _view("builtins.dict", m) for m in ("keys", "values", "items")},
    **{f"builtins.odict_{m}": _view("collections.OrderedDict", m) for m in ("keys", "values", "items")},
}
# Classes that stand for themselves, as in `defaultdict(list)` or `isinstance(x, int)`.
_BASES = {f"builtins.{kind.__name__}" for kind in (*SIMPLE, object)}
_PLAIN_CLASSES = {*_BASES, "builtins.bool", "builtins.NoneType"}
# For `Point.__str__ is not object.__str__`.
_INHERITED = [f"__{name}__" for name in ("init", "str", "repr", "hash", "eq", "ne", "lt", "le", "gt", "ge")]
_LIBRARIES = ("numpy", "pandas")
shadowed: set[str] = set()  # the student's own modules: their `fractions.Fraction` is not the library's
_containers: dict[str, ContainerKind] = {}


def name_of(kind: type) -> str:
    """As in our tables, or "" if it is a look-alike from the student's code."""
    module = str(kind.__module__).partition(".")[0]  # `pathlib._local` is `pathlib`
    return "" if module in shadowed else f"{module}.{kind.__name__}"


def is_listed(name: str) -> bool:
    return name in RECIPES or name in CONTAINERS or name in _PLAIN_CLASSES


def find_base(name: str) -> Any:
    """The class that `plain_base` gave on the other side."""
    if name not in CONTAINERS and name not in _BASES:
        raise WireError("a base that is not on the list")
    return find(name)


def container(name: str) -> ContainerKind | None:
    """How to link the container of this name, if it is one."""
    if name not in _containers:
        if name in CONTAINERS:
            _containers[name] = CONTAINERS[name](find(name))
        elif name.startswith(_LIBRARIES):
            from . import arrays

            if name in arrays.CONTAINERS:
                kind, place = arrays.CONTAINERS[name]
                _containers[name] = kind(find(place))
    return _containers.get(name)


def plain_base(kind: type) -> Any:
    """The nearest ancestor that holds data which we can copy: `list` for `class Stack(list)`."""
    for base in kind.__mro__:
        if base in SIMPLE or name_of(base) in CONTAINERS:
            return base
    return object


def take_apart(name: str, value: Any) -> tuple[Any, ...] | None:
    """The name of a recipe and then its parts, if this is a value."""
    if recipe := RECIPES.get(name):
        return (name, *recipe[0](value))
    if name == "builtins.wrapper_descriptor" and value.__objclass__ is object:
        return ("inherited", value.__name__) if value.__name__ in _INHERITED else None
    if name == "_io.TextIOWrapper" and (value is sys.stdout or value is sys.stderr):
        return "standard stream", value is sys.stdout  # each side has its own
    if name.startswith(_LIBRARIES):
        from . import arrays

        return arrays.take_apart(value)
    if name.startswith("sympy.") and (plain := _from_sympy(value)) is not None:
        return ("same", plain)
    return None


def build(name: str, parts: list[Any]) -> Any:
    if name == "same":
        return parts[0]
    if name == "standard stream":
        return sys.stdout if parts[0] is True else sys.stderr
    if name == "inherited" and parts[0] in _INHERITED:
        return getattr(object, parts[0])
    if recipe := RECIPES.get(name):
        return recipe[1](*parts)
    from . import arrays

    return arrays.RECIPES[name](*parts)


def _from_sympy(value: Any) -> Any:
    sympy = sys.modules["sympy"]
    if value is sympy.true or value is sympy.false:
        return bool(value)
    if isinstance(value, sympy.Integer):
        return int(value)
    if isinstance(value, sympy.Float):
        return float(value)
    if isinstance(value, sympy.Rational):
        return _fraction(value.p, value.q)
    return None


def built_in_class(name: str) -> Any:
    """A class such as `generator`, which is in no module under its own name; or None."""
    kinds = (*vars(import_library("types")).values(), *vars(import_library("_collections_abc")).values())
    return next((kind for kind in kinds if isinstance(kind, type) and kind.__qualname__ == name), None)
