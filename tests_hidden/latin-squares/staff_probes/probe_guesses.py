"""The ways of calling code that its own names and signatures suggest."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from inspect import signature
from io import StringIO
from itertools import product
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from probe_scripts import PUZZLE_FILE, method_names, serving
from probe_trees import blanks_in
from square_files import Square

Build = Callable[[Square], tuple[Any, Any]]  # gives the problem, and its first state


def _cells(given: type, blank: object, square: Square) -> list[list[Any]]:
    return [[given(value) if value else blank for value in row] for row in square]


STRINGS, MIXED = "strings with '_'", "numbers with '_'"
GRIDS: dict[str, Callable[[Square], Any]] = {
    "numbers with 0": partial(_cells, int, 0),
    STRINGS: partial(_cells, str, "_"),
    MIXED: partial(_cells, int, "_"),
    "numbers with None": partial(_cells, int, None),
    "numbers with -1": partial(_cells, int, -1),
    "strings with '0'": partial(_cells, str, "0"),
    "lines of text": lambda square: [" ".join(row) for row in _cells(str, "_", square)],
    "one list of numbers": lambda square: [value for row in square for value in row],
    "one list of strings": lambda square: [value for row in _cells(str, "_", square) for value in row],
    "tuples of numbers": lambda square: tuple(map(tuple, square)),
}
ARRAYS: dict[str, Callable[[Square], Any]] = {
    "an array of numbers": lambda square: sys.modules["numpy"].array(square),
    "an array of strings": lambda square: sys.modules["numpy"].array(_cells(str, "_", square), dtype="U3"),
}
OPEN_FILE = "an open file"
FILES = {"a file of examples": 1, "a file of one square": 0, OPEN_FILE: 0}  # the copies to serve
# `made` is whichever of the problem and the state is made first.
ARGUMENTS = ["square", "square N", "N square", "file", "N", "square blanks", "made", "made N", "N made", ""]
ROLES = {  # what a parameter's name says of it; any other name stands for the square
    "file": r"file|path|^f_?name$",
    "blanks": r"blank|empt|unass|unfill|missing",
    "N": r"^n$|size|order|dim|len|width",
    "nothing": r"parent|action",
    "made": r"problem",
}
STARTING = re.compile(r"(?i)init|start|first|root|state|create|make|build|new|set_?up")
HOLDING = re.compile(r"(?i)init|start|first|root|state|square|grid|board|puzzle|matrix")
PREPARING = re.compile(
    r"(?i)(?!print|show).*(init|set_?up|restrict|reduc|prun|remov|elimin|prep|domain|fill|ac_?3)"
)


class Call(NamedTuple):
    name: str
    arguments: tuple[str, ...] | None = None  # None for a plain value

    def __str__(self) -> str:
        return self.name if self.arguments is None else f"{self.name}({', '.join(self.arguments)})"


def _names_in(function: Any) -> list[str]:
    """The globals and attributes that a function mentions."""
    names: list[str] = []
    pending = [getattr(getattr(function, "__func__", function), "__code__", None)]
    while pending:
        if isinstance(code := pending.pop(), CodeType):
            names += code.co_names
            pending += code.co_consts
    return names


def _role(parameter: str) -> str:
    return next((role for role in ROLES if re.search(ROLES[role], parameter.lower())), "square")


def _calls(name: str, function: Any, skip: int = 0) -> Iterator[Call]:
    try:
        parameters = list(signature(function).parameters.values())[skip:]
    except (TypeError, ValueError):
        return
    required = [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    for arguments in dict.fromkeys([tuple(map(_role, required)), *(tuple(a.split()) for a in ARGUMENTS)]):
        if len(required) <= len(arguments) <= len(parameters):
            yield Call(name, arguments)


def _is_problem(name: str, value: Any) -> bool:
    """A state may have the three methods too, but its `actions` is given nothing except `self`."""
    names = method_names(value) if isinstance(value, type) else None
    code = getattr(getattr(value, names[1]), "__code__", None) if names else None
    return bool(names) and (code is None or code.co_varnames[: code.co_argcount] != ("self",))


class Guesses:
    def __init__(self, module: ModuleType) -> None:
        self.module = module
        helpers = [v for v in vars(module).values() if isinstance(v, ModuleType) and self.is_theirs(v)]
        self.modules = [module, *helpers]
        near = self.definitions(module)
        own = {name: value for name, value in near.items() if value.__module__ == module.__name__}
        far = {name: value for helper in helpers for name, value in self.definitions(helper).items()}
        self.tiers = [own, near, far]
        self.names = far | near
        classes = self.nearest(_is_problem)
        bases = {base for name in classes for base in self.names[name].__mro__[1:]}
        self.problems = [name for name in reversed(classes) if self.names[name] not in bases]
        if not self.problems and method_names(module):  # three plain functions
            self.problems, self.names[module.__name__] = [module.__name__], module

    def is_theirs(self, module: ModuleType | None) -> bool:
        file = Path(getattr(module, "__file__", None) or "")
        is_beside = file.parent == Path(str(self.module.__file__)).parent
        return is_beside and file.stem not in ("A1Search", "square_files")

    def definitions(self, module: ModuleType) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(module).items()
            if isinstance(value, type | FunctionType) and self.is_theirs(sys.modules.get(value.__module__))
        }

    def nearest(self, test: Callable[[str, Any], object]) -> list[str]:
        """A file's own definition hides what it imports from an earlier question."""
        found = ([name for name, value in tier.items() if test(name, value)] for tier in self.tiers)
        return next(filter(None, found), [])

    def first_states(self, problem: str) -> Iterator[Call]:
        kind = self.names[problem]
        members = {name: getattr(kind, name) for name in dir(kind) if not name.startswith("__")}
        three = method_names(kind) or ()
        for name, method in sorted(members.items(), key=lambda pair: "init" not in pair[0].lower()):
            if STARTING.search(name) and name not in three:
                is_method = isinstance(method, FunctionType) and method.__code__.co_varnames[:1] == ("self",)
                yield from _calls(f"problem.{name}", method, skip=is_method)
        for name in self.nearest(lambda name, value: not isinstance(value, type) and STARTING.search(name)):
            if not {"input", "argv"}.intersection(_names_in(self.names[name])):  # or it is the script
                yield from _calls(name, self.names[name])
        stored = [name for name in _names_in(kind.__init__) if name not in self.names]
        stored += [name for name, member in members.items() if not callable(member)]
        held = [Call(f"problem.{name}") for name in dict.fromkeys(stored) if HOLDING.search(name)]
        yield from (call for call in held if STARTING.search(call.name))
        classes = [name for name, value in self.names.items() if isinstance(value, type) and name != problem]
        for name in self.nearest(lambda name, _: name in classes and "state" in name.lower()) or classes:
            yield from _calls(name, self.names[name])
        yield from (*held, Call("square"), Call("problem"))

    def __iter__(self) -> Iterator[dict[str, Build]]:
        """Likeliest first. Each group makes the same calls, with each way of giving the square."""
        values = [value for module in self.modules for value in vars(module).values()]
        origins = [getattr(value, "__module__", None) or getattr(value, "__name__", "") for value in values]
        grids = [*GRIDS, *(ARRAYS if "numpy" in origins else ())]  # else a shallow copy() would pass as deep
        for name in self.problems:
            problems = [*_calls(name, self.names[name]), Call(name)]
            for problem, state in product(problems, self.first_states(name)):
                is_given = "square" in (*(problem.arguments or ()), *(state.arguments or ()), state.name)
                yield {
                    f"{problem} and {state}, given {form}": partial(self.build, problem, state, form)
                    for form in (grids if is_given else FILES)
                }

    def build(self, problem: Call, state: Call, form: str, square: Square) -> tuple[Any, Any]:
        steps = [("problem", problem), ("state", state)]
        with serving(self.module, square, FILES[form]) if form in FILES else nullcontext():
            file = StringIO(Path(PUZZLE_FILE).read_text()) if form == OPEN_FILE else PUZZLE_FILE
            grid = (GRIDS | ARRAYS).get(form, list)(square)
            given = {"square": grid, "N": len(square), "file": file, "blanks": blanks_in(square)}
            scope = SimpleNamespace(**self.names | given, nothing=None)
            for role, call in reversed(steps) if "made" in (problem.arguments or ()) else steps:
                value = attrgetter(call.name)(scope)
                if call.arguments is not None:
                    value = value(*(getattr(scope, argument) for argument in call.arguments))
                scope.made = vars(scope)[role] = value
        return scope.problem, scope.state

    def readers(self) -> Iterator[Callable[[Square], Any]]:
        """The ways to call each function that looks as if it reads a file of examples."""
        for name, function in self.names.items():
            if "split" in _names_in(function):
                for call, form in product(_calls(name, function), FILES):
                    yield partial(self.build, Call("nothing"), call, form)

    def loose_ends(self, about: str) -> str:
        """What the author's own script may have done, and this guess does not."""
        if len(self.problems) > 1:
            return f"There is more than one problem class: {', '.join(self.problems)}."
        if re.search(r"\b(blanks|nothing)\b", about):
            return "Some of its arguments are a guess."
        classes = [value for value in self.names.values() if isinstance(value, type)]
        members = [pair for kind in classes for base in kind.__mro__[:-1] for pair in vars(base).items()]
        functions = [(n, f) for n, f in (*members, *self.names.items()) if callable(f) and f not in classes]
        used = {*re.findall(r"\w+", about), *(method_names(self.names[self.problems[0]]) or ())}
        used |= {name for name, _ in functions if name.startswith("__")}
        while more := {other for name, f in functions if name in used for other in _names_in(f)} - used:
            used |= more
        for name, _ in functions:
            if name not in used and PREPARING.match(name):
                return f"Nothing that was run calls {name}, which may be part of the set-up."
        for name, value in (pair for module in self.modules for pair in vars(module).items()):
            if name in used and (name == "N" or not name.isupper()) and isinstance(value, int | list | dict):
                return f"The code may depend on the global {name}, which its script sets."
        return ""
