"""Helpers that the tests run beside your models. They report what the library finds; the tests judge."""

from collections.abc import Sequence
from typing import Any

from constraint import AllDifferentConstraint, OptimizedBacktrackingSolver, Problem


class _Solver(OptimizedBacktrackingSolver):  # type: ignore[misc]
    """The library's default leaves helper variables until last, which makes some right models very slow."""

    def getSortedVariables(self, domains: dict[Any, Any], vconstraints: dict[Any, Any]) -> list[Any]:
        return sorted(domains, key=lambda variable: (len(domains[variable]), -len(vconstraints[variable])))


def checked(problem: Any) -> Problem:
    """The problem, with the solver that grading uses, whichever the model chose."""
    if not isinstance(problem, Problem):
        raise TypeError(f"a model must return a Problem, not a {type(problem).__name__}")
    problem.setSolver(_Solver())
    return problem


def solutions(problem: Any, variables: list[Any], most: int, ordered: bool = True) -> set[Any]:
    """Up to `most` different answers: the values of these variables, as tuples or else as frozensets."""
    if missing := [variable for variable in variables if variable not in checked(problem)._variables]:
        raise LookupError(f"the model lacks the answer variables {missing}")
    found: set[Any] = set()
    for solution in problem.getSolutionIter():
        values = tuple(solution[variable] for variable in variables)
        found.add(values if ordered else frozenset(values))
        if len(found) == most:
            break
    return found


def scopes(problem: Any, variables: list[Any]) -> list[tuple[bool, int, set[Any]]]:
    """For each constraint: is it an all-different, how many variables has it, and which of these?"""
    _, constraints, _ = checked(problem)._getArgs()
    return [
        (isinstance(rule, AllDifferentConstraint), len(set(scope)), set(scope) & set(variables))
        for rule, scope in constraints or ()
    ]


def guesses(problem: Any, order: Sequence[Any], most: int) -> int:
    """How many assignments to the first 1, 2, 3, ... variables break no constraint. Stops past `most`."""
    domains, _, rules = checked(problem)._getArgs()
    if len(order) != len(domains) or set(order) != set(domains):
        raise ValueError(f"the order must name each of these variables once: {list(domains)}")
    count = 0
    level: list[dict[Any, Any]] = [{}]
    for variable in order:
        longer = ({**partial, variable: value} for partial in level for value in domains[variable])
        level = [
            guess for guess in longer if all(rule(scope, domains, guess) for rule, scope in rules[variable])
        ]
        count += len(level)
        if count > most:
            break
    return count
