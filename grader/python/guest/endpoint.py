"""One end of the wire. The worker and the student's process each have one, and they take turns.

A request may be answered by a request, as when the code calls a function that the test gave it. So either
end can ask and answer. What differs is what each will hand out and do: see `server` and `judge.connection`.
"""

from __future__ import annotations

import sys

from . import values
from .messages import MAX_DEPTH, MessageReader, MessageWriter
from .mirrors import OPERATORS, facts_of
from .patches import Patches
from .references import References
from .wire import WireError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ASK, RETURN, RAISE, RETURN_ARGUMENT = range(4)
_FRAMES = 6 * MAX_DEPTH  # that reading or writing the deepest value takes
_FRAMES_PER_CALL, _MAX_NESTING = 14, 1000


class Endpoint(References):
    def __init__(self) -> None:
        super().__init__()
        self.patches = Patches()
        self.depth = 0  # of requests within requests
        self.is_busy = False  # with a message, so a handle can ask nothing just now

    # What each end does in its own way.

    def exchange(self, message: bytes) -> bytes:
        """Send a message, and wait for the next."""
        raise NotImplementedError

    def perform(self, operation: str, arguments: tuple[Any, ...]) -> Any:
        raise NotImplementedError

    def failure(self, error: BaseException) -> Any:
        """What to send for an exception of `perform`'s. It may raise instead, to end the conversation."""
        raise NotImplementedError

    def raised(self, failure: Any) -> BaseException:
        raise NotImplementedError

    def effects(self) -> tuple[Any, ...]:
        """What else has happened since the last message, such as printing."""
        raise NotImplementedError

    def take_effects(self, effects: tuple[Any, ...]) -> None:
        raise NotImplementedError

    # The conversation.

    def write(self, kind: int, body: list[Any]) -> bytes:
        """`body` holds one value, and is emptied, so that a list that is only being sent needs no link."""
        effects = self.effects()
        limit, self.is_busy = sys.getrecursionlimit(), True
        sys.setrecursionlimit(limit + _FRAMES)
        try:
            changed = self.links.changed() if self.links.by_number else ()
            writer = MessageWriter(self)
            writer.put(kind)
            writer.put(body.pop())
            if effects or self.links.by_number or self.numbered:  # most messages need none of this
                writer.put(effects)
                writer.head(b"t", len(changed), 0)
                for number in changed:
                    writer.change(number)
                del effects
                writer.copied_arrays.clear()
                writer.put(tuple(self.links.drop_unused()))
                writer.put(tuple(self.unused_handles()))
            return writer.finish()
        finally:
            self.is_busy = False
            sys.setrecursionlimit(limit)

    def read(self, message: bytes) -> tuple[int, Any]:
        limit, self.is_busy = sys.getrecursionlimit(), True
        sys.setrecursionlimit(limit + _FRAMES)
        try:
            kind, body, *rest = MessageReader(message, self).whole(6)
            effects, _, dropped, unused = rest or ((), (), (), ())
            for number in tuple.__iter__(dropped):
                self.links.drop(number)
            for ref in tuple.__iter__(unused):
                self.release(ref)
        except (TypeError, KeyError, ValueError):
            raise WireError("a message of the wrong shape") from None
        finally:
            self.is_busy = False
            self.hashes.clear()
            sys.setrecursionlimit(limit)
        self.take_effects(effects)
        return kind, body

    def ask(self, operation: str, *arguments: Any) -> Any:
        """Have the other end do something, and return its result or raise its exception."""
        if self.is_busy:
            raise WireError("an object that was asked something in the middle of a message")
        self.patches.lift()
        limit = sys.getrecursionlimit()
        self.depth += 1
        if self.depth < _MAX_NESTING:  # our own frames must not count against recursion across the wire
            sys.setrecursionlimit(limit + _FRAMES_PER_CALL)
        try:
            kind, body = self.read(self.exchange(self.write(ASK, [(operation, arguments)])))
            while kind == ASK:
                request, body = [body], None
                kind, body = self.read(self.exchange(self.answer(request)))
            if kind == RETURN:
                return body
            if kind == RETURN_ARGUMENT and operation == "call" and body in range(len(arguments[1])):
                return arguments[1][body]
            raise self.raised(body)
        finally:
            self.depth -= 1
            sys.setrecursionlimit(limit)
            self.patches.apply()

    def answer(self, request: list[Any]) -> bytes:
        """`request` holds the operation and its arguments, and is emptied."""
        kind, body = self._outcome(*request.pop())
        return self.write(kind, body)

    def _outcome(self, operation: str, arguments: tuple[Any, ...]) -> tuple[int, list[Any]]:
        try:
            value = self.perform(operation, arguments)
        except BaseException as error:
            return RAISE, [self.failure(error)]
        if operation == "call" and type(value) in values.SIMPLE:
            for place, argument in enumerate(arguments[1]):
                if argument is value:  # so that `f(x) is x` holds for a tuple or a string too
                    return RETURN_ARGUMENT, [place]
        return RETURN, [value]

    # What handles ask for.

    def call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.ask("call", function, args, tuple(kwargs.items()))

    def subclass(self, name: str, bases: tuple[type, ...], namespace: dict[str, Any], options: Any) -> Any:
        """A `class` statement that names a mirror as a parent."""
        self.refuse(f"makes {name}, a subclass of a class of the test's")

    def claimed_class(self, handle: Any) -> Any:
        """Only a test's mock is believed when it claims another class."""
        return type(handle)

    def attribute(self, handle: Any, name: str) -> Any:
        if name == "__signature__":
            from .operations import build_signature

            return build_signature(self.ask("signature", handle))
        if name == "__dataclass_fields__":  # `dataclasses` knows its own fields by identity
            names = [str.__str__(each) for each in self.ask("field_names", handle)]
            return values.find("dataclasses.make_dataclass")("Fields", names).__dataclass_fields__
        return self.ask("getattr", handle, name)

    def special(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
        facts = facts_of(type(handle))
        if self.is_busy:
            return self._special_without_asking(handle, name, args)
        if name in OPERATORS and name not in facts.special:
            method = getattr(facts.base, name, None)
            return method(handle, *args) if method else NotImplemented
        if name == "__await__":
            from .awaiting import wait_for

            return wait_for(self.ask, handle)
        if name in ("__exit__", "__aexit__"):
            args = (*args[:2], None)  # a traceback holds frames
        return self.ask("special", handle, name, args)

    def _special_without_asking(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
        if name == "__hash__":
            return self.hashes.get(id(handle), id(handle))
        if name in ("__eq__", "__ne__"):  # the keys of one dict all differ
            return (handle is args[0]) == (name == "__eq__")
        if name in ("__repr__", "__str__", "__format__"):
            return self.describe(handle)
        raise TypeError(f"{self.describe(handle)} cannot be used just now")
