"""One test's conversation with the student's process. Every reply is checked, since the student wrote it."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NoReturn, Protocol

from _pytest.outcomes import OutcomeException

from grader.judge.handles import Handle, StudentError, mirror
from grader.judge.results import Outcome
from grader.judge.showing import brief
from grader.python.guest import wire
from grader.python.guest.linked_copies import Boxes, is_array, members, recipe, refill
from grader.python.guest.server import MAX_OUTPUT
from grader.python.session import Reply
from grader.sandbox.errors import SandboxError
from grader.text import clip

Ref = int | str
Description = tuple[Ref, str, list[str]]  # of an object: its number or name, label, and exception ancestors
_NOWHERE = "\0in no collection"


class Sandbox(Protocol):
    def load(self) -> Reply: ...
    def begin(self, cpu_seconds: float) -> None: ...
    def request(self, payload: bytes) -> Reply: ...
    def close(self) -> None: ...


class Stop(OutcomeException):
    """The test is over, whatever it catches. With this base, pytest still tears its fixtures down."""

    def __init__(self, outcome: Outcome, message: str, fault: SandboxError | None = None) -> None:
        super().__init__(message)
        self.outcome, self.message, self.fault = outcome, message, fault


def stop_for(reply: Reply) -> Stop:
    return Stop(Outcome(reply.status), f"The code {reply.payload.decode(errors='replace')}.")


class Link:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.stopped: Stop | None = None
        self.output = b""
        self.cpu_seconds, self.memory_mb = 0.0, 0
        self.wanted: set[str] = set()  # names that the student's code looked for in vain
        self._known: dict[int, dict[str, Description]] | None = {}  # attributes, until any code has run
        self._provided: dict[int, dict[str, Description]] = {}  # those that only the test may change
        self._objects: dict[Ref, Any] = {}
        self._refs: dict[int, Ref] = {}
        self._origins: dict[int, tuple[Ref, Any]] = {}  # of plain values that stand for look-alikes
        self._errors: dict[str, type[StudentError]] = {}
        self._calls: deque[tuple[bytes, bytes]] = deque(maxlen=4)
        self._called: set[str] = set()
        self._undo: dict[int, tuple[Any, list[Any]]] = {}

    def stop(self, stop: Stop) -> NoReturn:
        self.stopped = self.stopped or stop
        raise self.stopped

    def object_for(self, description: Description) -> Any:
        ref, label, ancestors = description
        if ref not in self._objects:
            found = mirror(ancestors[:20], self._errors) if ancestors else Handle(self, clip(label + "", 80))
            self._objects[ref], self._refs[id(found)] = found, ref
        return self._objects[ref]

    def _ref_for(self, value: object) -> Ref:
        if isinstance(value, PurePath):
            raise wire.WireError("a path outside the sandbox; name a file of the data folder as 'data/NAME'")
        if id(value) not in self._refs:
            raise wire.WireError(f"a {type(value).__name__} of the test's own; put it in probes.py")
        return self._refs[id(value)]

    def _origin(self, item: object, plain: object) -> object:
        if self.is_look_alike(item):
            return self._origins[id(item)][0]
        if item is plain or type(item).__module__ == "builtins":  # such as a dict's keys
            return None
        return recipe(item) or self._ref_for(item)  # which refuses it

    def _note_origin(self, ref: object, plain: Any) -> Any:
        if isinstance(ref, Ref) and isinstance(plain, list | dict | set | tuple | frozenset):
            self._origins[id(plain)] = ref, plain
        return plain

    def is_look_alike(self, value: object) -> bool:
        return id(value) in self._origins

    def module(self, description: Description, functions: dict[str, Description], is_provided: bool) -> Any:
        handle = self.object_for(description)
        if is_provided:
            self._provided.setdefault(id(handle), functions)
        elif self._known is not None:
            self._known[id(handle)] = functions
        return handle

    def attribute(self, handle: Handle, name: str) -> Any:
        functions = self._provided.get(id(handle)) or (self._known or {}).get(id(handle), {})
        if description := functions.get(name):
            return self.object_for(description)
        return self.ask("getattr", handle, name)

    def items(self, iterator: Handle) -> Iterator[Any]:
        while item := self.ask("next", iterator):  # empty at the end, and otherwise a list of one
            yield item[0]

    def contains(self, handle: Handle, value: object) -> bool:
        """An object that came in place of a list may claim to hold everything."""
        found = self.ask("contains", handle, value) is True
        if found and repr(handle)[1:-1] not in self._called:  # the test did not construct it
            with suppress(StudentError):
                if self.ask("contains", handle, _NOWHERE) is True:
                    raise AssertionError(f"Expected a collection, but {handle!r} claims to hold everything.")
        return found

    def ask(self, operation: str, *arguments: object) -> Any:
        if self.stopped:
            raise self.stopped
        self._known = None
        if operation == "setattr":
            self._provided[id(arguments[0])] = {}
        boxes = Boxes(self._origin, self._note_origin)
        try:
            request = wire.encode((operation, arguments), self._ref_for, boxes=boxes)
        except wire.WireError as error:
            raise TypeError(f"A test cannot send {error}.") from None
        if operation == "call":
            self._calls.append((request, b""))
            self._called.add(repr(arguments[0]))
        payload = self._exchange(request)
        if operation == "call":
            self._calls[-1] = (request, payload)
        try:
            value, error_raised = self._read(payload, boxes)
        except Exception:
            self.stop(Stop(Outcome.CRASHED, "The code wrote to the grader's channel."))
        if error_raised:
            raise error_raised
        return value

    def _exchange(self, request: bytes) -> bytes:
        try:
            reply = self.sandbox.request(request)
        except SandboxError as error:
            self.stop(Stop(Outcome.NOT_GRADED, str(error), error))
        self.output += reply.output
        self.cpu_seconds, self.memory_mb = reply.cpu_seconds, reply.memory_mb
        if reply.status != "ok":
            self.stop(stop_for(reply))
        return reply.payload

    def _read(self, payload: bytes, boxes: Boxes) -> tuple[Any, StudentError | None]:
        reply = wire.decode(payload, self.object_for, boxes)
        if isinstance(reply, str):
            self.stop(Stop(Outcome.FAILED, f"The code gave {reply}."))
        value, raised, changes = reply
        changed = [boxes.all[number] for number, _ in changes]
        arrays = {number: new for number, new in changes if is_array(boxes.all[number])}
        for box, (_, new) in zip(changed, changes, strict=True):
            self._undo.setdefault(id(box), (box, members(box)))
            if not is_array(box):
                refill(box, new)
        if boxes.has_aliases:
            try:  # aliases can make a short message stand for a cycle, or for a huge value
                wire.encode((value, changed, arrays), self._ref_for)
            except wire.WireError as error:
                self.stop(Stop(Outcome.FAILED, f"The code gave {error}."))
        for number, new in arrays.items():  # only now, as numpy would walk such a value
            refill(boxes.all[number], new)
        if raised is None:
            return value, None
        ancestors, *texts = raised
        text, traceback, wanted = (clip(part + "", 4000) for part in texts)
        if "SystemExit" in ancestors:
            self.stop(Stop(Outcome.CRASHED, f"The code exited instead of returning.\n{traceback}"))
        self.wanted.add(wanted)
        kind = clip(ancestors[0] + "", 80)
        return None, mirror(ancestors[:20], self._errors)(
            kind, text.removeprefix(kind).removeprefix(": "), traceback
        )

    def printed(self) -> str:
        text = self.output[:MAX_OUTPUT].decode(errors="replace")
        return text + f"\n[Output past {MAX_OUTPUT >> 10} KB was discarded.]" * (
            len(self.output) > MAX_OUTPUT
        )

    def calls(self) -> Iterator[str]:
        """The last few, with their arguments as they were sent."""
        for request, reply in self._calls:
            boxes = Boxes(self._origin, lambda ref, plain: plain)
            _, (function, args, kwargs) = wire.decode(request, self._objects.__getitem__, boxes)
            shown = [*map(brief, args), *(f"{name}={brief(value)}" for name, value in kwargs.items())]
            ending = ""
            with suppress(Exception):
                value, raised, changes = wire.decode(reply, self.object_for, boxes)
                for number, new in changes:
                    refill(boxes.all[number], new)
                ending = f" raised {raised[0][0]}" if raised else f" returned {brief(value)}"
            yield f"{function!r}({', '.join(shown)}){ending}"

    def close(self) -> None:
        """Undo the changes to arguments: the next student's test may use the very same list."""
        for box, old in self._undo.values():
            refill(box, old)
        self.stopped = Stop(Outcome.NOT_GRADED, "The test used a handle from an earlier test.")
