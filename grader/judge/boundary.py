"""What a student's code may do with something that a test hands it. docs/security.md gives the rules.

Every request from the sandbox passes `check_request`, and everything that would leave as a handle passes
`check_export`. The second covers the results of the first, so nothing can be reached in several steps that
could not be handed over in one.
"""

import enum
import functools
import io
import random
import sys
import types
from collections.abc import Iterator
from typing import Any

from grader.judge.suite import Suite
from grader.python.guest.mirrors import SPECIAL, is_handle
from grader.python.guest.values import is_listed, name_of
from grader.python.guest.wire import Unsendable

_METHODS = (types.MethodType, types.BuiltinMethodType, types.MethodWrapperType)
_FUNCTIONS = (types.FunctionType, *_METHODS, types.MethodDescriptorType, types.WrapperDescriptorType)
_NUMPY_FUNCTIONS = ("ufunc", "_ArrayFunctionDispatcher")
# Library classes whose public attributes lead nowhere.
_HARMLESS = (
    *(types.FunctionType, types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType, property),
    *(types.SimpleNamespace, types.MappingProxyType, functools.partial, io.IOBase, random.Random, enum.Enum),
    *_METHODS,
)
_HARMLESS_MODULES = ("itertools", "operator", "collections", "_collections", "queue", "contextlib", "_random")
_HARMLESS_NAMES = (
    "_SentinelObject",
    "_lru_cache_wrapper",
    "KeyWrapper",
    "Pattern",
    "Match",
    "lock",
    "RLock",
    "Namespace",
    "CompletedProcess",
    "Generator",
    "RandomState",
    "_ANY",
)
_LEAD_TO_FRAMES = ("gi_", "cr_", "ag_", "format", "gen")  # `"{0.__globals__}".format` reads any attribute
_METADATA = (
    *("__name__", "__qualname__", "__doc__", "__module__", "__match_args__"),
    *("_fields", "_asdict", "_replace", "_make"),
)
_NEVER_FORWARDED = ("__get__", "__set__", "__delete__", "__set_name__", "__await__")
_ONLY_PROBED = ("__annotations__", "__annotate__", "__type_params__", "__wrapped__", "__isabstractmethod__")


class Denied(Exception):
    """The test's object can do this, but the student's code may not ask it to."""


def _is_mock(item: object) -> bool:
    mock = sys.modules.get("unittest.mock")
    return bool(mock and issubclass(type(item), mock.NonCallableMock))


class Boundary:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.set_by_student: set[tuple[int, str]] = set()

    def _is_harmless(self, kind: type) -> bool:
        module = str(kind.__module__)
        if self.suite.is_own_module(module) or issubclass(kind, _HARMLESS) or is_listed(name_of(kind)):
            return True
        if module == "builtins":
            return issubclass(kind, Iterator)
        return module.partition(".")[0] in _HARMLESS_MODULES or kind.__name__ in _HARMLESS_NAMES

    def can_export(self, item: Any) -> bool:
        if isinstance(item, _METHODS) and not _is_mock(item):  # a method can do what its object can
            owner = item.__self__
            if isinstance(owner, type):
                return self.suite.is_own_module(owner.__module__)
            if isinstance(owner, types.ModuleType):
                return False
            return is_handle(owner) or self.can_export(owner)
        return _is_mock(item) or self._is_harmless(type(item))

    def check_export(self, item: Any) -> None:
        if not self.can_export(item):
            raise Unsendable(f"a {type(item).__name__} of the test's")

    def library_function(self, item: Any) -> tuple[str, str] | None:
        """`sorted` or `math.sin`. The sandbox uses its own, so that ours is never called on its behalf."""
        if not isinstance(item, _FUNCTIONS) and type(item).__name__ not in _NUMPY_FUNCTIONS:
            return None
        owner = getattr(item, "__objclass__", None)  # `str`, for `str.upper`
        module = getattr(item, "__module__", None) or getattr(owner, "__module__", "")
        name = getattr(item, "__qualname__", None) or getattr(item, "__name__", "")
        if _is_mock(item) or not module or self.suite.is_secret_module(module):
            return None
        found: Any = sys.modules[module]
        for part in name.split("."):
            found = getattr(found, part, None)
        return (module, name) if found is item else None

    def check_request(self, operation: str, target: Any, name: Any = None) -> None:
        """`target` is something that the test has handed over. Raises Denied, or AttributeError."""
        if self.library_function(target):
            raise Denied(f"the test's own {target.__name__}")
        is_class = issubclass(type(target), type)
        if is_class and operation != "issubclass" and not self.suite.is_own_module(target.__module__):
            raise Denied(f"the class {target.__name__}")
        is_own = _is_mock(target) or self.suite.is_own_module(type(target).__module__)
        if operation == "special" and (name not in SPECIAL or (name in _NEVER_FORWARDED and not is_own)):
            raise Denied(str(name))
        if operation in ("getattr", "setattr", "delattr"):
            self._check_attribute(operation, target, str.__str__(name), is_class)

    def _check_attribute(self, operation: str, target: Any, name: str, is_class: bool) -> None:
        if (id(target), name) in self.set_by_student:
            return
        if operation == "getattr" and name == "__class__" and _is_mock(target):
            return  # the class that it stands for
        is_forwarded = name in SPECIAL and name not in _NEVER_FORWARDED
        if operation == "getattr" and (name in _METADATA or is_forwarded):
            if is_class and name in SPECIAL:
                raise Denied(name)
            return
        order = target.__mro__ if is_class else type(target).__mro__
        owner = next((kind for kind in order if name in vars(kind)), None)
        exists = owner is not None or name in getattr(target, "__dict__", ())
        if name in _ONLY_PROBED or (name.startswith("__") and not exists and not hasattr(type(target), name)):
            raise AttributeError(name)
        if name.startswith("__") or self._works_a_mock(target, name):
            raise Denied(name)
        if name.startswith("_") and (owner or order[0]).__module__ not in self.suite.provided:
            if exists:
                raise Denied(name)
            if operation != "setattr":
                raise AttributeError(name)
            self.set_by_student.add((id(target), name))
        if is_class and not exists and hasattr(type(target), name):
            raise Denied(name)  # such as `mro`
        if not owner or self.suite.is_own_module(owner.__module__) or _is_mock(target):
            return
        if name.startswith(_LEAD_TO_FRAMES) or not (self._is_harmless(owner) or owner.__module__ == "_io"):
            raise Denied(name)

    @staticmethod
    def _works_a_mock(target: Any, name: str) -> bool:
        """A mock's own controls would let the code rewrite the record, or have the mock call anything."""
        mock = sys.modules.get("unittest.mock")
        if not mock or not (_is_mock(target) or _is_mock(getattr(target, "mock", None))):
            return False
        return name in ("mock", "method_calls") or hasattr(mock.AsyncMock, name)

    def public_attributes(self, target: Any) -> dict[str, Any]:
        """What `vars` gives. It is the object's own dict if all of that is public."""
        table = vars(target)
        if _is_mock(target) or not self.suite.is_own_module(type(target).__module__):
            return table if type(target).__name__.endswith("Namespace") else {}
        if isinstance(table, dict) and not any(name.startswith("_") for name in table):
            return table
        return {name: value for name, value in table.items() if not name.startswith("_")}
