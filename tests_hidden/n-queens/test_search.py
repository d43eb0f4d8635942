"""The search, on a CSP of ours, so that a fault in the student's CSP costs nothing here.

A search may also lean on its own CSP: on a method that ours lacks, or on an `is_consistent` that makes the
assignment. So one that fails on ours has a second chance on its own.

One slip is charged once: test_no_slips charges for what probe_slips mends, and the other tests try the
mended search.
"""

from fractions import Fraction
from functools import partial
from random import Random

import model
import n_queens
import oracle
import pytest
from test_public import check_answer, check_ends, either, gaps, on_either_csp, passes

basics = pytest.mark.needs("test_finds_a_solution")
backtracking_ends = pytest.mark.needs("test_backtracking_ends")
BONUS_BOARDS = (8, 9, 10)
PLAIN_NODES = sum(map(oracle.plain_nodes, BONUS_BOARDS))


def solve(student, boards, own):
    """A board is N, or a list of the rows open to each column."""
    # A CSP that infers may keep domains of its own making, where we cannot close squares.
    can_close = not (own and student.probes.infers(n_queens))
    for board in boards:
        n, open_rows = (board, None) if isinstance(board, int) else (len(board), board if can_close else None)
        found, _ = student.probes.search(n_queens, n, None if own else gaps(n), open_rows)
        if open_rows or n < 8:
            check_answer(
                student, n, found, oracle.solutions(open_rows) if open_rows else oracle.all_solutions(n)
            )
        else:
            check_solution(n, found)


def check_solution(n, found):
    assert isinstance(found, dict), f"N = {n} has a solution, but the search gave {found}"
    assert oracle.is_solution(n, found), f"the queens at {found} are no solution for N = {n}"


def mend(student):
    """Mend the search for the rest of this test. Says what was wrong with it."""
    return student.load("probe_slips").mend(n_queens, [(n, gaps(n)) for n in (5, 4, 3)])


def despite_slips(student, check):
    """Run a check, and again on the mended search. If a name is still in doubt, a person looks."""
    with model.misspellings_go_to_a_person(student):
        try:
            check()
        except Exception:
            slips = mend(student)
            if not (slips["is_wrapped"] or slips["undefined"]):
                raise
            student.remark("This test tried the search again, with its slip mended.")
            if not slips["undefined"]:
                check()
            elif not passes(check):
                student.review(
                    f"The search uses {slips['undefined'][0]}, which is not defined. Charge for that once, "
                    "and judge the rest by reading it."
                )


def check_search(student, boards):
    on_either_csp(student, partial(solve, student, boards))


def judge_search(student, boards):
    despite_slips(student, partial(check_search, student, boards))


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


@pytest.mark.question("search", weight=1)
@pytest.mark.needs("test_search_ends")
@pytest.mark.hint("Give a variable a consistent value, search on from there, and pass a solution back up.")
def test_finds_a_solution(student):
    """The search solves 5 queens, which needs little or no backtracking, or else 8."""
    five, eight = partial(check_search, student, [5]), partial(check_search, student, [8])
    despite_slips(student, partial(either, five, eight))


@pytest.mark.question("search", weight=3)
@basics
@pytest.mark.hint("backtracking_search returns a dict or None, with no counts beside it. Check every name.")
def test_no_slips(student):
    """The search adds nothing to its answer, and meets no undefined name, on 3 to 5 queens."""
    slips = mend(student)
    assert not slips["is_wrapped"], "the answer comes inside a tuple or a list"
    assert not slips["undefined"], f"these names are not defined: {slips['undefined']}"


@pytest.mark.question("search", weight=3)
@basics
@pytest.mark.hint("When the search below a value fails, undo that value and try the next.")
def test_eight_queens(student):
    """The search solves 8 queens."""
    judge_search(student, [8])


@pytest.mark.question("search", weight=4)
@basics
@backtracking_ends
@pytest.mark.hint(
    "Undo a value that leads nowhere, and take N from the CSP, not from a global or a constant."
)
def test_other_boards(student):
    """The search backs out of dead ends on other boards."""
    judge_search(student, [4, 5, 6, 7])


@pytest.mark.question("search", weight=4)
@basics
@backtracking_ends
@pytest.mark.hint("When no value works, return None, and not the assignment so far.")
def test_no_solution(student, rng):
    """The search returns None when there is no solution."""
    judge_search(student, [2, 3, closing(4, {(3, 1)}), leaving_only(6, None, rng)])


@pytest.mark.question("search", weight=4)
@basics
@pytest.mark.limits(cpu_seconds=30)
@pytest.mark.hint("Try every value in csp.domains[var], the first and last too, and let the CSP judge each.")
def test_closed_squares(student, rng):
    """The search finds a solution when closed squares leave very few."""
    halves = [(n, rows) for n in (5, 6) for rows in oracle.all_solutions(n) if rows[0] < n / 2]
    # Some boards are the same for every seed, so that no lucky draw hides a faulty undo.
    draws = (Random(0), Random(1), rng)
    judge_search(student, [leaving_only(n, rows, draw) for draw in draws for n, rows in halves])


@pytest.mark.question("search", weight=2)
@basics
@pytest.mark.limits(cpu_seconds=30)
@pytest.mark.hint("Does the search assume a small N, or stop after a fixed depth or number of steps?")
def test_large_search(student):
    """The search solves a large board with few squares open."""
    judge_search(student, [[sorted({row, 11 - row}) for row in oracle.staircase(12).values()]])


@pytest.mark.question("search", weight=1)
@basics
@pytest.mark.limits(cpu_seconds=1)
@pytest.mark.hint("Try N = 1: its one queen goes in row 0.")
def test_one_queen(student):
    """The search solves a board of one square."""

    def check():
        check_search(student, [1])
        check_ends(student, student.probes.describe, 1)
        if passes(model.check_one_square, student):
            solve(student, [1], own=True)

    despite_slips(student, check)


@pytest.mark.question("search", weight=10)
@basics
@pytest.mark.needs("test_backtracking_ends", "test_is_complete_ends", "test_is_consistent_ends")
@pytest.mark.limits(cpu_seconds=30)
@pytest.mark.hint(
    "This needs your NQueensCSP. Does is_consistent leave a value in the assignment, or do inference or "
    "the search prune a domain and never restore it? Do your variables share one domain?"
)
def test_together(student):
    """Your search and your CSP work together."""
    boards = [2, 3, 4, 5, 6, 7]

    def fault_lies_in_the_model():
        student.probes.describe(n_queens, 4)  # there must be a CSP to speak of
        assert not passes(model.check_small_boards, student)
        solve(student, boards, own=False)

    despite_slips(student, partial(either, partial(solve, student, boards, True), fault_lies_in_the_model))


def check_nodes(student, share):
    """Over the bonus boards, the search visits at most this share of the plain search's nodes."""

    def count(own):
        left = int(share * PLAIN_NODES)
        for n in BONUS_BOARDS:
            found, nodes = student.probes.search(n_queens, n, None if own else gaps(n), most_nodes=left)
            assert nodes >= n // 2 or nodes > left, "the search does not ask is_complete about each node"
            left -= nodes
            assert left >= 0, "too many nodes"
            check_solution(n, found)

    # Without inference or methods of its own, its CSP would give the same count, at far greater cost.
    if student.probes.infers(n_queens) or not passes(solve, student, [4], False):
        on_either_csp(student, count)
    else:
        count(own=False)


@pytest.mark.question("heuristics")
@pytest.mark.needs("test_no_slips", "test_eight_queens", "test_other_boards", "test_no_solution")
@pytest.mark.needs("test_closed_squares", "test_large_search", "test_together")  # a fault can skip nodes too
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
