"""Keeping a test from being turned against the worker by what the student's code returns.

`open(m.save())`, `eval(repr(point))` and `subprocess.run(["python", "m.py"])` are harmless beside the code.
Here, the first two would give a student the worker's files, and the third would not find the code. Python's
audit events show each of them before it happens, so the test can be stopped and sent to the sandbox.
"""

import ast
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from types import FrameType, ModuleType
from typing import Any, NoReturn

import grader
from grader.judge.handles import StudentModule
from grader.judge.suite import HIDDEN, Suite
from grader.judge.surroundings import Surroundings
from grader.python.guest import operations
from grader.python.guest.mirrors import is_handle

_OURS = str(Path(grader.__file__).parent) + os.sep
_READING = ("os.listdir", "os.scandir", "glob.glob", "os.chdir")
_WRITING = (
    "os.remove",
    "os.rmdir",
    "os.mkdir",
    "os.chmod",
    "os.chown",
    "os.truncate",
    "os.utime",
    "shutil.rmtree",
    "sqlite3.connect",
)
_TWO_PATHS = ("os.rename", "os.link", "os.symlink")
_PROGRAMS = ("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile")
_LOADING = ("pickle.find_class", "marshal.loads", "marshal.load", "ctypes.dlopen", "socket.connect")
_EVENTS = frozenset(("open", "compile", *_READING, *_WRITING, *_TWO_PATHS, *_PROGRAMS, *_LOADING))
# These would measure the test's own process, and so pass any code.
_MEASURES = {
    "tracemalloc": ("start",),
    "time": ("process_time", "process_time_ns"),
    "resource": ("getrusage",),
    "sys": ("settrace", "setprofile"),
    "gc": ("get_objects", "get_referrers", "get_referents"),
    "threading": ("active_count", "enumerate"),
}
# These open files for ends of their own, whoever called them.
_BOOKKEEPERS = ("linecache", "tempfile", "zoneinfo", "pdb")
_BOOKKEEPING_PACKAGES = (
    "importlib.metadata",
    "_pytest._code",
    "_pytest.assertion",
    "_pytest.tmpdir",
    "_pytest.pathlib",
)
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_PLAIN_NODES = (
    *(ast.Expression, ast.Call, ast.keyword, ast.Name, ast.Attribute, ast.Constant, ast.Load),
    *(ast.Tuple, ast.List, ast.Dict, ast.Set, ast.UnaryOp, ast.USub),
)


def _library_folders() -> tuple[str, ...]:
    paths = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    return tuple(os.path.realpath(path) + os.sep for path in (*paths, "/usr/share", _OURS))


class Guard:
    def __init__(
        self,
        suite: Suite,
        surroundings: Surroundings,
        refuse: Callable[[str], NoReturn],
        note_id: Callable[[int], None],
    ) -> None:
        self.suite, self.surroundings, self.refuse, self.note_id = suite, surroundings, refuse, note_id
        self.libraries = _library_folders()
        self.code_files = {PurePosixPath(path).name for path in suite.assignment.spec.files}
        self.is_on = False
        self.has_heard = False  # whether anything has come from the sandbox
        self.is_hidden = False  # whether the current test is

    def install(self) -> None:
        uses_ids = "id" in self.suite.words

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "builtins.id":
                if uses_ids and self.suite.is_test_code(sys._getframe(1).f_code.co_filename):
                    self.note_id(arguments[0])
            elif event in _EVENTS:
                if self.is_on:
                    self.is_on = False  # checking raises events of its own
                    try:
                        self._check(event, arguments, sys._getframe(1))
                    finally:
                        self.is_on = True
            elif event in ("os.putenv", "os.unsetenv"):
                self.surroundings.note_environment(os.fsdecode(arguments[0]))

        sys.addaudithook(hook)
        for module, names in _MEASURES.items():
            if module in self.suite.words:
                with suppress(ImportError):  # Windows has no `resource`
                    for name in names:
                        self._refuse_to_tests(__import__(module), name)

    def _refuse_to_tests(self, module: ModuleType, name: str) -> None:
        usual = getattr(module, name)

        def measure(*args: Any, **kwargs: Any) -> Any:
            if self.suite.is_test_code(sys._getframe(1).f_code.co_filename):
                self.refuse(f"measures the code with {module.__name__}.{name}")
            return usual(*args, **kwargs)

        vars(module)[name] = measure

    def _is_for_test(self, frame: FrameType) -> bool:
        """Whether a test is behind this, and not Fairmark, pytest or an import."""
        for each, _ in traceback.walk_stack(frame):
            name = each.f_code.co_filename
            if self.suite.is_test_code(name) or name == operations.__file__:
                return True
            module = str(each.f_globals.get("__name__"))
            if name.startswith((_OURS, "<frozen importlib")):
                return False
            if module in _BOOKKEEPERS or module.startswith(_BOOKKEEPING_PACKAGES):
                return False
        return False

    def _check(self, event: str, arguments: tuple[Any, ...], frame: FrameType) -> None:
        if not self._is_for_test(frame):
            return
        if event == "open":
            self._check_path(arguments[0], bool(arguments[2] & _WRITE_FLAGS), frame)
        elif event in _READING or event in _WRITING:
            self._check_path(arguments[0], event in _WRITING, frame)
        elif event == "os.symlink":
            self.refuse("makes a symbolic link")
        elif event in _TWO_PATHS:
            for path in arguments[:2]:
                self._check_path(path, True, frame)
        elif event in _PROGRAMS:
            self._check_program(arguments[0] if event == "os.system" else arguments[:2])
        elif event == "compile":
            self._check_source(arguments[0], frame)
        elif self.has_heard:
            self.refuse(f"uses {event} after the code has answered")

    def _check_path(self, path: object, writes: bool, frame: FrameType) -> None:
        if not isinstance(path, str | bytes | os.PathLike) or path in (os.devnull, ":memory:"):
            return
        given = os.fsdecode(path)
        place = os.path.realpath(given)
        if not writes and os.path.basename(place) in self.code_files and not os.path.exists(place):
            self.refuse(f"reads the student's file {os.path.basename(place)}")
        if (place + os.sep).startswith(self.surroundings.folders.root + os.sep):
            if self.surroundings.folders.is_partial and not writes:
                self.refuse("reads files of the code's, which are links, or too large or too many to copy")
            return
        is_in_suite = (place + os.sep).startswith(self.suite.prefix)
        if is_in_suite and writes:
            self.refuse("changes the tests' own folder, which every submission shares")
        if not self.has_heard:
            return
        if is_in_suite:
            is_secret = place.startswith(self.suite.prefix + HIDDEN[:-1]) and not self.is_hidden
            callers = (each.f_code.co_filename for each, _ in traceback.walk_stack(frame))
            in_callback = operations.__file__ in callers
            is_forbidden = is_secret or (in_callback and place.endswith(".py"))
        else:
            reads_a_library = not writes and place.startswith(self.libraries)
            is_forbidden = not reads_a_library and not self._is_literal(given)
        if is_forbidden:
            self.refuse(f"uses {given[:200]!r}, which is outside its own folders")

    def _is_literal(self, text: str) -> bool:
        """Whether the test's author wrote this, and so the student did not."""
        return any(f"{quote}{text}{quote}" in self.suite.text for quote in "'\"")

    def _check_program(self, command: object) -> None:
        words = list(_words(command))
        names = {os.path.basename(part) for word in words for part in word.split()}
        names |= {part for word in words[1:] for part in re.findall(r"\w+", word) if "/" not in word}
        if names & (self.code_files | self.suite.wanted.keys()):
            self.refuse("runs the student's code as a program (`student.run` does that)")
        for word in words:
            is_known = word == sys.executable or self._is_literal(word) or word.startswith(self.suite.prefix)
            if self.has_heard and not is_known:
                self.refuse("runs a program after the code has answered")

    def _check_source(self, source: object, frame: FrameType) -> None:
        name = frame.f_code.co_filename
        is_eval = (
            self.suite.is_test_code(name)
            or name == operations.__file__
            or frame.f_code.co_name == "_execute_mock_call"
        )
        if not is_eval or not self.has_heard or not isinstance(source, str | bytes):
            return
        text = os.fsdecode(source).strip()
        if not self._is_literal(os.fsdecode(source)) and not _only_builds(text, frame):
            self.refuse("runs text as Python after the code has answered")


def _words(command: object) -> Iterator[str]:
    if isinstance(command, list | tuple):
        for part in command:
            yield from _words(part)
    elif isinstance(command, str | bytes | os.PathLike):
        yield os.fsdecode(command)


def _only_builds(text: str, frame: FrameType) -> bool:
    """Whether this is like `Point(1, y=-2)`: literals, and calls of the student's own classes."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        scope = {**frame.f_globals, **frame.f_locals}
        for node in ast.walk(ast.parse(text, mode="eval")):
            if not isinstance(node, _PLAIN_NODES):
                return False
            if isinstance(node, ast.Attribute) and (
                node.attr[0] == "_" or not isinstance(node.value, ast.Name)
            ):
                return False
            if isinstance(node, ast.Name) and node.id in (*scope, *frame.f_builtins):
                found = scope.get(node.id)
                if not is_handle(found) and type(found) is not StudentModule:
                    return False
        return True
    return False
