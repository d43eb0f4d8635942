"""Examples of what is expected. They carry no marks: the hidden tests ask the same things more thoroughly."""

from contextlib import suppress
from functools import partial

import n_queens
import pytest

SOLUTIONS = {  # all of them, as the row of each column's queen
    3: [],
    4: [[1, 3, 0, 2], [2, 0, 3, 1]],
    6: [[1, 3, 5, 0, 2, 4], [2, 5, 1, 4, 0, 3], [3, 0, 4, 1, 5, 2], [4, 2, 0, 5, 3, 1]],
}


def gaps(n):
    """The table that makes our CSP the N-queens problem."""
    return {d: (-d, 0, d) for d in range(1, n)}


def either(*checks):
    """Pass if one of the checks does, or else fail as the first did."""
    failures = []
    for check in checks:
        try:
            return check()
        except Exception as failure:
            failures.append(failure)
    raise failures[0]


def passes(check, *args):
    with suppress(Exception):
        check(*args)
        return True
    return False


def on_either_csp(student, check):
    """Run `check(own=False)` and, if need be, `check(own=True)`. A member that our CSP lacks is no fault."""
    try:
        check(own=False)
    except AssertionError as wrong_answer:
        if not passes(partial(check, own=True)):
            raise wrong_answer from None
    except Exception:
        if not passes(student.probes.describe, n_queens, 4):
            raise
        check(own=True)


def check_through_the_csp(student, name, cases):
    """A generator of another form is right if the CSP depends on it, and answers rightly."""
    check_consistent(student, 4, cases)
    assert student.probes.uses_generator(n_queens, name), f"the CSP does not use {name}"


def arity(name):
    """How many symbols a generator has."""
    return len(getattr(n_queens, name).free_symbols)


def check_generator(student, name, examples):
    """`examples` maps each number of symbols allowed to a dict from their values to the right answer."""
    count = arity(name)
    assert count in examples, f"{name} has {count} symbols, not {' or '.join(map(str, examples))}"
    answers = student.probes.generator_answers(n_queens, name, list(examples[count]))
    assert list(examples[count].values()) in answers, (
        f"in no order of its symbols does {name} give {examples[count]}"
    )


def draw(student, n, queens, caption, marked=()):
    rows = [["Q" if queens.get(column) == row else "" for column in range(n)] for row in range(n)]
    student.show(rows, caption, marked=list(marked))


def check_consistent(student, n, cases):
    """Each case is (column, row, queens already placed, the right answer)."""
    answers = student.probes.ask_consistent(n_queens, n, [case[:3] for case in cases])
    for (column, row, placed, expected), answer in zip(cases, answers, strict=True):
        if answer is not expected:
            draw(student, n, {**placed, column: row}, "The marked queen is the new one", [(row, column)])
        assert answer is expected, (
            f"with N = {n} and queens at {placed} (column: row), is_consistent says {answer} "
            f"of row {row} in column {column}"
        )


def check_answer(student, n, found, solutions):
    """`found` must be one of the solutions, or say that there is none."""
    if not solutions:
        assert found is None or found is False, f"N = {n} has no solution here, but the search gave {found}"
        return
    assert isinstance(found, dict), f"N = {n} has a solution, but the search gave {found}"
    is_right = [found.get(column) for column in range(n)] in solutions
    if not is_right:
        draw(student, n, found, "What the search returned")
    assert is_right, f"the queens at {found} (column: row) are no solution for N = {n}"


def check_search(student, n, own):
    found, _ = student.probes.search(n_queens, n, None if own else gaps(n))
    check_answer(student, n, found, SOLUTIONS[n])


def check_ends(student, probe, n, *args):
    if not student.probes.ends(probe, n_queens, n, *args):
        pytest.fail(f"With N = {n}, it was still running after {student.probes.MOST_STEPS:,} steps.")


def ends(question):
    """Marks a test that only an endless loop fails. Others need it, so that the loop is waited for once."""

    def mark(test):
        test = pytest.mark.hint("Look for a loop that never ends.")(test)
        return pytest.mark.question(question, weight=0)(pytest.mark.limits(cpu_seconds=2)(test))

    return mark


@ends("csp")
def test_constructor_ends(student):
    """NQueensCSP(4) does not run for ever."""
    check_ends(student, student.probes.describe, 4)


@ends("csp")
@pytest.mark.needs("test_constructor_ends")
def test_is_complete_ends(student):
    """is_complete does not run for ever."""
    check_ends(student, student.probes.ask_complete, 4, [{}, {0: 1, 1: 3, 2: 0, 3: 2}])


@ends("csp")
@pytest.mark.needs("test_constructor_ends")
def test_is_consistent_ends(student):
    """is_consistent does not run for ever."""
    check_ends(student, student.probes.ask_consistent, 4, [(1, row, {0: 0}) for row in range(4)])


@ends("search")
def test_search_ends(student):
    """The search does not run for ever on 5 queens."""
    passes(student.probes.search, n_queens, 5, gaps(5))


@ends("search")
@pytest.mark.needs("test_search_ends")
def test_backtracking_ends(student):
    """The search does not run for ever on 4 queens, where it meets dead ends."""
    passes(student.probes.search, n_queens, 4, gaps(4))


@pytest.mark.question("constraints", weight=0)
@pytest.mark.hint("diffRow has two symbols, and is false just when their values are equal.")
def test_row_examples(student):
    """diffRow on a few examples."""
    either(
        lambda: check_generator(student, "diffRow", {2: {(0, 1): True, (3, 0): True, (2, 2): False}}),
        lambda: check_through_the_csp(student, "diffRow", [(1, 3, {0: 0}, True), (3, 2, {0: 2}, False)]),
    )


@pytest.mark.question("constraints", weight=0)
@pytest.mark.hint("The values are two rows, then the distance or the two columns. Diagonals run both ways.")
def test_diagonal_examples(student):
    """diffDiag on a few examples."""
    examples = {
        3: {(0, 2, 2): False, (3, 2, 1): False, (0, 1, 2): True, (1, 1, 3): True, (3, 0, 1): True},
        4: {(0, 2, 1, 3): False, (3, 2, 0, 1): False, (0, 1, 0, 2): True, (1, 1, 0, 3): True},
    }
    on_a_board = [(3, 2, {1: 0}, False), (1, 2, {0: 3}, False), (2, 1, {0: 0}, True)]
    either(
        lambda: check_generator(student, "diffDiag", examples),
        lambda: check_through_the_csp(student, "diffDiag", on_a_board),
    )


@pytest.mark.question("csp", weight=0)
@pytest.mark.needs("test_constructor_ends")
@pytest.mark.hint("Set size, variables (one symbol per column) and domains (rows 0 to N - 1 for each).")
def test_four_queens_csp(student):
    """NQueensCSP(4) has its size, variables and domains."""
    size, variables, domains = student.probes.describe(n_queens, 4)
    assert (size, variables, domains) == (4, 4, [[0, 1, 2, 3]] * 4)


@pytest.mark.question("csp", weight=0)
@pytest.mark.needs("test_four_queens_csp", "test_is_complete_ends")
@pytest.mark.hint("An assignment is complete when every variable has a value, and 0 is a value.")
def test_complete_examples(student):
    """is_complete with no queens, three and all four."""
    placements = [{}, {0: 1, 1: 3, 2: 0}, {0: 1, 1: 3, 2: 0, 3: 2}]
    assert student.probes.ask_complete(n_queens, 4, placements) == [False, False, True]


@pytest.mark.question("csp", weight=0)
@pytest.mark.needs("test_four_queens_csp", "test_is_consistent_ends")
@pytest.mark.hint("Check the generators first. Then: is each constraint filed under both of its variables?")
def test_consistent_examples(student):
    """is_consistent on a few examples."""
    beside_two = [(2, row, {0: 1, 1: 3}, row == 0) for row in range(4)]
    check_consistent(student, 4, [(0, 0, {}, True), *beside_two, (0, 3, {3: 0}, False), (0, 1, {3: 0}, True)])


@pytest.mark.question("search", weight=0)
@pytest.mark.needs("test_backtracking_ends")
@pytest.mark.hint("After a dead end, undo the choice and try the next value. With none left, return None.")
@pytest.mark.parametrize("n", [4, 3])
def test_search_examples(student, n):
    """The search solves 4 queens, and finds that 3 cannot be placed."""
    on_either_csp(student, partial(check_search, student, n))


@pytest.mark.question("search", weight=0)
@pytest.mark.needs("test_search_examples", "test_is_complete_ends", "test_is_consistent_ends")
@pytest.mark.hint("If your CSP passes its tests, see whether is_consistent leaves a value in the assignment.")
def test_six_queens(student):
    """Your search solves 6 queens on your own CSP."""
    check_search(student, 6, own=True)


@pytest.mark.question("heuristics", weight=0)
@pytest.mark.needs("test_search_examples")
@pytest.mark.hint("Improve select, order_values or inference. Call csp.is_complete once at each node.")
def test_fewer_nodes_example(student):
    """8 queens take fewer than the plain search's 114 nodes."""
    own = student.probes.infers(n_queens) or not passes(check_search, student, 4, False)
    found, nodes = student.probes.search(n_queens, 8, None if own else gaps(8), most_nodes=113)
    assert nodes < 114, "the search visited 114 nodes or more"
    assert nodes >= 4, f"the search asked is_complete about only {nodes} assignments, so it cannot be counted"
    assert isinstance(found, dict), f"the search gave {found}"
