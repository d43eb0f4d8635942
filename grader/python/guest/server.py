"""The student's process: it loads their code, then does what the test asks. Nothing here is trusted."""

from __future__ import annotations

import _operator as operator
import os
import sys

from . import streams, wire
from .imports import seed_random
from .linked_copies import Boxes, members
from .loader import MEMORY_EXIT, Loader, describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_OUTPUT = streams.MAX_OUTPUT


def _names(kind: type) -> list[str]:
    return [base.__name__ for base in kind.__mro__ if issubclass(base, BaseException)]


def _next(iterator: Any) -> list[Any]:
    try:
        return [next(iterator)]
    except StopIteration:
        return []


class Server:
    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self.objects: dict[int | str, Any] = {}
        self.refs: dict[int, int | str] = {}
        self.operations: dict[str, Callable[..., Any]] = {
            "call": lambda function, args, kwargs: function(*args, **kwargs),
            "import": loader.module,
            "getattr": getattr,
            "setattr": setattr,
            "getitem": operator.getitem,
            "setitem": operator.setitem,
            "delitem": operator.delitem,
            "contains": operator.contains,
            "reversed": reversed,
            "len": len,
            "str": str,
            "isinstance": isinstance,
            "iter": iter,
            "next": _next,
        }

    def load(self) -> bytes:
        """Run the top level. Returns the notes, and handles that save each test two round trips."""
        self.loader.load()
        modules = {}
        for name in self.loader.setup["entries"] + self.loader.setup["shortcuts"]:
            module = self.loader.module(name)
            functions = {
                key: self._refer(value, f"{name}.{key}")
                for key, value in vars(module).items()
                if type(value) in (type, type(_names)) and value.__module__ == module.__name__
            }
            modules[name] = (self._refer(module, name), functions)
        return wire.encode((modules, self.loader.report()))

    def _refer(self, value: Any, name: str | None = None) -> tuple[int | str, str, list[str]]:
        ref = self.refs.setdefault(id(value), name or len(self.refs))
        self.objects[ref] = value
        is_class = issubclass(type(value), type)
        named = is_class or type(value) in (type(_names), type(self.load), type(sys))
        label = value.__name__ if named else f"<{type(value).__name__}>"
        return ref, label, _names(value) if is_class else []

    def _object(self, ref: int | str) -> Any:
        if ref not in self.objects and isinstance(ref, str):
            raise NameError(f"{ref} was defined when the file first loaded, but not this time")
        return self.objects[ref]

    def _origin(self, item: Any, plain: Any) -> int | str | None:
        return None if item is plain else self._refer(item)[0]

    def _restore(self, ref: int | str | tuple[Any, ...], plain: Any) -> Any:
        if isinstance(ref, tuple):
            return self.boxes.rebuild(ref, plain)
        original = self.objects[ref]
        try:
            if wire.plain_value(original) == plain:
                self.boxes.exchange(plain, original)
                return original
        except Exception:
            pass  # it cannot be compared, as a list of arrays cannot
        return plain

    def answer(self, request: bytes) -> bytes:
        """The reply is (value, exception, changes to the arguments), or why that cannot be sent."""
        value = raised = None
        self.boxes = boxes = Boxes(self._origin, self._restore)
        before: list[list[Any]] = []
        try:
            operation, arguments = wire.decode(request, self._object, boxes)
            before = [members(box) for box in boxes.all]
            value = self.operations[operation](*arguments)
        except MemoryError:
            os._exit(MEMORY_EXIT)
        except BaseException as error:
            wanted = error.name if isinstance(error, (NameError, AttributeError)) else None
            raised = (_names(type(error)), describe(error), self.loader.traceback(error), str(wanted or ""))
        try:
            return wire.encode((value, raised, boxes.changes(before)), self._refer, boxes=boxes)
        except Exception as error:
            return wire.encode(str(error)[:200])

    def serve(self, source: int, sink: int) -> None:
        """Answer one test's requests, until the process is killed."""
        self.loader.pid = pid = os.getpid()
        seed_random()
        streams.reset_output()
        while True:
            reply = self.answer(wire.read_frame(lambda size: os.read(source, size)))
            if os.getpid() != pid:
                os._exit(0)  # the call forked, and this is the copy
            streams.flush()
            streams.send(sink, reply)
