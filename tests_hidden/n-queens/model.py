"""Direct questions about a notebook's generators and CSP. Each check raises if an answer is wrong."""

from contextlib import contextmanager
from functools import partial
from itertools import combinations, permutations, product

import n_queens
import oracle
from test_public import arity, check_consistent, check_generator, either, passes

SMALL = (2, 3, 4)
LARGE = 16  # past the one-digit column numbers, and the ten or so letters that a list of names might hold

_ROWS = [*product(range(4), repeat=2), (0, 9), (12, 1), (11, 11), (15, 3), (2, 14)]
_DISTANCES = (1, 2, 3, 9, 11, 12)
EXAMPLES = {
    "diffRow": {2: {(a, b): a != b for a, b in _ROWS}},
    "diffDiag": {
        3: {(a, b, d): d not in (a - b, b - a) for a, b in _ROWS for d in _DISTANCES},
        4: {(a, b, d % 4, d % 4 + d): d not in (a - b, b - a) for a, b in _ROWS for d in _DISTANCES},
    },
}
# Right generators, by number of symbols: one for each way to share out the roles.
FORMULAS = {
    "diffRow": {2: ["Ne(s0, s1)"]},
    "diffDiag": {
        3: [f"Ne(Abs(s{a} - s{b}), Abs(s{d}))" for a, b, d in ("012", "021", "120")],
        4: [f"Ne(Abs(s{a} - s{b}), Abs(s{c} - s{d}))" for a, b, c, d in ("0123", "0213", "0312")],
    },
}


@contextmanager
def misspellings_go_to_a_person(student):
    """The tests cannot tell how much of the code is right behind a misspelt name."""
    try:
        yield
    except Exception:
        if slip := student.probes.misspelling(n_queens):
            student.review(f"{slip}. Charge for that once, and judge the rest by reading it.")
        raise


def ask(student, n, questions):
    check_consistent(student, n, [(*question, oracle.is_safe(*question)) for question in questions])


def is_about(name, column, row, placed):
    """Whether two queens are safe, or else are this generator's to forbid."""
    return oracle.is_safe(column, row, placed) or (row in placed.values()) == (name == "diffRow")


def two_queens(n, name):
    """Each way to put a queen to the right of another, except those that only the other generator forbids."""
    for (i, j), a, b in product(combinations(range(n), 2), range(n), range(n)):
        if is_about(name, j, b, {i: a}):
            yield j, b, {i: a}


def spot_checks(n, pairs):
    """For each pair of columns: one row, both diagonals, and a square beside a diagonal."""
    for i, j in pairs:
        d = abs(i - j)
        low = (i + j) % (n - d)
        beside = low + d - 1 if d > 1 else (low + 2) % n
        for a, b in (low, low), (low, low + d), (low + d, low), (low, beside):
            yield j, b, {i: a}


def check_table(student, names=("diffRow", "diffDiag")):
    """The constraints filed under each variable rule out what they should, whatever is_consistent does."""
    filed = student.probes.filed_constraints(n_queens, 4)
    for name in names:
        for j, b, placed in two_queens(4, name):
            ((i, a),) = placed.items()
            for column in i, j:
                ruled_out = any(rule and rule[0] == (i, j) and (a, b) in rule[1] for rule in filed[column])
                assert ruled_out != oracle.is_safe(j, b, placed), (
                    f"column {column}'s constraints are wrong about queens at {placed | {j: b}}"
                )


def check_sound(student, name):
    """The generator is right in some order of its symbols, or the CSP shows that it does its job."""

    def through_the_csp():
        either(lambda: ask(student, 4, two_queens(4, name)), lambda: check_table(student, [name]))
        assert student.probes.uses_generator(n_queens, name)

    either(lambda: check_generator(student, name, EXAMPLES[name]), through_the_csp)


def with_sound_generators(student, check):
    """Check the CSP. A faulty generator has cost marks already, so it is replaced with a right one."""

    def mended():
        faulty = [name for name in FORMULAS if not passes(check_sound, student, name)]
        choices = [FORMULAS[name].get(arity(name), []) for name in faulty]
        assert faulty
        assert all(choices)

        def attempt(formulas):
            for name, formula in zip(faulty, formulas, strict=True):
                student.probes.replace_generator(n_queens, name, formula)
            check(student)

        either(*(partial(attempt, formulas) for formulas in product(*choices)))

    with misspellings_go_to_a_person(student):
        either(lambda: check(student), mended)


def check_shape(student, sizes=(*SMALL, 5, 8)):
    for n in sizes:
        assert student.probes.describe(n_queens, n) == (n, n, [list(range(n))] * n)


def check_filing(student):
    def is_readable():
        """Whether constraints are filed by variable, and each is on two variables."""
        if not passes(student.probes.filed_constraints, n_queens, 4):
            return False
        filed = student.probes.filed_constraints(n_queens, 4)
        return any(filed) and all(map(all, filed))

    def used_another_way():
        # Say, with the distance left free until is_consistent: the table cannot be read, but it works.
        assert not is_readable() or student.probes.needs_constraints(n_queens)
        assert student.probes.keeps_constraints(n_queens)
        check_pairs(student, "diffRow")
        check_pairs(student, "diffDiag")
        check_any_order(student)

    either(lambda: check_table(student), used_another_way)


def check_complete(student, sizes=(4, 5, 6)):
    for n in sizes:
        full = oracle.staircase(n)
        first_few = [{c: full[c] for c in range(count)} for count in range(n)]
        all_but_one = [{c: row for c, row in full.items() if c != gap} for gap in range(n)]
        placements = [*first_few, *all_but_one, full, dict(reversed(full.items()))]
        answers = student.probes.ask_complete(n_queens, n, placements)
        assert answers == [len(placed) == n for placed in placements]


def check_pairs(student, name):
    for n in SMALL:
        ask(student, n, two_queens(n, name))
    spots = spot_checks(8, combinations(range(8), 2))
    ask(student, 8, [question for question in spots if is_about(name, *question)])


def check_crowded(student):
    """The questions that the plain search asks, on boards with no queens up to nearly full ones."""
    for n in 5, 6:
        nodes = [dict(enumerate(rows)) for rows in oracle.tree([range(n)] * n) if len(rows) < n]
        ask(student, n, [(len(placed), row, placed) for placed in nodes[:: n - 1] for row in range(n)])


def check_any_order(student):
    ask(student, 5, spot_checks(5, permutations(range(5), 2)))
    full = oracle.staircase(6)
    others = [{c: full[c] for c in (3, 0, 5, 2, 4, 1) if c != column} for column in range(6)]
    ask(student, 6, [(column, row, others[column]) for column in range(6) for row in range(6)])


def check_large(student):
    n = LARGE
    check_shape(student, [n])
    pairs = [(0, j) for j in range(1, n)] + [(j - 1, j) for j in range(2, n)] + [(3, n - 2), (2, n - 1)]
    full = oracle.staircase(n)
    along = [(column, full[column], {c: full[c] for c in range(column)}) for column in range(n)]
    ask(student, n, [*spot_checks(n, pairs), *along])
    check_complete(student, [n])


def check_one_square(student):
    check_shape(student, [1])
    ask(student, 1, [(0, 0, {})])
    assert student.probes.ask_complete(n_queens, 1, [{}, {0: 0}]) == [False, True]


def check_small_boards(student):
    check_shape(student)
    check_complete(student)
    check_pairs(student, "diffRow")
    check_pairs(student, "diffDiag")
    check_crowded(student)
    check_any_order(student)
