"""What each question's states and trees must be, worked out from the grid alone."""

from functools import lru_cache
from itertools import groupby

from probe_trees import GOAL, UNSEEN, blanks_in

remember = lru_cache(maxsize=50_000)
RULES = ("q1", "q3", "q4", "ac3")  # q2's tree is q1's


def frozen(square):
    return tuple(map(tuple, square))


def filled(grid, cell, value):
    r, c = cell
    return (*grid[:r], (*grid[r][:c], value, *grid[r][c + 1 :]), *grid[r + 1 :])


def is_completion(puzzle, grid):
    n = len(puzzle)
    if [len(row) for row in grid] != [n] * n:
        return False
    cells = [(r, c, grid[r][c]) for r in range(n) for c in range(n)]
    if not all(value in range(1, n + 1) and puzzle[r][c] in (0, value) for r, c, value in cells):
        return False
    return len({(r, value) for r, _, value in cells}) == len({(c, value) for _, c, value in cells}) == n * n


def unused(grid, cell):
    r, c = cell
    return {v for v in range(1, len(grid) + 1) if v not in grid[r] and all(row[c] != v for row in grid)}


@remember
def completions(grid):
    for cell in blanks_in(grid)[:1]:
        return [found for value in unused(grid, cell) for found in completions(filled(grid, cell, value))]
    return [grid]


@remember
def domains(rule, puzzle, grid):
    """The domain of each blank that is left; None if the state is inconsistent."""
    blanks = blanks_in(grid)
    if rule in ("q1", "q2"):
        return {cell: set(range(1, len(grid) + 1)) for cell in blanks}
    if rule == "q3":
        return {cell: unused(puzzle, cell) for cell in blanks}
    found = {cell: unused(grid, cell) for cell in blanks}
    arcs = []
    if rule == "ac3":
        arcs = [(x, y) for x in blanks for y in blanks if (x[0] == y[0]) != (x[1] == y[1])]
    while unsupported := [(x, v) for x, y in arcs for v in found[x] if not found[y] - {v}]:
        for x, v in unsupported:
            found[x].discard(v)
    return found if all(found.values()) else None


def _lines(cells, axis):
    ordered = sorted(cells, key=lambda cell: cell[axis])
    return [list(line) for _, line in groupby(ordered, key=lambda cell: cell[axis])]


# Each habit gives the sets of blanks that a node may branch on. The handout names the first two. The others
# find the same completions, and come of a `break` that leaves only one of two loops, or of an unbroken tie.
HABITS = {
    "one blank": lambda left: [[cell] for cell in left],
    "every blank": lambda left: [list(left)],
    "a whole line": lambda left: _lines(left, 0) + _lines(left, 1),
    "one in each line": lambda left: [
        [line[end] for line in _lines(left, a)] for a in (0, 1) for end in (0, -1)
    ],
    "the smallest domains": lambda left: [[c for c in left if len(left[c]) == min(map(len, left.values()))]],
}


def _pair_off(subtrees, grids, fits):
    """Whether each subtree can have a grid of its own, by augmenting paths."""
    owner = {}

    def place(index, tried):
        for grid in sorted(grids, key=owner.__contains__):
            if grid not in tried and fits(grid, subtrees[index]):
                tried.add(grid)
                if grid not in owner or place(owner[grid], tried):
                    owner[grid] = index
                    return True
        return False

    return len(subtrees) == len(grids) and all(place(index, set()) for index in range(len(subtrees)))


@remember
def _grows(rule, habit, any_goals, puzzle, grid, tree):
    if not blanks_in(grid) and any_goals:
        return tree in (GOAL, (), UNSEEN)
    if not blanks_in(grid) and is_completion(puzzle, grid):
        return tree == GOAL
    if not isinstance(tree, tuple):
        return tree == UNSEEN
    if not (left := domains(rule, puzzle, grid)):
        return not tree
    return any(
        _pair_off(
            tree,
            [filled(grid, cell, value) for cell in cells for value in left[cell]],
            lambda child, subtree: _grows(rule, habit, any_goals, puzzle, child, subtree),
        )
        for cells in HABITS[habit](left)
    )


def explains(rule, puzzle, tree, any_goals=False):
    """Whether some order of the blanks gives exactly this tree, under the question's rule for domains.

    With `any_goals`, it does not matter which full squares are called goals.
    """
    return any(_grows(rule, habit, any_goals, puzzle, puzzle, tree) for habit in HABITS)


@remember
def size_range(rule, puzzle, grid):
    """The fewest and the most nodes below a grid, over all orders of the blanks, one blank at a time."""
    choices = [
        [size_range(rule, puzzle, filled(grid, cell, value)) for value in domain]
        for cell, domain in (domains(rule, puzzle, grid) or {}).items()
    ]
    fewest = min((sum(low for low, _ in children) for children in choices), default=0)
    return 1 + fewest, 1 + max((sum(high for _, high in children) for children in choices), default=0)
