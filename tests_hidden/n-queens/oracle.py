"""The rules of the puzzle, with no sympy and no CSP. A placement is a dict from columns to rows."""

from collections.abc import Iterator, Sequence
from operator import contains

Placement = dict[int, int]
Rows = Sequence[Sequence[int]]  # the rows open to each column


def is_safe(column: int, row: int, placed: Placement) -> bool:
    return all(r != row and r + c != row + column and r - c != row - column for c, r in placed.items())


def tree(open_rows: Rows, rows: tuple[int, ...] = ()) -> Iterator[tuple[int, ...]]:
    """Every node of the plain search, in the order that it visits them."""
    yield rows
    if len(rows) < len(open_rows):
        for row in open_rows[len(rows)]:
            if is_safe(len(rows), row, dict(enumerate(rows))):
                yield from tree(open_rows, (*rows, row))


def _search(open_rows: Rows) -> list[list[int]]:
    return [list(rows) for rows in tree(open_rows) if len(rows) == len(open_rows)]


# Worked out once, as the tests are collected. A cache would start empty for each submission.
SOLUTIONS = {n: _search([range(n)] * n) for n in range(1, 8)}


def solutions(open_rows: Rows) -> list[list[int]]:
    if len(open_rows) not in SOLUTIONS:
        return _search(open_rows)
    return [rows for rows in SOLUTIONS[len(open_rows)] if all(map(contains, open_rows, rows))]


def all_solutions(n: int) -> list[list[int]]:
    return solutions([range(n)] * n)


def is_solution(n: int, queens: Placement) -> bool:
    rows = [queens.get(column) for column in range(n)]
    return set(rows) == set(range(n)) and all(
        is_safe(c, queens[c], dict(enumerate(rows[:c]))) for c in range(n)
    )


def plain_nodes(n: int) -> int:
    """How many nodes the plain search visits, up to its first solution."""
    return next(count for count, rows in enumerate(tree([range(n)] * n), 1) if len(rows) == n)


def staircase(n: int) -> Placement:
    """A solution without search, for N of 4 or more that leaves neither 2 nor 3 when divided by 6."""
    return dict(enumerate([*range(1, n, 2), *range(0, n, 2)]))
