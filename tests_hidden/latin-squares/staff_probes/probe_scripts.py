"""Running a file as a script, up to the moment when its search begins.

Code with names of its own usually comes with a script that reads a puzzle and sets up a problem. Whatever
file the script opens, it gets our puzzle, and we take the problem and the first state that it has made.
"""

import ast
import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

import A1Search
from square_files import Square, format_squares

NOT_A_LIBRARY = "__fairmark__"  # the loader puts this in the globals of the student's modules, and ours
PUZZLE_FILE = "puzzle_under_test.txt"
QUESTION = re.compile(r"(?:q|question)_?(\d)|(ac3)")
METHODS = [  # is_goal, actions and result, as people spell them
    re.compile(pattern, re.IGNORECASE)
    for pattern in (r"is_?goal(_?state)?|goal_?test", r"(get_?)?actions?", r"(get_?)?results?")
]


class Feed(NamedTuple):
    """A way for a script to get its puzzles."""

    copies: int = 1
    arguments: tuple[str, ...] = (PUZZLE_FILE,)
    piped: bool = False


FEEDS = {
    "a file": Feed(),
    "a file and a time limit": Feed(arguments=(PUZZLE_FILE, "10")),
    "a file and two more arguments": Feed(arguments=(PUZZLE_FILE, "10", "10")),
    "a file of one square": Feed(copies=0),
    "a file of one square and a time limit": Feed(copies=0, arguments=(PUZZLE_FILE, "10")),
    "a file of 56 examples": Feed(copies=56),
    "a file on its input": Feed(arguments=(), piped=True),
    "one square on its input": Feed(copies=0, arguments=(), piped=True),
}


class Overrun(BaseException):
    """Code that was called in the wrong way may never return."""


class _Begun(BaseException):
    """The script has started its search."""


def method_names(problem: Any) -> list[str] | None:
    """What this class or object calls the three methods, if it has them. A longer name loses."""
    names = sorted(dir(problem), key=len)
    found = [
        next(
            (name for name in names if pattern.fullmatch(name) and callable(getattr(problem, name, None))), ""
        )
        for pattern in METHODS
    ]
    return found if all(found) else None


@contextmanager
def patience(steps: int) -> Iterator[None]:
    """Stop the code after so many lines, and keep what it prints. Counting is fair on any machine."""

    def count(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal steps
        if NOT_A_LIBRARY not in frame.f_globals:
            return None  # a library's lines
        if (steps := steps - 1) < 0:
            raise Overrun(f"it was still running in {frame.f_code.co_name} when the trial ended")
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        sys.settrace(before)


def _text(path: Path) -> str:
    data = path.read_bytes()
    return data.decode("utf-16" if b"\0" in data else "utf-8-sig", errors="replace")


def drivers(module: ModuleType) -> list[Path]:
    """The files beside a module that import it, and are not named for another question."""
    own = Path(str(module.__file__))
    imports = re.compile(rf"(?im)^\s*(from|import) .*\b{re.escape(own.stem)}\b")
    ours = {*QUESTION.findall(module.__name__)}
    others = (
        path for path in sorted(own.parent.glob("*.py")) if {*QUESTION.findall(path.stem.lower())} <= ours
    )
    return [path for path in others if path != own and imports.search(_text(path))]


@cache
def _statements(path: Path, kinds: tuple[type, ...] = (ast.stmt,)) -> list[CodeType]:
    tree = ast.parse(_text(path))
    for node in ast.walk(tree):  # a menu that goes round again after any exception must let us out
        if isinstance(node, ast.ExceptHandler) and (not node.type or "BaseException" in ast.dump(node.type)):
            node.type = ast.copy_location(ast.Name("Exception", ast.Load()), node)
    return [
        compile(ast.Module([node], []), path.name, "exec") for node in tree.body if isinstance(node, kinds)
    ]


class _AnySearch:
    """Stands in for the search module, whatever its functions are called, and notes what they are given."""

    __all__ = ("DFS", "DepthFirstSearch", "Search", "SearchNode", "depth_first_search", "dfs")

    def __init__(self) -> None:
        self._given: list[Any] = []

    def __getattr__(self, name: str) -> "_AnySearch":
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> "_AnySearch":
        for value in (*args, *kwargs.values()):
            if not isinstance(value, int | float | str | _AnySearch | None):
                self._given.append(value)
        problem = next((value for value in self._given if method_names(value)), None)
        if problem is not None and len(self._given) > 1:
            others = [value for value in self._given if value is not problem]
            raise _Begun(problem, others[-1] if others else problem)
        return self


def _watch(frame: FrameType, event: str, argument: object) -> None:
    """A search of the script's own begins when it first asks the problem about a state."""
    code = frame.f_code
    if event == "call" and code.co_argcount == 2 and any(m.fullmatch(code.co_name) for m in METHODS[:2]):
        problem, state = (frame.f_locals[name] for name in code.co_varnames[:2])
        if frame.f_back and frame.f_back.f_code.co_name != "__init__" and method_names(problem):
            raise _Begun(problem, state)


@contextmanager
def _replaced(names: dict[str, Any], **values: Any) -> Iterator[None]:
    before = {name: names[name] for name in values if name in names}
    names.update(values)
    try:
        yield
    finally:
        for name in values:
            del names[name]
        names.update(before)


def _importer(real: Callable[..., Any], search: _AnySearch) -> Callable[..., Any]:
    def load(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if NOT_A_LIBRARY not in (globals or ()):
            return real(name, globals, locals, fromlist, level)
        if "a1search" not in " ".join((name, *(fromlist or ()))).lower():
            with suppress(ImportError):
                return real(name, globals, locals, fromlist, level)
        return search

    return load


@contextmanager
def serving(module: ModuleType, square: Square, copies: int, piped: bool = False) -> Iterator[None]:
    """Meanwhile, every file that the code opens holds this square. With 0 copies, no line counts them."""
    text = format_squares([square] * copies) if copies else format_squares([square]).partition("\n")[2]
    Path(PUZZLE_FILE).write_text(text)

    def open_puzzle(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if NOT_A_LIBRARY not in sys._getframe(1).f_globals:
            return io.open(file, mode, *args, **kwargs)  # noqa: UP020 (`open` is this function)
        return io.StringIO(text if "r" in mode else "")

    def answer(prompt: object = "") -> str:
        asks_for_number = re.search(r"time|limit|second|number|many|index", str(prompt), re.IGNORECASE)
        return "1" if asks_for_number and "file" not in str(prompt).lower() else PUZZLE_FILE

    with (
        _replaced(vars(module)["__builtins__"], open=open_puzzle, input=input if piped else answer),
        _replaced(vars(sys), stdin=io.StringIO(text)),
    ):
        yield


def rehearse(module: ModuleType, script: Path, feed: Feed, square: Square) -> tuple[Any, Any]:
    """The problem and the first state that a script, the module's own or a driver, makes of this square."""
    builtins, search = vars(module)["__builtins__"], _AnySearch()
    scope = {"__name__": "__main__", "__file__": str(script), "__builtins__": builtins}
    scope[NOT_A_LIBRARY] = vars(module)[NOT_A_LIBRARY]
    own, before = Path(str(module.__file__)), sys.getprofile()
    # Through `import *`, a driver may count on an import that failed when the module was loaded.
    imports = [] if script == own else _statements(own, (ast.Import, ast.ImportFrom))
    statements = imports + _statements(script)
    with (
        serving(module, square, feed.copies, feed.piped),
        _replaced(vars(sys), argv=[str(script), *feed.arguments]),
        _replaced(builtins, __import__=_importer(builtins["__import__"], search)),
        # Helper modules have done their imports already, or failed to.
        _replaced(builtins, **dict.fromkeys(search.__all__, search)),
        _replaced(vars(A1Search), __getattr__=search.__getattr__),
    ):
        try:
            sys.setprofile(_watch)
            for statement in statements:
                with suppress(Exception):
                    exec(statement, scope)
        except _Begun as begun:
            # One driver may serve several questions.
            if script == own or module.__name__ in (type(made).__module__ for made in begun.args):
                return begun.args[0], begun.args[1]
        finally:
            sys.setprofile(before)
    raise LookupError("the script starts no search of this module's")
