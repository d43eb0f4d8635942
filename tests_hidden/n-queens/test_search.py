"""The search, on a CSP of ours, so that a fault in the student's CSP costs nothing here.

A search may also lean on its own CSP: on a method that ours lacks, or on an `is_consistent` that makes the
assignment. So one that fails on ours has a second chance on its own.
"""

from fractions import Fraction

import model
import oracle
import pytest
from test_public import NOTEBOOK, check_answer, either, gaps

basics = pytest.mark.needs("test_finds_a_solution")
BONUS_BOARDS = (8, 9, 10)


def solve(student, boards, own):
    """A board is N, or a list of the rows open to each column."""
    notebook = student.load(NOTEBOOK)
    # A CSP that infers may keep domains of its own making, where we cannot close squares.
    can_close = not (own and student.probes.infers(notebook))
    for board in boards:
        n, open_rows = (board, None) if isinstance(board, int) else (len(board), board if can_close else None)
        found, _ = student.probes.search(notebook, n, None if own else gaps(n), open_rows)
        if open_rows or n < 8:
            check_answer(
                student, n, found, oracle.solutions(open_rows) if open_rows else oracle.all_solutions(n)
            )
        else:
            check_solution(n, found)


def check_solution(n, found):
    assert isinstance(found, dict), f"N = {n} has a solution, but the search gave {found}"
    assert oracle.is_solution(n, found), f"the queens at {found} are no solution for N = {n}"


def check_search(student, boards):
    either(lambda: solve(student, boards, own=False), lambda: solve(student, boards, own=True))


def closing(n, squares):
    """The board less these squares and their mirror images, so that a search may rely on its symmetry."""
    return [[r for r in range(n) if squares.isdisjoint({(c, r), (c, n - 1 - r)})] for c in range(n)]


def leaving_only(n, kept, rng):
    """A board on which each solution has a square closed, except for `kept` and its mirror image."""
    squares = set()
    for rows in oracle.all_solutions(n):
        if spare := [(c, r) for c, r in enumerate(rows) if not kept or kept[c] not in (r, n - 1 - r)]:
            squares.add(rng.choice(spare))
    return closing(n, squares)


@pytest.mark.question("search", weight=4)
@pytest.mark.hint("Give a variable a consistent value, search on from there, and pass a solution back up.")
def test_finds_a_solution(student):
    """The search solves 5 queens, which needs little or no backtracking, or else 8."""
    either(lambda: check_search(student, [5]), lambda: check_search(student, [8]))


@pytest.mark.question("search", weight=3)
@basics
@pytest.mark.hint("When the search below a value fails, undo that value and try the next.")
def test_eight_queens(student):
    """The search solves 8 queens."""
    check_search(student, [8])


@pytest.mark.question("search", weight=4)
@basics
@pytest.mark.hint(
    "Undo a value that leads nowhere, and take N from the CSP, not from a global or a constant."
)
def test_other_boards(student):
    """The search backs out of dead ends on other boards."""
    check_search(student, [4, 5, 6, 7])


@pytest.mark.question("search", weight=4)
@basics
@pytest.mark.hint("When no value works, return None, and not the assignment so far.")
def test_no_solution(student, rng):
    """The search returns None when there is no solution."""
    check_search(student, [2, 3, closing(4, {(3, 1)}), leaving_only(6, None, rng)])


@pytest.mark.question("search", weight=4)
@basics
@pytest.mark.hint("Try every value in csp.domains[var], the first and last too, and let the CSP judge each.")
def test_closed_squares(student, rng):
    """The search finds a solution when closed squares leave very few."""
    halves = [(n, rows) for n in (5, 6) for rows in oracle.all_solutions(n) if rows[0] < n / 2]
    check_search(student, [leaving_only(n, rows, rng) for n, rows in halves])


@pytest.mark.question("search", weight=2)
@basics
@pytest.mark.limits(cpu_seconds=30)
@pytest.mark.hint("Does the search assume a small N, or stop after a fixed depth or number of steps?")
def test_large_search(student):
    """The search solves a large board with few squares open."""
    check_search(student, [[sorted({row, 11 - row}) for row in oracle.staircase(12).values()]])


@pytest.mark.question("search", weight=1)
@basics
@pytest.mark.hint("Try N = 1: its one queen goes in row 0.")
def test_one_queen(student):
    """The search solves a board of one square."""
    check_search(student, [1])
    if model.passes(model.check_one_square, student):
        solve(student, [1], own=True)


@pytest.mark.question("search", weight=10)
@basics
@pytest.mark.limits(cpu_seconds=30)
@pytest.mark.hint(
    "This needs your NQueensCSP. Does is_consistent leave a value in the assignment, or do inference or "
    "the search prune a domain and never restore it? Do your variables share one domain?"
)
def test_together(student):
    """Your search and your CSP work together."""
    boards = [2, 3, 4, 5, 6, 7]

    def fault_lies_in_the_model():
        student.probes.describe(student.load(NOTEBOOK), 4)  # there must be a CSP to speak of
        assert not model.passes(model.check_small_boards, student)
        solve(student, boards, own=False)

    either(lambda: solve(student, boards, own=True), fault_lies_in_the_model)


def check_nodes(student, share):
    """Over the bonus boards, the search visits at most this share of the plain search's nodes."""
    notebook = student.load(NOTEBOOK)

    def count(own):
        left = int(share * sum(map(oracle.plain_nodes, BONUS_BOARDS)))
        for n in BONUS_BOARDS:
            found, nodes = student.probes.search(notebook, n, None if own else gaps(n), most_nodes=left)
            assert nodes >= n // 2, "the search does not ask is_complete about each node"
            left -= nodes
            assert left >= 0, "too many nodes"
            check_solution(n, found)

    def on_its_own():
        # Without inference or methods of its own, its CSP would give the same count, at far greater cost.
        assert student.probes.infers(notebook) or not model.passes(solve, student, [4], False)
        count(own=True)

    either(lambda: count(own=False), on_its_own)


@pytest.mark.question("heuristics")
@pytest.mark.needs("test_eight_queens")
@pytest.mark.hint("Which variable is most likely to fail? Call csp.is_complete at each node, to be counted.")
def test_three_quarters_of_the_nodes(student):
    """At most three quarters of the plain search's nodes."""
    check_nodes(student, Fraction(3, 4))


@pytest.mark.question("heuristics")
@pytest.mark.needs("test_three_quarters_of_the_nodes")
@pytest.mark.hint("Which value is most likely to succeed? Try that one first.")
def test_half_of_the_nodes(student):
    """At most half of the plain search's nodes."""
    check_nodes(student, Fraction(1, 2))


@pytest.mark.question("heuristics")
@pytest.mark.needs("test_half_of_the_nodes")
@pytest.mark.hint("Combine a good choice of variable with a good order of values.")
def test_a_third_of_the_nodes(student):
    """At most a third of the plain search's nodes."""
    check_nodes(student, Fraction(1, 3))
