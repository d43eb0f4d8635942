"""The half of the worker's end that answers: what the student's code may be told of, name and use."""

import sys
import types
from collections.abc import Callable
from time import thread_time
from typing import Any, NoReturn

from grader.judge.boundary import Boundary, Denied
from grader.judge.conversation import KEEPS_OBJECTS, Conversation
from grader.judge.handles import StudentError
from grader.judge.results import Outcome
from grader.judge.stops import ADVICE, Refusal, Stop, stop_for_nonsense
from grader.judge.suite import Suite
from grader.python.guest import operations, values
from grader.python.guest.endpoint import Endpoint
from grader.python.guest.mirrors import Facts
from grader.text import clip

_ALWAYS_KNOWN = ("builtins", "collections", "_collections_abc", "abc", "numbers", "enum", "_io", "io", "re")
_CALLBACKS = (
    *("call", "special", "getattr", "setattr", "delattr", "dir", "issubclass", "copy", "deepcopy"),
    *("signature", "field_names", "start_task"),
)


class AnsweringEnd(Endpoint):
    step = 1

    def __init__(self, suite: Suite) -> None:
        super().__init__()
        self.suite, self.boundary, self.talk = suite, Boundary(suite), Conversation()
        self.on_stop: Callable[[], None] = lambda: None
        self._since = self._owed = 0.0  # of our CPU time on the wire

    def stop(self, stop: Stop) -> NoReturn:
        if not self.talk.stopped:
            self.talk.stopped = stop
            self.on_stop()
        self.is_busy = True
        raise self.talk.stopped

    def refuse(self, what: str) -> NoReturn:
        self.stop(Refusal(f"The test {what}. That cannot be done from outside the sandbox."))

    def doubt(self, what: str) -> None:
        """The test goes on. If it fails, a person looks."""
        self.talk.doubt = f"The code {what}. {ADVICE}"

    def refuse_stale(self, handle: Any) -> NoReturn:
        self.talk.taken.add(KEEPS_OBJECTS)
        text = "The test uses an object from an earlier test. Make it in a fixture of wider scope."
        self.stop(Stop(Outcome.NOT_GRADED, text))

    # Answering, when the code uses something of the test's.

    def answer(self, request: list[Any]) -> bytes:
        [asked] = request
        is_sound = type(asked) is tuple and [type(part) for part in asked] == [str, tuple] and asked[1]
        del asked
        if not is_sound:
            self.stop(stop_for_nonsense())
        return super().answer(request)

    def perform(self, operation: str, arguments: tuple[Any, ...]) -> Any:
        target = arguments[1] if operation == "issubclass" else arguments[0]
        if id(target) not in self.refs or operation not in _CALLBACKS:
            self.stop(stop_for_nonsense())
        attribute = arguments[1] if operation == "getattr" else None
        if attribute == "__dict__":
            is_own = self.suite.is_own_module(type(target).__module__)
            if is_own and any(key[0] == "_" for key in vars(target)):
                self.doubt("lists an object's attributes, and some are private")
            return self.boundary.public_attributes(target)
        if attribute == "__annotations__" and type(target) is types.FunctionType:
            kinds = (type, str, types.GenericAlias)
            return {name: kind for name, kind in target.__annotations__.items() if isinstance(kind, kinds)}
        try:
            self.boundary.check_request(operation, target, *arguments[1:2])
        except Denied as denied:
            self.doubt(f"uses {clip(str(denied), 80)}, which a test keeps to itself")
            raise AttributeError(str(denied)) from None
        self._owed += thread_time() - self._since
        self.patches.apply()
        try:
            return self._do(operation, target, arguments)
        finally:
            self.patches.lift()
            self._since = thread_time()

    def _do(self, operation: str, target: Any, arguments: tuple[Any, ...]) -> Any:
        if operation == "start_task":
            return self._finish(target)
        result = operations.OPERATIONS[operation](*arguments)
        if self.talk.stopped:
            raise self.talk.stopped
        if operation == "dir":
            return [name for name in result if not name.startswith("_")]
        if operation == "getattr" and arguments[1] == "fileno" and hasattr(target, "name"):
            self.doubt("asks for the descriptor of a file that the test opened")
        if operation == "signature":
            return self._without_defaults(result[0]), ()
        if operation == "getattr" and arguments[1] == "__module__":
            return "tests"
        return result

    def _without_defaults(self, parameters: tuple[Any, ...]) -> tuple[Any, ...]:
        """A default may be anything, even the answer. So each becomes None."""
        if any(default and default[0] is not None for _, _, default, _ in parameters):
            self.doubt("reads a signature, whose defaults a test keeps to itself")
        return tuple((name, kind, (None,) if default else (), ()) for name, kind, default, _ in parameters)

    def _finish(self, awaitable: Any) -> tuple[Any]:
        """Run a coroutine of the test's, for code that awaits it. Our own loop is waiting for that code."""
        steps = type(awaitable).__await__(awaitable)
        try:
            while next(steps) is None:
                pass
        except StopIteration as done:
            return (done.value,)
        except RuntimeError:
            pass  # it wanted a running loop
        return self.refuse("gives the code a coroutine that waits for something")

    def failure(self, error: BaseException) -> Any:
        if self.talk.stopped:
            raise self.talk.stopped
        return error

    # What may be named, on either side.

    def check_export(self, item: Any) -> None:
        self.boundary.check_export(item)

    def look_for_doubt(self, error: TypeError) -> None:
        """A library's own C code takes no handle in place of one of its objects, and then names the class."""
        for item in self.exported.values():
            kind = type(item)
            is_library = kind.__module__ != "builtins" and not self.suite.is_secret_module(kind.__module__)
            if is_library and kind.__module__ not in self.suite.provided and kind.__name__ in str(error):
                self.doubt(f"may need the test's {kind.__name__} itself, and had a handle")
                return

    def library_function(self, item: Any) -> tuple[str, str] | None:
        return self.boundary.library_function(item)

    def is_secret(self, error: BaseException) -> bool:
        """A failed `assert` in a callback spells out what the test expected."""
        return isinstance(error, AssertionError) or not isinstance(error, Exception)

    def attributes(self, error: BaseException) -> list[tuple[str, Any]]:
        if not self.suite.is_own_module(type(error).__module__):
            return []
        return [(name, value) for name, value in vars(error).items() if not name.startswith("_")]

    def module_name(self, module: Any) -> str:
        return "" if self.suite.is_secret_module(module.__name__) else str(module.__name__)

    def origin(self, kind: type) -> tuple[str, bool, tuple[type, ...]]:
        module = str(kind.__module__)
        parents = tuple(parent for parent in kind.__bases__ if parent is not object)
        if not self.suite.is_secret_module(module):
            return module, "<locals>" not in kind.__qualname__, parents
        is_told = self.suite.is_own_module(module) or issubclass(kind, BaseException)
        return "tests", False, parents if is_told else ()

    def real_class(self, module: str, name: str) -> Any:
        """Nothing is imported for a name that the sandbox gives."""
        if module not in sys.modules or self.suite.is_secret_module(module) or name.startswith("_"):
            return None
        found: Any = sys.modules[module]
        for part in name.split("."):
            found = vars(found).get(part) if isinstance(found, types.ModuleType | type) else None
        if found is None and module == "builtins":
            found = values.built_in_class(name)
        if not isinstance(found, type) or (found.__module__, found.__qualname__) != (module, name):
            return None
        is_known = (
            module.partition(".")[0] in (*_ALWAYS_KNOWN, "asyncio", "_asyncio") or name in self.suite.words
        )
        return found if is_known or self.stands_for_itself(found) else None

    def stands_for_itself(self, real: type) -> bool:
        name = values.name_of(real)
        is_scalar = name.startswith("numpy.") and issubclass(real, sys.modules["numpy"].generic)
        is_shared = real.__module__ in self.suite.provided or hasattr(real, "__members__")
        return issubclass(real, BaseException) or values.is_listed(name) or is_scalar or is_shared

    def extra_parents(self, facts: Facts, parents: tuple[type, ...]) -> tuple[type, ...]:
        is_error = any(type.__subclasscheck__(Exception, parent) for parent in parents)
        has_it = any(type.__subclasscheck__(StudentError, parent) for parent in parents)
        return (StudentError,) if is_error and not has_it else ()
