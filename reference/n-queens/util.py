"""Provided: `constraint` names a sympy relation, `displayBoard` draws queens, and `experiment` tries code.

You need only those three. The rest makes `subs` quick: sympy rebuilds an expression on every substitution, so
a constraint notes what has been put in place of each symbol, works out the answer in plain Python, and
remembers it.
"""

import math
import operator
import sys
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from numbers import Integral
from typing import Any

import sympy
from sympy import Basic, Function, Symbol
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

__all__ = ["constraint", "displayBoard", "experiment"]

Terms = dict[Symbol, Symbol | int]  # what now stands in place of each of a relation's symbols


def constraint(name: str, expr: Basic) -> Basic:
    """The relation `expr` as a named function of its free symbols, or its truth value if it has none."""
    if not isinstance(expr, Basic):
        raise TypeError(
            f"The constraint {name} needs a sympy relation, not {expr!r}. "
            "Python's == and != compare the symbols themselves, at once: use sympy's Eq and Ne."
        )
    if isinstance(expr, Constraint):
        expr = expr.expr
    if not expr.free_symbols:
        return expr
    made = _named(str(name)).of(expr, {symbol: symbol for symbol in sorted(expr.free_symbols, key=str)})
    # For grading, which puts a symbol back if a later cell has reused its name.
    callers = sys._getframe(1).f_globals.items()
    made.symbols_by_name = {
        key: held for key, held in callers if isinstance(held, Symbol) and held in made.args
    }
    return made


def displayBoard(locations: Iterable[tuple[int, int]], size: int) -> None:
    """Draw a board of `size` by `size` squares, with a queen on each (column, row). Row 0 is at the top."""
    import matplotlib.pyplot as plt

    lines = range(size)
    axes = plt.figure(figsize=(5, 5)).add_subplot(xticks=lines, yticks=lines, xlabel="column", ylabel="row")
    axes.imshow([[(column + row) % 2 for column in lines] for row in lines], cmap="YlOrBr", vmin=-0.4, vmax=2)
    for column, row in locations:
        axes.text(int(column), int(row), "\N{BLACK CHESS QUEEN}", size=220 / size, ha="center", va="center")
    plt.show()


def experiment(function: Callable[[], object]) -> Callable[[], object]:
    """Runs the function below `@experiment` at once, except in grading, which need not wait for it."""
    if "__fairmark__" not in globals():  # grading puts this name in each module that it loads
        function()
    return function


class Constraint(Function, Boolean):  # type: ignore[misc]
    """A relation that is not decided yet. It is truthy, hashable, and equal to neither True nor False."""

    _relation: Basic
    _terms: Terms
    _answers: dict[tuple[Any, ...], Basic]  # by what replaces each free symbol; None where nothing does
    symbols_by_name: dict[str, Symbol]

    @classmethod
    def of(cls, relation: Basic, terms: Terms) -> "Constraint":
        # Not cls(...): sympy's cache would make one object of two constraints that share a name and symbols.
        made: Constraint = Basic.__new__(cls, *[term for term in terms.values() if type(term) is not int])
        made._relation, made._terms, made._answers = relation, terms, {}
        return made

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def func(self) -> Any:
        """What sympy rebuilds it with, in `simplify` for one: a function with the name alone."""
        return Function(self.name)

    @cached_property
    def expr(self) -> Basic:
        """The relation, with every substitution so far."""
        return self._relation.xreplace({old: sympy.sympify(new) for old, new in self._terms.items()})

    def subs(self, *args: Any, **options: Any) -> Basic:
        """Substitute, as sympy does. Gives a constraint, or sympy's true or false once no symbol is free."""
        if len(args) == 2:
            args = ([args],)
        elif len(args) == 1 and not hasattr(args[0], "items") and isinstance(args[0], Iterable):
            args = (args[0] if isinstance(args[0], set) else list(args[0]),)  # a zip can be read only once
        try:
            return self._quick_subs(*args, **options)
        except (_NeedsSympy, ArithmeticError, TypeError, ValueError):
            pass
        return constraint(self.name, self.expr.subs(*args, **options))

    def _quick_subs(self, changes: Any, simultaneous: bool = False) -> Basic:
        """The usual case: symbols give way to whole numbers, or to other symbols that are left alone."""
        if type(changes) is not dict and not isinstance(changes, Mapping):
            changes = dict(reversed(list(changes)))  # of two values for a symbol, the first counts
        kinds = set(map(type, changes))
        if kinds == {str}:
            changes = {Symbol(name): new for name, new in changes.items()}
        elif not kinds <= _SYMBOLS:
            raise _NeedsSympy
        values: list[Any] = []
        for old in self._args:
            new = changes.get(old, old)
            if new is old:
                values.append(None)
            elif type(new) is int or (isinstance(new, Integral) and not isinstance(new, bool)):
                values.append(int(new))
            elif isinstance(new, Symbol) and (simultaneous or new not in changes):
                values.append(new)
            else:
                raise _NeedsSympy
        key = tuple(values)
        if key not in self._answers:
            self._answers[key] = self._given(dict(zip(self._args, values, strict=True)))
        return self._answers[key]

    def _given(self, values: dict[Any, Any]) -> Basic:
        """The constraint or truth value that is left, once its free symbols have these values."""
        terms = {
            symbol: term if values.get(term) is None else values[term] for symbol, term in self._terms.items()
        }
        evaluate, comparisons = _compiled(self._relation)
        free = {symbol for symbol, term in terms.items() if type(term) is not int}
        if not free:
            return sympy.true if evaluate(terms) else sympy.false
        # One comparison of several may settle the matter early, and so may a symbol that now appears twice.
        if any(map(free.isdisjoint, comparisons)) or len({terms[symbol] for symbol in free}) < len(free):
            raise _NeedsSympy
        return self.of(self._relation, terms)

    def _subs(self, *args: Any, **options: Any) -> Basic:
        """What sympy calls when the constraint is part of a larger expression."""
        return self.expr.subs(*args, **options)

    def _hashable_content(self) -> tuple[Basic, ...]:
        return (self._relation, *map(sympy.sympify, self._terms.values()))

    def __copy__(self) -> "Constraint":
        return self

    def __deepcopy__(self, memo: object) -> "Constraint":
        return self


class _NeedsSympy(Exception):
    """The quick way does not cover this substitution."""


_SYMBOLS = {Symbol, sympy.Dummy}
_OPERATIONS: dict[type, Callable[..., Any]] = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: lambda base, power: Fraction(base) ** operator.index(power),
    sympy.Abs: abs,
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    sympy.And: lambda *truths: all(truths),
    sympy.Or: lambda *truths: any(truths),
    sympy.Not: operator.not_,
}


@cache
def _named(name: str) -> type[Constraint]:
    """sympy prints a function under the name of its class."""
    return type(name, (Constraint,), {})


@lru_cache(maxsize=4096)
def _compiled(relation: Basic) -> tuple[Callable[[Terms], Any], list[set[Symbol]]]:
    """A function that evaluates the relation, and the symbols of each comparison in it."""
    comparisons = []

    def logic(part: Basic) -> None:
        if isinstance(part, Relational):
            comparisons.append(part.free_symbols)
        elif isinstance(part, sympy.And | sympy.Or | sympy.Not):
            for arg in part.args:
                logic(arg)
        else:
            raise _NeedsSympy

    logic(relation)
    return _evaluator(relation), comparisons


def _evaluator(expr: Basic) -> Callable[[Terms], Any]:
    if isinstance(expr, Symbol):
        return operator.itemgetter(expr)
    if isinstance(expr, sympy.Rational):
        number = int(expr) if expr.is_Integer else Fraction(expr.p, expr.q)
        return lambda terms: number
    if type(expr) not in _OPERATIONS:
        raise _NeedsSympy
    operation, operands = _OPERATIONS[type(expr)], [_evaluator(arg) for arg in expr.args]
    return lambda terms: operation(*[operand(terms) for operand in operands])
