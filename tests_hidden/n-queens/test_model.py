"""The generators and the CSP, by direct questions. The student's search plays no part."""

from functools import partial

import model
import n_queens
import pytest
from model import with_sound_generators

builds = pytest.mark.needs("test_builds_a_csp")
is_complete_ends = pytest.mark.needs("test_is_complete_ends")
is_consistent_ends = pytest.mark.needs("test_is_consistent_ends")


@pytest.mark.question("constraints")
@pytest.mark.hint("diffRow must be false when two queens share a row, and true otherwise.")
def test_diff_row(student):
    """diffRow keeps two queens in different rows."""
    model.check_sound(student, "diffRow")


@pytest.mark.question("constraints")
@pytest.mark.hint("diffDiag must rule out both diagonals, at any distance between columns, and nothing else.")
def test_diff_diag(student):
    """diffDiag keeps two queens off each other's diagonals."""
    model.check_sound(student, "diffDiag")


@pytest.mark.question("csp", weight=1)
@pytest.mark.needs("test_constructor_ends")
@pytest.mark.hint("NQueensCSP(8) must run, and set size, variables and domains.")
def test_builds_a_csp(student):
    """NQueensCSP builds the 8-queens problem."""
    with model.misspellings_go_to_a_person(student):
        size, variables, _ = student.probes.describe(n_queens, 8)
    assert (size, variables) == (8, 8)


@pytest.mark.question("csp", weight=3)
@builds
@pytest.mark.hint("For every N: size is N, there are N variables, and each domain is the rows 0 to N - 1.")
def test_variables_and_domains(student):
    """One variable per column, with every row in its domain."""
    model.check_shape(student)


@pytest.mark.question("csp", weight=4)
@builds
@pytest.mark.hint("Bind diffRow and diffDiag to every pair of columns, and file them under both variables.")
def test_constraints_are_filed(student):
    """_constraints holds each variable's constraints."""
    with_sound_generators(student, model.check_filing)


@pytest.mark.question("csp", weight=4)
@builds
@is_complete_ends
@pytest.mark.hint("is_complete is true just when all of this CSP's variables have a value, whatever N is.")
def test_is_complete(student):
    """is_complete tells full assignments from partial ones."""
    with_sound_generators(student, model.check_complete)


@pytest.mark.question("csp", weight=4)
@builds
@is_consistent_ends
@pytest.mark.hint("is_consistent must refuse a row that is taken, and accept every safe square.")
def test_consistent_rows(student):
    """is_consistent sees two queens in one row."""
    with_sound_generators(student, partial(model.check_pairs, name="diffRow"))


@pytest.mark.question("csp", weight=4)
@builds
@is_consistent_ends
@pytest.mark.hint("Is each diffDiag bound to the true distance between its two columns?")
def test_consistent_diagonals(student):
    """is_consistent sees two queens on one diagonal."""
    with_sound_generators(student, partial(model.check_pairs, name="diffDiag"))


@pytest.mark.question("csp", weight=4)
@builds
@is_consistent_ends
@pytest.mark.hint("Test the new value against every queen placed. An undecided constraint is not broken.")
def test_consistent_with_many_queens(student):
    """is_consistent with no queens, a few and many on the board."""
    with_sound_generators(student, model.check_crowded)


@pytest.mark.question("csp", weight=3)
@builds
@is_consistent_ends
@pytest.mark.hint(
    "A queen may be placed to the left of the others: each constraint belongs to both variables."
)
def test_consistent_in_any_order(student):
    """is_consistent when columns are filled in any order."""
    with_sound_generators(student, model.check_any_order)


@pytest.mark.question("csp", weight=4)
@builds
@is_complete_ends
@is_consistent_ends
@pytest.mark.limits(cpu_seconds=30)
@pytest.mark.hint("Does anything assume a small N, such as a column number read from one digit of a name?")
def test_large_board(student):
    """The CSP is right on a large board."""
    with_sound_generators(student, model.check_large)


@pytest.mark.question("csp", weight=1)
@builds
@pytest.mark.limits(cpu_seconds=1)
@pytest.mark.hint("Try N = 1. Given a single name, sympy's symbols() returns a symbol and not a tuple.")
def test_one_square(student):
    """The CSP is right on a board of one square."""
    with_sound_generators(student, model.check_one_square)
