"""The worker's end of the wire. Every message is checked, since the student wrote it."""

import operator
import sys
import threading
import traceback
import types
from collections.abc import Callable, Generator
from time import thread_time
from typing import Any, NoReturn

from grader.judge.call_log import CallLog
from grader.judge.callbacks import AnsweringEnd
from grader.judge.conversation import ANY_LIBERTY, Conversation
from grader.judge.guard import Guard
from grader.judge.handles import StudentModule
from grader.judge.loaded_work import LoadedWork
from grader.judge.results import Outcome
from grader.judge.stops import Refusal, Stop, stop_for, stop_for_fault, stop_for_file, stop_for_nonsense
from grader.judge.subclasses import make_subclass
from grader.judge.suite import Suite
from grader.judge.surroundings import Surroundings
from grader.python.guest import values
from grader.python.guest.linked_copies import Links
from grader.python.guest.mirrors import OPERATORS, facts_of, is_handle, special_methods
from grader.python.guest.plugin_base import brief
from grader.python.guest.server import REFUSED
from grader.python.guest.wire import Unsendable, WireError
from grader.sandbox.errors import SandboxError
from grader.text import clip

_SMALL_MB = 50  # a process that has grown past this may not give all of it back


class Connection(AnsweringEnd):
    def __init__(self, suite: Suite) -> None:
        super().__init__(suite)
        self.surroundings = Surroundings(suite, self.patches, self.boundary.can_export)
        self.guard = Guard(suite, self.surroundings, self.refuse, self.keep)
        self.work: LoadedWork | None = None  # none while tests are collected for every submission at once
        self.assumed: set[tuple[str, str]] = set()  # the modules and functions that were imported meanwhile
        self.log = CallLog(self)
        self.is_collecting = True
        self.before_request: Callable[[], None] | None = None
        self.changes = 0  # counts the requests that may have left something in the student's process
        self._remembered: set[int | str] = set()  # functions that the guest will say have been rebound
        self._is_untouched = True  # no code has run since the load
        self._may_hold_state = True  # the student's process has done more than call stateless functions
        self._thread = threading.get_ident()
        self._sending: list[Any] | None = None  # the entry in the log that the next message belongs to
        self._kept: list[Any] = []  # what the test has taken the `id` of
        self._last_reply = self._last_output = b""
        self._last_error: BaseException | None = None
        self._awaited: dict[int | str, Generator[None, None, Any]] = {}

    def begin(self, talk: Conversation, cpu_seconds: float, is_hidden: bool, keeps_process: bool) -> None:
        assert self.work
        if is_hidden != self.guard.is_hidden or self._has_left_something():
            self._may_hold_state = True
        self.talk, self.log, self.is_busy = talk, CallLog(self), False
        self.guard.is_hidden = is_hidden
        if not keeps_process:
            self._forget_process(is_hidden)
        if keeps_process or not self._may_hold_state:
            self.work.sandbox.allow(cpu_seconds)
            self.surroundings.pending.append(("new_test", None))
        else:
            self.work.sandbox.begin(cpu_seconds)
            self._may_hold_state = False

    def _has_left_something(self) -> bool:
        """Whether the last test has marked the student's process, even if it called only stateless code."""
        if self.talk.stopped or self.talk.memory_mb > _SMALL_MB:
            return True
        return bool(self.links.by_number or self.numbered)

    def note_sending(self, ref: int | str | None) -> None:
        if not self.work or not self.work.loaded or ref not in self.work.loaded.stateless:
            self._may_hold_state = True

    def _forget_process(self, is_hidden: bool) -> None:
        self.new_process(is_hidden)
        self.links, self.exported, self.refs, self.sent = Links(), {}, {}, set()
        self._kept, self._sweep_at = [], 0
        for ref in list(self.numbered):
            self.forget(ref)
        self.classes = {ref: facts for ref, facts in self.classes.items() if isinstance(ref, str)}
        self._remembered, self._is_untouched, self._awaited = set(), True, {}

    def new_process(self, is_hidden: bool) -> None:
        self.surroundings.new_process(is_hidden)

    def keep(self, identity: int) -> None:
        """The test has taken this `id`, so the same thing of the code's must go on having it."""
        if identity in self.links.numbers:
            self._kept.append(self.links.by_number[self.links.numbers[identity]].box)
        elif identity in self.theirs:
            self._kept.append(self.imported[self.theirs[identity]])

    def holds_state(self) -> bool:
        """Whether the tests have anything that only this process of the student's can answer for."""
        kinds = [type(self.imported[ref]) for ref in self.numbered]
        return bool(self.links.by_number) or not all(issubclass(kind, BaseException) for kind in kinds)

    # Modules and their functions.

    def module_for(self, name: str) -> Any:
        if f"{name}:" not in self.imported:
            paths = (
                path for module, path in self.suite.wanted.items() if f"{module}.".startswith(f"{name}.")
            )
            is_package = any(path.count("/") > name.count(".") for path in paths)
            self.adopt(f"{name}:", StudentModule(self, name, is_package))
        return self.imported[f"{name}:"]

    def use(self, name: str, is_optional: bool = False) -> None:
        """Note that the test needs this module, and stop it if the student has none."""
        if self.work is None:
            self.assumed.add((name, ""))
            return
        self.talk.used.add(name)
        layout, path = self.work.layout, self.suite.wanted.get(name, "")
        if stop := stop_for_file(layout, path, is_optional):
            self.stop(stop)
        self._functions()

    def _functions(self) -> dict[str, list[str]]:
        assert self.work
        self.patches.lift()
        try:
            return self.work.load().functions
        except Stop as stop:
            self.stop(stop)
        finally:
            self.patches.apply()

    def assumptions_hold(self) -> bool:
        """Whether this work has the modules and the plain functions that the tests have already imported."""
        assert self.work
        if not self.assumed:
            return True
        try:
            functions = self.work.load().functions
        except Stop:
            return True  # each test that uses the code will meet the same stop
        doubts = self.work.layout.doubts
        return all(
            module in functions
            and self.suite.wanted.get(module) not in doubts
            and name in ("", *functions[module])
            for module, name in self.assumed
        )

    def _function(self, ref: str) -> Any:
        if ref not in self.imported:
            special = tuple(special_methods(types.FunctionType, object).items())
            parts = ("builtins", "function", True, (), special, "builtins.object", ())
            facts = self.learn_class("builtins::function", *parts)
            self.adopt(ref, self.instance(facts, ref.rpartition(":")[2]))
        return self.imported[ref]

    def _module_attribute(self, module: StudentModule, name: str) -> Any:
        owner = module.__name__
        ref = f"{owner}:{name}"
        if self.work is None:
            self.assumed.add((owner, name))
            return self._function(ref)
        if owner not in self.talk.used:
            self.use(owner)
        if ref in self._remembered or (self._is_untouched and name in self._functions().get(owner, ())):
            return self._function(ref)
        try:
            return self.ask("getattr", module, name)
        except AttributeError:
            if not name.startswith("__"):
                self.talk.lacking = owner, name
                self.talk.near_names = self.ask("dir", module)
            raise

    def _is_pytest_looking(self) -> bool:
        """As it collects, pytest asks every name in a test file whether it is a fixture."""
        for frame, _ in traceback.walk_stack(sys._getframe()):
            if self.suite.is_test_code(frame.f_code.co_filename):
                break
            if str(frame.f_globals.get("__name__")).startswith("_pytest."):
                return True
        return False

    def attribute(self, handle: Any, name: str) -> Any:
        if self.is_collecting and name == "__name__" and self.labels.get(id(handle)):
            return self.describe(handle)
        if self.is_collecting and self._is_pytest_looking():
            raise AttributeError(name)
        if type(handle) is StudentModule and name == "__file__":
            self.refuse("looks for the student's file")
        if type(handle) is StudentModule:
            return self._module_attribute(handle, name)
        if name == "co_filename" and sys._getframe(2).f_globals.get("__name__") == "inspect":
            self.refuse("looks for the student's source")
        if name in ("send", "throw") and facts_of(type(handle)).real is types.CoroutineType and _is_in_loop():
            steps = self._awaited.setdefault(self.theirs[id(handle)], self.special(handle, "__await__", ()))
            return getattr(steps, name)
        return super().attribute(handle, name)

    # Asking.

    def subclass(self, name: str, bases: tuple[type, ...], namespace: dict[str, Any], options: Any) -> Any:
        if any(not is_handle(base) and self.suite.is_secret_module(base.__module__) for base in bases):
            self.refuse(f"makes {name} from both a class of the code's and one of its own")
        return make_subclass(self.ask, name, bases, namespace, options)

    def call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        talk, ref = self.talk, self.theirs.get(id(function))
        if type(ref) is str and self.labels.get(id(function)):  # a function at a module's top level
            self._remembered.add(ref)
            if (owner := ref.partition(":")[0]) not in talk.used:
                self.use(owner)
        if self.surroundings.folders.offered:
            self.surroundings.folders.offer((*args, *kwargs.values()))
        entry, printed = [self.describe(function), b"", b""], len(talk.output)
        self.log.calls.append(entry)
        self._sending, talk.last_result_id = entry, id(None)
        try:
            result = super().call(function, args, kwargs)
        except StopIteration:
            # In `map(f, cases)`, it would end the test's loop, and the test would pass.
            is_iterating = self.describe(function) in ("send", "throw", "__next__")
            if not is_iterating and not self._may("stop_iteration"):
                self.stop(Stop(Outcome.ERROR, "The code raised StopIteration."))
            raise
        finally:
            entry[2], talk.last_call_printed = self._last_reply, len(talk.output) > printed
        talk.last_result_id = id(result)
        return result

    def ask(self, operation: str, *arguments: Any) -> Any:
        talk = self.talk
        if talk.stopped:
            raise talk.stopped
        if threading.get_ident() != self._thread:
            self.refuse("uses the code from another thread")
        if self.work is None:
            self.stop(
                Stop(Outcome.NOT_GRADED, "A test file uses the code as it is imported, but only at times.")
            )
        talk.requests += 1
        if not self.depth:
            self.surroundings.note_recursion_limit()
        if operation != "call":
            self._may_hold_state = True
        if operation not in ("getattr", "dir"):
            self.changes += 1
        self._is_untouched, self._last_reply, self._since = False, b"", thread_time()
        try:
            return super().ask(operation, *arguments)
        except Exception as error:
            if error is self._last_error or talk.stopped or self.is_busy:
                raise
            if type(error) is RecursionError:
                self.stop(
                    Stop(Outcome.ERROR, "RecursionError: the code and the test call each other for ever.")
                )
            self.stop(Stop(Outcome.NOT_GRADED, f"Fairmark failed: {error!r}"))
        finally:
            self._owed += thread_time() - self._since
            if self.surroundings.warnings and not talk.stopped:
                self.surroundings.warn()

    def write(self, kind: int, body: list[Any]) -> bytes:
        try:
            return super().write(kind, body)
        except MemoryError:
            self.refuse("needs too much memory")
        except Exception as error:
            self.refuse(f"passes {error}" if isinstance(error, WireError) else f"meets {error!r}")

    def exchange(self, message: bytes) -> bytes:
        assert self.work
        talk, now = self.talk, thread_time()
        if self._sending:
            self._sending[1], self._sending = message, None
        # The student's process does the same work as we do for each message, and is not charged for it.
        credit = 2 * (self._owed + now - self._since) if talk.requests <= talk.free_requests else 0.0
        self._since, self._owed = now, 0.0
        try:
            reply = self.work.sandbox.request(message, credit)
        except BaseException as error:
            self.work.sandbox.close()  # its reply must not be taken for the next request's
            self.stop(self._stop_for(error))
        self.guard.has_heard = True
        talk.output += reply.output
        talk.cpu_seconds, talk.memory_mb = reply.cpu_seconds, reply.memory_mb
        if reply.status != "ok":
            self.stop(stop_for(reply))
        self._last_reply, self._last_output = reply.payload, reply.output
        return reply.payload

    def _stop_for(self, error: BaseException) -> Stop:
        """For an exception that came while we waited. It may be from a test's own `signal.alarm`."""
        for each in (error, error.__context__):
            frames = traceback.walk_tb(each.__traceback__) if each else ()
            if any(self.suite.is_test_code(frame.f_code.co_filename) for frame, _ in frames):
                return Stop(Outcome.TIMEOUT, "The code ran past the test's own time limit.")
        if isinstance(error, SandboxError):
            return stop_for_fault(error)
        raise error

    def read(self, message: bytes) -> tuple[int, Any]:
        try:
            if message.startswith(REFUSED):
                self._refuse_code(clip(message[len(REFUSED) :].decode(errors="replace"), 500))
            return super().read(message)
        except Unsendable as error:
            self._refuse_code(f"passes {error}")
        except Exception:
            self.stop(stop_for_nonsense())

    def _refuse_code(self, what: str) -> NoReturn:
        self.stop(Refusal(f"The code {what}. A test cannot follow that from outside the sandbox."))

    def raised(self, failure: Any) -> BaseException:
        if type(failure) is not tuple or len(failure) != 2 or not issubclass(type(failure[0]), BaseException):
            self.stop(stop_for_nonsense())
        error, frames = failure
        self._last_error = error
        if id(error) not in self.refs or not self.is_secret(error):  # or it is a failed check of the test's
            if len(self.talk.tracebacks) > 20:
                self.talk.tracebacks.clear()
            self.talk.tracebacks[id(error)] = error, frames[:4000] if type(frames) is str else ""
        return error  # type: ignore[no-any-return]

    def stop_for_interrupt(self, error: KeyboardInterrupt) -> None:
        """One from the code, which the test has not caught, would end pytest's whole run."""
        if id(error) in self.theirs or id(error) in self.refs:
            self.stop(Stop(Outcome.ERROR, "The code raised KeyboardInterrupt, or let one through."))

    def effects(self) -> tuple[Any, ...]:
        if self.before_request:
            self.before_request()
        found = self.surroundings.effects()
        if found and found != (("new_test", None),):
            self._may_hold_state = True
        return found

    def take_effects(self, effects: tuple[Any, ...]) -> None:
        if what := self.surroundings.unshared(effects, self._last_output):
            self._refuse_code(what)
        for name, news in tuple.__iter__(effects):
            if name == "rebound":
                self._remembered.clear()
            else:
                self.surroundings.take(name, news)

    # An object that meets a plain value.

    def _may(self, liberty: str) -> bool:
        self.talk.taken.add(liberty)
        return liberty in self.talk.allowed or ANY_LIBERTY in self.talk.allowed

    def special(self, handle: Any, name: str, args: tuple[Any, ...]) -> Any:
        if self.work is None and name == "__repr__":
            return self.describe(handle)
        if self.talk.stopped and name not in ("__repr__", "__str__", "__format__", "__hash__"):
            raise self.talk.stopped
        liberty = "contains" if name == "__contains__" else OPERATORS.get(name)
        meets_a_value = liberty and not self.is_busy and not is_handle(args[0])
        if meets_a_value and not self._may(str(liberty)) and name in facts_of(type(handle)).special:
            return self._without_telling(handle, name, args[0])
        return super().special(handle, name, args)

    def _without_telling(self, handle: Any, name: str, other: Any) -> Any:
        """The reference gave a plain value here, so `other` may be the answer. The code is not shown it."""
        facts = facts_of(type(handle))
        if hasattr(facts.base, name) and facts.base is not object:
            return getattr(facts.base, name)(handle, other)
        if name == "__contains__" and facts.special.get("__iter__"):
            return operator.contains(iter(handle), other)
        plain = self.ask("plain_form", handle)
        forms = [form for form in plain if not is_handle(form)] if type(plain) is tuple else []
        if forms:
            nearest = next((form for form in forms if type(form) is type(other)), forms[0])
            method = getattr(nearest, name, None)
            return method(other) if method else NotImplemented
        if other is None or not values.is_listed(values.name_of(type(other))):
            return NotImplemented
        text = f"Expected a plain value, to use with {brief(other)}, but got {self.describe(handle)}."
        return self.stop(Stop(Outcome.FAILED, text))


def _is_in_loop() -> bool:
    asyncio = sys.modules.get("asyncio")
    return bool(asyncio and asyncio._get_running_loop())
