"""Helpers that the tests run beside your notebook. They ask questions and report answers; the tests judge.

Here a queen is a column and a row, and a placement is a dict from columns to rows.
"""

from functools import cache, cached_property
from itertools import combinations, count, permutations, product
from types import ModuleType
from typing import Any

import sympy
from util import constraint

Placement = dict[int, int]
Gaps = dict[int, tuple[int, ...]]
MOST_CALLS = 100_000  # of is_complete in one search: hundreds of times what these boards need


def _symbols(rule: Any) -> list[sympy.Symbol]:
    return sorted(rule.free_symbols, key=str)


def _truths(rule: Any, symbols: Any, cases: Any) -> list[bool | None]:
    """What the rule says of each tuple of values; None where it is undecided."""
    answers = (rule.subs(dict(zip(symbols, values, strict=True))) for values in cases)
    return [bool(answer) if answer in (True, False) else None for answer in answers]


def arity(notebook: ModuleType, name: str) -> int:
    """How many symbols a generator has."""
    return len(getattr(notebook, name).free_symbols)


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


def _csp_class(notebook: ModuleType) -> Any:
    """The notebook's class, with any symbol put back whose name a later cell reused: `for c in ...`."""
    methods = vars(notebook.NQueensCSP).values()
    used = vars(notebook).keys() & set().union(*(_names_in(getattr(m, "__code__", None)) for m in methods))
    for name in ("diffRow", "diffDiag"):
        generator = getattr(notebook, name, None)
        namesakes = {symbol.name: symbol for symbol in getattr(generator, "free_symbols", ())}
        for key, symbol in getattr(generator, "symbols_by_name", namesakes).items():
            if key in used and not any(getattr(notebook, other) is symbol for other in used):
                setattr(notebook, key, symbol)
    return notebook.NQueensCSP


@cache
def _csp(notebook: ModuleType, n: int) -> Any:
    """One CSP of each size answers all of a test's questions, as some are slow to build."""
    return _csp_class(notebook)(n)


def _assignment(csp: Any, placement: Placement) -> dict[Any, int]:
    variables = list(csp.variables)
    return {variables[column]: row for column, row in placement.items()}


def describe(notebook: ModuleType, n: int) -> tuple[Any, int, list[list[Any]]]:
    """The CSP's size, its number of distinct variables, and each variable's domain."""
    csp = _csp(notebook, n)
    return csp.size, len(set(csp.variables)), [sorted(csp.domains[var]) for var in csp.variables]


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


def has_constraints(notebook: ModuleType, n: int) -> bool:
    """Does `_constraints` hold anything, in whatever form?"""
    held = _csp(notebook, n)._constraints
    return any(map(len, held.values() if hasattr(held, "values") else [held]))


def ask_consistent(notebook: ModuleType, n: int, questions: list[tuple[int, int, Placement]]) -> list[bool]:
    """`is_consistent`'s answer to each (column, row, queens already placed)."""
    csp = _csp(notebook, n)
    variables = list(csp.variables)
    return [
        bool(csp.is_consistent(variables[c], row, _assignment(csp, placed))) for c, row, placed in questions
    ]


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
        self.places = {x: place for place, x in enumerate(self.variables)}

    @cached_property
    def _constraints(self) -> dict[Any, set[Any]]:
        u, v = sympy.symbols("u v")
        avoid = {
            d: constraint("avoid", sympy.Ne(sympy.prod(u - v - gap for gap in gaps), 0))
            for d, gaps in self.gaps.items()
        }
        pairs = combinations(self.variables, 2)
        rules = [avoid[self.places[y] - self.places[x]].subs({u: x, v: y}) for x, y in pairs]
        return {x: {rule for rule in rules if x in rule.args} for x in self.variables}

    @property
    def constraints(self) -> list[Any]:
        return list(set().union(*self._constraints.values()))

    def is_complete(self, assignment: Any) -> bool:
        return not self.places.keys() - assignment.keys()

    def is_consistent(self, var: Any, value: Any, assignment: Any) -> bool:
        here, value = self.places[var], int(value)
        for other, taken in assignment.items():
            if taken is not None and value - int(taken) in self.gaps.get(abs(here - self.places[other]), ()):
                return False
        return True

    def inference(self, *args: Any, **kwargs: Any) -> dict[Any, int]:
        return {}

    def show(self, assignment: Any) -> None:
        pass


class _GaveUp(BaseException):
    """Not an Exception, so that the search's own `except` lets it through."""


def search(
    notebook: ModuleType, n: int, gaps: Gaps | None, open_rows: Any = None, most_nodes: int = 0
) -> tuple[Any, int]:
    """Run the notebook's search on our CSP with these gaps or, given None, on its own CSP.

    `open_rows` lists the rows open to each column. Gives the placement found, or whatever came back instead,
    and, with `most_nodes`, the number of nodes: the distinct assignments that `is_complete` was asked about.
    """
    nodes, calls = set(), count()

    # A subclass rather than patched methods, so that copies of the CSP are watched too.
    class CSP(_csp_class(notebook) if gaps is None else GapCSP):  # type: ignore[misc]
        def is_complete(self, assignment: Any, *args: Any, **kwargs: Any) -> Any:
            if most_nodes:
                nodes.add(frozenset(assignment.items()))
            if next(calls) > MOST_CALLS or len(nodes) > most_nodes:
                raise _GaveUp
            return super().is_complete(assignment, *args, **kwargs)

        def is_consistent(self, *args: Any, **kwargs: Any) -> Any:
            answer = super().is_consistent(*args, **kwargs)
            if not closed:
                return answer
            square = (*args, *(kwargs[name] for name in ("var", "value") if name in kwargs))[:2]
            return False if all(part.__hash__ for part in square) and square in closed else answer

    closed: set[Any] = set()
    csp = CSP(n) if gaps is None else CSP(n, gaps)
    variables = list(csp.variables)
    for var, rows in zip(variables, open_rows or (), strict=False):
        closed |= {(var, row) for row in range(n) if row not in rows}
        csp.domains[var] = list(rows) if isinstance(csp.domains[var], list | range) else set(rows)
    try:
        found = notebook.backtracking_search(csp)
    except _GaveUp:
        return "no answer: the search was stopped, as it went on for too long", len(nodes)
    if hasattr(found, "items"):
        found = {column: found[var] for column, var in enumerate(variables) if var in found}
    return found, len(nodes)
