"""The student's process: it loads their code, then does what the test asks. Nothing here is trusted."""

from __future__ import annotations

import _thread
import os
import sys
import time

from . import streams, values, wire
from .endpoint import Endpoint
from .loader import Loader
from .messages import COMMON
from .mirrors import RealType, compares_types
from .module_state import summary
from .operations import OPERATIONS, plain_form
from .stateless import StatelessCheck
from .surroundings import GuestSurroundings
from .top_level import MEMORY_EXIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

REFUSED = b"refused:"  # starts a reply that says, in words, what the wire could not do
_Function, _Module = type(lambda: None), type(sys)


class Server(Endpoint):
    step = -1
    sends_whole_arrays = True

    def __init__(self, loader: Loader) -> None:
        super().__init__()
        self.loader = loader
        self.surroundings = GuestSurroundings(self.patches, self._find)
        self.names: dict[int, str] = {}  # of the objects at the top level of the modules, by id
        self.named: dict[str, Any] = {}
        self.modules: dict[int, str] = {}  # the names of the student's and the course's, by id
        self.in_use: dict[str, tuple[dict[str, Any], str, Any]] = {}  # functions that the test may remember
        self.has_mirrors = False
        self.operations: dict[str, Any] = OPERATIONS | {
            "import": self._import,
            "run_again": self._run_again,
            "changed_modules": self._changed_modules,
            "subclass": _subclass,
            "super": super,
            "run_script": self._run_script,
            "plain_form": plain_form,
            "start_task": lambda awaitable: self._guest("awaiting").start_task(awaitable),
            "turn_loop": lambda task: self._guest("awaiting").turn_loop(task),
            "pytest": lambda *arguments: self._guest("direct").run_in_sandbox(loader, *arguments),
        }

    def load(self) -> bytes:
        """Run the top level. Returns what `Loaded` in judge/loaded_work.py holds."""
        self.loader.load()
        setup = self.loader.setup
        values.shadowed = {name.partition(".")[0] for name in setup["sources"]} | {"__main__"}
        values.import_library = self._import_library
        functions = {}
        for name in setup["entries"] + setup["shortcuts"]:
            scope = vars(self._import(name))
            own = (key for key, value in scope.items() if self.names.get(id(value)) == f"{name}:{key}")
            functions[name] = [key for key in own if type(scope[key]) is _Function]
        check = StatelessCheck(self._import_library("opcode").opmap)
        stateless = [name for name, value in self.named.items() if check.holds_for(value)]
        for name in COMMON:  # now, and not in each test's process
            values.container(name)
        self.summaries = self._summaries()
        self.surroundings.start(setup["files"])
        return wire.encode((functions, stateless, self.loader.progress.report()))

    def serve(self, source: int, sink: int) -> None:
        """Answer requests, until the process is killed."""
        self.source, self.sink = source, sink
        self.loader.pid = os.getpid()
        self.thread = _thread.get_ident()
        streams.reset_output()
        request = wire.read_frame(source)
        while True:
            if request.startswith(b"program:"):
                reply = self._guest("programs").answer(request, self.loader.setup)
            else:
                try:
                    reply = self.answer([self.read(request)[1]])
                except MemoryError:
                    os._exit(MEMORY_EXIT)
                except Exception as error:
                    self._give_up(error)
            request = self.exchange(reply)

    def exchange(self, message: bytes) -> bytes:
        if os.getpid() != self.loader.pid:
            os._exit(0)  # the code forked, and this is the copy
        wire.send_frame(self.sink, message)
        return wire.read_frame(self.source)

    def refuse(self, what: str) -> NoReturn:
        self.patches.lift()
        wire.send_frame(self.sink, REFUSED + what.encode(errors="replace")[:500])
        while True:
            time.sleep(60)  # the test is over

    def _give_up(self, error: Exception) -> NoReturn:
        self.refuse(f"passes {error}" if isinstance(error, wire.WireError) else f"meets {error!r}")

    def ask(self, operation: str, *arguments: Any) -> Any:
        """The student's code is using something of the test's."""
        if _thread.get_ident() != self.thread or os.getpid() != self.loader.pid:
            self.refuse("uses an object of the test's from another thread or process")
        try:
            return super().ask(operation, *arguments)
        except wire.WireError as error:
            self._give_up(error)

    def call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """A stream of the test's needs real bytes to read into or write from. A view's cannot be shared."""
        if len(args) != 1 or type(view := args[0]) is not memoryview:
            return super().call(function, args, kwargs)
        data = bytearray(view)
        result = super().call(function, (data,), kwargs)
        if data != view.tobytes():
            view.cast("B")[:] = data
        return result

    def perform(self, operation: str, arguments: tuple[Any, ...]) -> Any:
        self.patches.apply()
        try:
            return self.operations[operation](*arguments)
        finally:
            self.patches.lift()

    def attributes(self, error: BaseException) -> list[tuple[str, Any]]:
        chain = [(name, getattr(error, name)) for name in ("__context__", "__suppress_context__")]
        return [*vars(error).items(), *(pair for pair in chain if pair[1] is not None)]

    def claimed_class(self, handle: Any) -> Any:
        return self.ask("getattr", handle, "__class__")

    def failure(self, error: BaseException) -> Any:
        if isinstance(error, MemoryError):
            os._exit(MEMORY_EXIT)
        return error, self.loader.traceback(error)

    def raised(self, failure: Any) -> BaseException:
        return failure  # type: ignore[no-any-return]

    def effects(self) -> tuple[Any, ...]:
        streams.flush()
        found = self.surroundings.effects()
        for scope, key, function in self.in_use.values():
            if scope.get(key) is not function:
                self.in_use = {}
                return *found, ("rebound", None)
        return found

    def take_effects(self, effects: tuple[Any, ...]) -> None:
        for name, news in effects:
            if name == "new_test":
                streams.reset_output()
            else:
                getattr(self.surroundings, f"take_{name}")(news)
        if effects:
            self.surroundings.note_own_state()

    # Names, by which a test knows the same thing in one process after another.

    def _guest(self, name: str) -> Any:
        return self._import_library(f"{__package__}.{name}")

    def _import_library(self, name: str) -> Any:
        with self.loader.importer.library_only():
            __import__(name)
            return sys.modules[name]

    def _import(self, name: str) -> Any:
        module = self.loader.module(name)
        if id(module) not in self.modules:
            self.modules[id(module)] = name
            for key, value in vars(module).items():
                if not key.startswith("__") and _keeps_its_name(value):
                    self.named[f"{name}:{key}"] = value
                    self.names.setdefault(id(value), f"{name}:{key}")
        return module

    def _run(self, name: str, scope: dict[str, Any]) -> dict[str, Any]:
        """Run a module's top level as plain Python does, for a test that watches it."""
        for label, text, _ in self.loader.setup["sources"][name][1]:
            exec(compile(text, label, "exec", dont_inherit=True), scope)
        return scope

    def _run_again(self, name: str) -> None:
        self._run(name, vars(self._import(name)))

    def _run_script(self, name: str, given: dict[str, Any], run_name: str) -> dict[str, Any]:
        scope = self._run(name, given | {"__name__": run_name, "__file__": self._import(name).__file__})
        return {key: value for key, value in scope.items() if key != "__builtins__"}

    def _changed_modules(self) -> tuple[str, ...]:
        """The provided modules whose state has changed since the load, or since this was last asked."""
        before, self.summaries = self.summaries, self._summaries()
        return tuple(name for name in before if before[name] != self.summaries.get(name))

    def _summaries(self) -> dict[str, Any]:
        return {
            name: summary(sys.modules[name]) for name in self.loader.setup["provided"] if name in sys.modules
        }

    def _find(self, module: str, path: str) -> Any:
        """A module, or something in one; None if it is not here."""
        if module == "builtins" and path and not hasattr(sys.modules[module], path.partition(".")[0]):
            return values.built_in_class(path)
        try:
            found = self._import_library(module)
            if path.startswith("logger "):
                return found.getLogger(path.removeprefix("logger "))
            for name in path.split(".") if path else ():
                found = getattr(found, name)
        except Exception:
            return None
        return found

    def name_for(self, item: Any) -> str | None:
        if name := self.names.get(id(item)):
            return self._note_use(name, item)
        if isinstance(item, type) and self.origin(item)[1]:
            return f"{item.__module__}::{item.__qualname__}"
        return None

    def _note_use(self, name: str, item: Any) -> str:
        if type(item) is _Function:
            module, _, key = name.partition(":")
            self.in_use[name] = vars(self._import(module)), key, item
        return name

    def export(self, item: Any) -> int | str:
        ref = super().export(item)
        return self._note_use(ref, item) if isinstance(ref, str) else ref

    def own_object(self, ref: int | str) -> Any:
        if isinstance(ref, int):
            return self.exported[ref]
        if ref not in self.named:
            module, _, path = ref.partition(":")
            if not path:
                return self.module_for(module)
            if path.startswith(":"):
                return self._find(module, path[1:])
            self._import(module)
        if ref not in self.in_use:
            self._note_use(ref, self.named[ref])
        return self.named[ref]

    def origin(self, kind: type) -> tuple[str, bool, tuple[type, ...]]:
        module = str(kind.__module__)
        is_shared = module.partition(".")[0] not in values.shadowed and module in sys.modules
        parents = tuple(parent for parent in kind.__bases__ if parent is not object)
        return module, is_shared and self._find(module, kind.__qualname__) is kind, parents

    def mirror_of(self, facts: Any) -> Any:
        if not self.has_mirrors:  # until now, the built-in `type` was right, and it is quicker
            self.has_mirrors = True
            for name, (_, cells, _) in self.loader.setup["sources"].items():
                if name in sys.modules and any(compares_types(text) for _, text, _ in cells):
                    vars(sys.modules[name]).setdefault("type", RealType)
        return super().mirror_of(facts)

    def real_class(self, module: str, name: str) -> Any:
        found = self._find(module, name)
        return found if isinstance(found, type) else None

    def stands_for_itself(self, real: type) -> bool:
        return True

    def module_name(self, module: Any) -> str:
        if id(module) in self.modules:
            return self.modules[id(module)]
        name = vars(module).get("__name__")
        return name if type(name) is str and sys.modules.get(name) is module else ""

    def module_for(self, name: str) -> Any:
        return self._import(name) if name in self.loader.setup["sources"] else self.loader.module(name)

    def find_function(self, module: str, name: str) -> Any:
        if (function := self._find(module, name)) is None:
            raise wire.Unsendable(f"{module}.{name}, which is not in the sandbox")
        return function


def _subclass(name: str, bases: tuple[type, ...], members: Any, options: Any) -> type:
    """A class that the test defines on one of the student's. Its methods stay with the test."""
    wrappers: dict[str, Any] = {kind.__name__: kind for kind in (staticmethod, classmethod, property)}

    def fill(namespace: dict[str, Any]) -> None:
        for key, wrapper, parts in members:
            namespace[key] = wrappers[wrapper](*parts) if wrapper else parts[0]

    return values.import_library("types").new_class(name, bases, dict(options), fill)  # type: ignore[no-any-return]


def _keeps_its_name(value: Any) -> bool:
    """Whether a handle on it would be good in any process. A copy of a list would not."""
    kind = type(value)
    if kind is _Function or issubclass(kind, type):
        return True
    if issubclass(kind, (BaseException, _Module)) or (
        values.is_listed(values.name_of(kind)) and kind is not object
    ):
        return False
    return values.plain_base(kind) in (object, *values.SIMPLE)
