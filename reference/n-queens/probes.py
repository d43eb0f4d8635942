"""Helpers that the tests run beside your notebook. They ask questions and report answers; the tests judge.

Here a queen is a column and a row, and a placement is a dict from columns to rows.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from difflib import get_close_matches
from functools import cache, cached_property, wraps
from itertools import combinations, count, permutations, product
from traceback import walk_tb
from types import FrameType, ModuleType
from typing import Any

import sympy
from util import constraint

Placement = dict[int, int]
Gaps = dict[int, tuple[int, ...]]
MOST_STEPS = 1_000_000  # of your own bytecode, for a question about 4 queens, which takes about a thousand
MOST_CALLS = 100_000  # of is_complete in one search: hundreds of times what these boards need
MOST_CALLS_UP_TO_FIVE = 10_000  # on boards whose every placement makes fewer nodes than this
CHECKS_PER_CALL = 20  # so that a search that only ever calls is_consistent is stopped too

_errors: list[NameError | AttributeError] = []  # what the notebook has raised in this test


class _GaveUp(BaseException):
    """Not an Exception, so that the notebook's own `except` lets it through."""


def ends(probe: Callable[..., Any], notebook: ModuleType, *args: Any) -> bool:
    """Does this probe end, with an answer or an error? A count of steps spares a wait for the time limit."""
    steps = count()

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_globals is not vars(notebook):
            return None
        frame.f_trace_opcodes = True  # a loop on one line is a single line
        if next(steps) > MOST_STEPS:
            raise _GaveUp
        return trace

    debugger = sys.gettrace()
    sys.settrace(debugger or trace)
    try:
        with suppress(Exception):
            probe(notebook, *args)
    except _GaveUp:
        return False
    finally:
        sys.settrace(debugger)
    return True


def _noting_errors(probe: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(probe)
    def run(*args: Any, **kwargs: Any) -> Any:
        try:
            return probe(*args, **kwargs)
        except (NameError, AttributeError) as error:
            _errors.append(error)
            raise

    return run


def misspelling(notebook: ModuleType) -> str:
    """An unknown name that the notebook has used, if it is very like one that exists."""
    for error in _errors:
        frame, _ = list(walk_tb(error.__traceback__))[-1]
        if frame.f_globals is not vars(notebook) or not error.name:
            continue
        if isinstance(error, AttributeError):
            known = dir(error.obj)
        else:
            known = [*frame.f_locals, *frame.f_globals, *frame.f_builtins]
        if close := get_close_matches(error.name, known, n=1, cutoff=0.8):
            return f"{frame.f_code.co_name} uses {error.name}, which may be meant for {close[0]}"
    return ""


def _symbols(rule: Any) -> list[sympy.Symbol]:
    return sorted(rule.free_symbols, key=str)


def _truths(rule: Any, symbols: Any, cases: Any) -> list[bool | None]:
    """What the rule says of each tuple of values; None where it is undecided."""
    answers = (rule.subs(dict(zip(symbols, values, strict=True))) for values in cases)
    return [bool(answer) if answer in (True, False) else None for answer in answers]


def generator_answers(notebook: ModuleType, name: str, cases: list[tuple[int, ...]]) -> list[Any]:
    """A generator's answers to the cases, for each order of its symbols, as their names tell us nothing."""
    generator = getattr(notebook, name)
    return [_truths(generator, order, cases) for order in permutations(_symbols(generator))]


def replace_generator(notebook: ModuleType, name: str, formula: str) -> None:
    """Give a generator another relation, in which s0, s1, ... stand for its symbols."""
    names = {f"s{i}": symbol for i, symbol in enumerate(_symbols(getattr(notebook, name)))}
    setattr(notebook, name, constraint(name, sympy.sympify(formula, locals=names)))
    _csp.cache_clear()


def _names_in(code: Any) -> set[str]:
    """The global names, and attributes, that compiled code mentions, in its comprehensions too."""
    return set(getattr(code, "co_names", ())).union(*map(_names_in, getattr(code, "co_consts", ())))


def _names_used(notebook: ModuleType) -> set[str]:
    """The names that the notebook's CSP mentions."""
    methods = vars(notebook.NQueensCSP).values()
    return set().union(*(_names_in(getattr(m, "__code__", None)) for m in methods))


@contextmanager
def _replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


def _csp_class(notebook: ModuleType) -> Any:
    """The notebook's class, with any symbol put back whose name a later cell reused: `for c in ...`.

    If loading had to skip that loop, the name has no value at all.
    """
    used = _names_used(notebook)
    for name in ("diffRow", "diffDiag"):
        generator = getattr(notebook, name, None)
        symbols = getattr(generator, "free_symbols", ())
        namesakes = {symbol.name: symbol for symbol in symbols if hasattr(notebook, symbol.name)}
        for key, symbol in getattr(generator, "symbols_by_name", namesakes).items():
            if key in used and not any(getattr(notebook, other, None) is symbol for other in used):
                setattr(notebook, key, symbol)
    return notebook.NQueensCSP


@cache
def _csp(notebook: ModuleType, n: int) -> Any:
    """One CSP of each size answers all of a test's questions, as some are slow to build."""
    return _csp_class(notebook)(n)


def _assignment(csp: Any, placement: Placement) -> dict[Any, int]:
    variables = list(csp.variables)
    return {variables[column]: row for column, row in placement.items()}


@_noting_errors
def describe(notebook: ModuleType, n: int) -> tuple[Any, int, list[list[Any]]]:
    """The CSP's size, its number of distinct variables, and each variable's domain."""
    csp = _csp(notebook, n)
    return csp.size, len(set(csp.variables)), [sorted(csp.domains[var]) for var in csp.variables]


@_noting_errors
def filed_constraints(notebook: ModuleType, n: int) -> list[list[Any]]:
    """For each column, its constraints: (two columns, the pairs of rows ruled out), or None if not binary."""
    csp = _csp(notebook, n)
    columns = {var: column for column, var in enumerate(csp.variables)}
    cases = list(product(range(n), repeat=2))

    def table(rule: Any) -> Any:
        symbols: set[Any] = getattr(rule, "free_symbols", set())
        if len(symbols) != 2 or not symbols <= columns.keys():
            return None
        pair = sorted(symbols, key=columns.__getitem__)
        answers = zip(cases, _truths(rule, pair, cases), strict=True)
        return tuple(columns[var] for var in pair), {rows for rows, answer in answers if answer is False}

    return [[table(rule) for rule in csp._constraints[var]] for var in columns]


def _behaviour(notebook: ModuleType) -> list[Any]:
    """All that a new CSP of 4 queens says about two of them, by is_consistent and by its constraints."""
    _csp.cache_clear()
    questions = [(j, b, {i: a}) for i, j in combinations(range(4), 2) for a in range(4) for b in range(4)]
    seen: list[Any] = []
    try:
        seen.append(ask_consistent(notebook, 4, questions))
        seen.append([sorted(map(repr, rules)) for rules in filed_constraints(notebook, 4)])
    except Exception as error:
        seen.append(type(error))
    _csp.cache_clear()
    return seen


def _held(thing: Any) -> Iterator[Any]:
    """Everything inside some lists, sets and dicts."""
    if isinstance(thing, dict | list | tuple | set | frozenset):
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from _held(item)
    else:
        yield thing


def needs_constraints(notebook: ModuleType) -> bool:
    """Does is_consistent miss two queens in one row, once `_constraints` is emptied?"""
    csp = _csp_class(notebook)(4)
    first, second, *_ = csp.variables
    held = csp._constraints
    if not list(_held(held)):
        return False
    try:
        if isinstance(held, dict):
            csp._constraints = {key: type(rules)() for key, rules in held.items()}
        else:
            csp._constraints = type(held)()
        return bool(csp.is_consistent(second, 0, {first: 0}))
    except Exception:  # it is kept in a form of the student's own, which we have broken or cannot empty
        return True


def keeps_constraints(notebook: ModuleType) -> bool:
    """Does `_constraints`, whatever its form, join every two columns or matter to is_consistent?"""
    csp = _csp_class(notebook)(4)
    scopes: list[set[Any]] = [getattr(rule, "free_symbols", set()) for rule in _held(csp._constraints)]
    joins_all = all(any({x, y} <= scope for scope in scopes) for x, y in combinations(csp.variables, 2))
    return joins_all or needs_constraints(notebook)


def uses_generator(notebook: ModuleType, name: str) -> bool:
    """Does the CSP depend on this generator or, if there is none by that name, on constraints at all?"""
    generator = getattr(notebook, name, None)
    if not getattr(generator, "free_symbols", None):
        return (hasattr(notebook, name) and name in _names_used(notebook)) or keeps_constraints(notebook)
    before = _behaviour(notebook)
    always_true = constraint(name, sympy.Ne(sum(_symbols(generator)), -1000))
    with _replaced(notebook, name, always_true):
        return _behaviour(notebook) != before


@_noting_errors
def ask_consistent(notebook: ModuleType, n: int, questions: list[tuple[int, int, Placement]]) -> list[bool]:
    """`is_consistent`'s answer to each (column, row, queens already placed)."""
    csp = _csp(notebook, n)
    variables = list(csp.variables)
    return [
        bool(csp.is_consistent(variables[c], row, _assignment(csp, placed))) for c, row, placed in questions
    ]


@_noting_errors
def ask_complete(notebook: ModuleType, n: int, placements: list[Placement]) -> list[bool]:
    """`is_complete`'s answer to each placement."""
    csp = _csp(notebook, n)
    return [bool(csp.is_complete(_assignment(csp, placed))) for placed in placements]


def infers(notebook: ModuleType) -> bool:
    """Does the CSP's `inference` do more than return a constant?"""
    inference = getattr(getattr(notebook, "NQueensCSP", None), "inference", None)
    return bool(getattr(getattr(inference, "__code__", None), "co_names", ()))


class GapCSP:
    """Our CSP, made from a table: two variables `d` places apart must not differ by any of `gaps[d]`."""

    def __init__(self, n: int, gaps: Gaps) -> None:
        self.size, self.gaps = n, gaps
        self.variables = sympy.symbols(f"x:{n}")
        self.domains = {x: set(range(n)) for x in self.variables}
        self.places = {x.name: place for place, x in enumerate(self.variables)}  # a symbol is slow to hash

    @cached_property
    def _constraints(self) -> dict[Any, set[Any]]:
        u, v = sympy.symbols("u v")
        avoid = {
            d: constraint("avoid", sympy.Ne(sympy.prod(u - v - gap for gap in gaps), 0))
            for d, gaps in self.gaps.items()
        }
        pairs = combinations(enumerate(self.variables), 2)
        rules = [avoid[j - i].subs({u: x, v: y}) for (i, x), (j, y) in pairs]
        return {x: {rule for rule in rules if x in rule.args} for x in self.variables}

    @property
    def constraints(self) -> list[Any]:
        return list(set().union(*self._constraints.values()))

    def is_complete(self, assignment: Any) -> bool:
        return not set(self.variables) - assignment.keys()

    def is_consistent(self, var: Any, value: Any, assignment: Any) -> bool:
        places, gaps = self.places, self.gaps
        here, value = places[var.name], int(value)
        for other, taken in assignment.items():
            if taken is not None and value - int(taken) in gaps.get(abs(here - places[other.name]), ()):
                return False
        return True

    def inference(self, *args: Any, **kwargs: Any) -> dict[Any, int]:
        return {}

    def show(self, assignment: Any) -> None:
        pass


class _Watch:
    """Counts a search's nodes, closes squares to it, and stops it if it runs away."""

    def __init__(self, n: int, most_nodes: int) -> None:
        self.most_nodes = most_nodes
        self.most_calls = MOST_CALLS_UP_TO_FIVE if n <= 5 else MOST_CALLS
        self.calls, self.checks = count(), count()
        self.nodes: set[Any] = set()
        self.closed: set[Any] = set()

    @contextmanager
    def over(self, kind: Any) -> Iterator[None]:
        """The class itself is changed, so that every CSP that the search copies or builds is watched too."""
        own_complete, own_consistent = kind.is_complete, kind.is_consistent

        def is_complete(csp: Any, assignment: Any, *args: Any, **kwargs: Any) -> Any:
            if self.most_nodes:
                self.nodes.add(frozenset(assignment.items()))
            if next(self.calls) > self.most_calls or len(self.nodes) > self.most_nodes:
                raise _GaveUp
            return own_complete(csp, assignment, *args, **kwargs)

        def is_consistent(csp: Any, *args: Any, **kwargs: Any) -> Any:
            if next(self.checks) > CHECKS_PER_CALL * self.most_calls:
                raise _GaveUp
            answer = own_consistent(csp, *args, **kwargs)
            if not self.closed:
                return answer
            if kwargs:
                args += tuple(kwargs[name] for name in ("var", "value") if name in kwargs)
            try:
                return False if args[:2] in self.closed else answer
            except TypeError:  # its arguments come in an order of its own, and one of these is a dict
                return answer

        with _replaced(kind, "is_complete", is_complete), _replaced(kind, "is_consistent", is_consistent):
            yield


@_noting_errors
def search(
    notebook: ModuleType, n: int, gaps: Gaps | None, open_rows: Any = None, most_nodes: int = 0
) -> tuple[Any, int]:
    """Run the notebook's search on our CSP with these gaps or, given None, on its own CSP.

    `open_rows` lists the rows open to each column. Gives the placement found, or whatever came back instead,
    and, with `most_nodes`, the number of nodes: the distinct assignments that `is_complete` was asked about.
    """
    watch = _Watch(n, most_nodes)
    csp: Any = _csp_class(notebook)(n) if gaps is None else GapCSP(n, gaps)
    variables = list(csp.variables)
    for var, rows in zip(variables, open_rows or (), strict=False):
        watch.closed |= {(var, row) for row in range(n) if row not in rows}
        csp.domains[var] = list(rows) if isinstance(csp.domains[var], list | range) else set(rows)
    with ExitStack() as watching:
        for kind in GapCSP, getattr(notebook, "NQueensCSP", None):
            if hasattr(kind, "is_complete") and hasattr(kind, "is_consistent"):
                watching.enter_context(watch.over(kind))
        try:
            found = notebook.backtracking_search(csp)
        except _GaveUp:
            return "no answer: the search was stopped, as it went on for too long", len(watch.nodes)
    if hasattr(found, "items"):
        found = {column: found[var] for column, var in enumerate(variables) if var in found}
    return found, len(watch.nodes)
