"""The marks rest on whole trees of tiny puzzles, with states opaque. States are read where that is possible.

One slip is charged once. A `result` that changes its input is given copies in the other tests, and a goal
test that accepts too much does not spoil the tests of pruning.
"""

from math import factorial

import oracle
import puzzles
import pytest
import test_public
from probe_trees import TOO_DEEP, UNSEEN, blanks_in, depths, size

solver = test_public.solver
pytestmark = pytest.mark.needs("test_takes_a_step")
NAIVE = ("q1", "q2")
# Enough for any of these trees, one blank at a time. Code that branches on every blank is seen in part.
NODES = {"q1": 250, "q2": 250, "q3": 100, "q4": 50, "ac3": 30}


def weights(hints=None, **by_question):
    """A case for each question. The bonus is for AC-3, so it earns nothing until that is shown."""
    cases = []
    for question, weight in by_question.items():
        marks = [pytest.mark.question(question, weight=weight)]
        if hints:
            marks.append(pytest.mark.hint(hints[question]))
        if question == "ac3":
            marks.append(pytest.mark.needs("test_ac3_after_each_assignment"))
        cases.append(pytest.param(question, marks=marks))
    return pytest.mark.parametrize("question", cases)


def changed_square(student, module, question):
    """A square whose first state `result` changes, if there is one."""
    squares = puzzles.several("2__ 123 312", "231 _23 _12") if question in NAIVE else puzzles.several("__ __")
    for square in (puzzles.FEW_BLANKS[4], *squares):
        if student.probes.changes_input(module, square, 700):
            return square
    return None


@pytest.fixture
def judge(student, solver):
    """Runs a check on a question's module: again with copies, if test_leaves_its_input charges for them."""

    def run(check, question, squares):
        with solver(student, question) as module:
            try:
                check(student, module, question, squares)
            except NameError as slip:
                student.review(f"{slip}. Charge for that once, and judge the rest by reading it.")
            except Exception:
                if not changed_square(student, module, question):
                    raise
                student.remark("`result` changes its input, so this test gave it copies.")
                student.probes.give_copies(module)
                check(student, module, question, squares)

    return run


def relabelled(squares, rng):
    return [puzzles.relabelled(square, rng) for square in squares]


def trees(student, module, squares, nodes, early_goals=True):
    for square in squares:
        test_public.draw(student, square, "The puzzle")
        tree = student.probes.tree(module, square, nodes, early_goals)
        assert not any(depths(tree, TOO_DEEP)), f"{square} still has actions after one for each blank"
        yield square, tree


def check_goals(student, module, question, squares):
    """Whatever is pruned, the goals are the completions: once each, or once for each order of filling."""
    for square, tree in trees(student, module, squares, NODES[question]):
        blanks, count = len(blanks_in(square)), len(oracle.completions(square))
        is_known = any(oracle.explains(rule, square, tree, any_goals=True) for rule in oracle.RULES)
        if not is_known and any(depths(tree, UNSEEN)):  # too little pruning is another test's business
            tree = student.probes.tree(module, square, 1500)
        found = list(depths(tree))
        assert set(found) <= {blanks}, f"{square} has {blanks} blanks, and goals at depths {set(found)}"
        adds_up = len(found) in (count, count * factorial(blanks)) and not any(depths(tree, UNSEEN))
        is_right = adds_up or any(oracle.explains(rule, square, tree) for rule in oracle.RULES)
        assert is_right, f"{square} has {count} completions, and its tree has {len(found)} goals"


def check_goal_squares(student, module, question, squares):
    """Where `square_of` shows them, the goals themselves are completions."""
    if student.probes.is_strict(module):
        for puzzle in squares:
            goals = [view["square"] for view in student.probes.views(module, puzzle, 25) if view["goal"]]
            for goal in goals:
                assert oracle.is_completion(puzzle, goal), f"{goal} is taken for a goal"


def check_pruning(student, module, question, squares):
    for square, tree in trees(student, module, squares, NODES[question], early_goals=False):
        if not oracle.explains(question, square, tree, any_goals=True):
            low, high = oracle.size_range(question, square, square)
            raise AssertionError(
                f"No order of the blanks of {square} gives this tree. It has {size(tree)} nodes, and one "
                f"that fills a blank at a time should have from {low} to {high}."
            )


def check_starting_domains(student, module, question, squares):
    """The tree is no larger than the starting domains allow. More pruning is another test's business."""
    for square, tree in trees(student, module, squares, NODES[question], early_goals=False):
        if not any(oracle.explains(rule, square, tree, any_goals=True) for rule in ("q3", "q4", "ac3")):
            _, most = oracle.size_range("q3", square, square)
            assert size(tree) <= most, f"the tree of {square} should have at most {most} nodes"
            assert len(list(depths(tree))) >= len(oracle.completions(square)), f"{square} loses a completion"


def has_a_forced_step(tree):
    return isinstance(tree, tuple) and (len(tree) == 1 or any(map(has_a_forced_step, tree)))


def check_narrowing(student, module, question, squares):
    """On an empty square, only an assignment can leave a blank with one value."""
    for square, tree in trees(student, module, squares, 700, early_goals=False):
        if not oracle.explains("q4", square, tree, any_goals=True):
            assert has_a_forced_step(tree), f"no assignment in {square} narrows another blank's choice"
            assert len(list(depths(tree))) >= len(oracle.completions(square)), f"{square} loses a completion"


@pytest.mark.question("ac3", weight=4)
@pytest.mark.needs("test_completes_a_square", "test_finds_no_goal", "test_keeps_its_input")
@pytest.mark.hint("After an assignment, each domain that shrinks puts the arcs into it back in the queue.")
def test_ac3_after_each_assignment(judge, rng):
    """Makes every arc consistent after each assignment."""
    judge(check_pruning, "ac3", relabelled(puzzles.AC3_AFTERWARDS, rng))


@pytest.mark.question("ac3", weight=3)
@pytest.mark.needs("test_completes_a_square", "test_finds_no_goal", "test_keeps_its_input")
@pytest.mark.hint("Run AC-3 on the initial state too. If it empties a domain, that state has no actions.")
def test_ac3_at_the_start(judge, rng):
    """Makes every arc consistent in the initial state."""
    judge(check_pruning, "ac3", relabelled([*puzzles.Q4_OR_AC3, *puzzles.EARLY_DEAD_ENDS], rng))


@weights(q3=4)
@pytest.mark.hint("A starting domain leaves out the givens of both its row and its column.")
def test_starting_domains(judge, question, rng):
    """No blank is offered a value that is given in its row or its column."""
    squares = [puzzles.ALL_FORCED, *puzzles.Q2_OR_Q3, *puzzles.Q3_OR_Q4]
    judge(check_starting_domains, question, relabelled(squares, rng))


@weights(q4=5)
@pytest.mark.hint("An assignment takes its value from the domains of other variables.")
def test_narrows_domains(judge, question):
    """An assignment narrows the choice for other blanks."""
    judge(check_narrowing, question, puzzles.several("__ __"))


PRUNING = {
    "q1": puzzles.FEW_BLANKS[8:15],
    "q2": puzzles.FEW_BLANKS[8:15],
    "q3": [*puzzles.Q2_OR_Q3, *puzzles.Q3_OR_Q4, *puzzles.MORE_BLANKS[3:], *puzzles.MORE_TWO_DIGITS],
    "q4": [*puzzles.Q3_OR_Q4, *puzzles.Q4_OR_AC3, *puzzles.EARLY_DEAD_ENDS, *puzzles.MORE_TWO_DIGITS],
}
PRUNING_HINTS = {
    "q1": "A blank takes each of 1..N exactly once, even a value that is already in its row or column.",
    "q2": "The tree is that of question 1: every domain starts as all of 1..N, and stays so until assigned.",
    "q3": "A starting domain leaves out the givens of both its row and its column. Nothing is pruned later.",
    "q4": "An assignment takes its value from the unassigned variables of its row and its column, and from "
    "no others. Once any domain is empty, the state has no actions.",
}


@weights(PRUNING_HINTS, q1=2, q2=2, q3=2, q4=2)
def test_prunes_as_asked(judge, question, rng):
    """Grows the tree that the question describes."""
    judge(check_pruning, question, relabelled(PRUNING[question], rng))


CHECKS_ALL = "A goal has no blank, and each of 1..N once in every row and every column. Sums are not enough."
CHECKS_NONE = (
    "A goal has every variable assigned, so the domains must rule out repeats in rows and in columns."
)
GOAL_HINTS = dict.fromkeys(("q1", "q2", "q3"), CHECKS_ALL) | dict.fromkeys(("q4", "ac3"), CHECKS_NONE)


@weights(
    {q: f"{hint} One action fills one blank." for q, hint in GOAL_HINTS.items()},
    q1=3,
    q2=3,
    q3=1,
    q4=3,
    ac3=1,
)
def test_reaches_the_completions(judge, question, rng):
    """Reaches every completion, and no other goal."""
    more = [] if question in NAIVE else puzzles.MORE_BLANKS
    judge(check_goals, question, puzzles.FEW_BLANKS + more)
    judge(check_goal_squares, question, relabelled(STATES[question], rng))


@weights(GOAL_HINTS, q1=1, q2=1, q3=0.5, q4=1, ac3=0.5)
def test_knows_when_there_is_none(judge, question):
    """Tells a square that can be completed from one that cannot."""
    more = [] if question in NAIVE else puzzles.MORE_WITH_NO_COMPLETION
    judge(check_goals, question, [puzzles.SOLVABLE_TWIN, *puzzles.NO_COMPLETION, *more])


@weights(q1=2, q2=2, q3=1, q4=2, ac3=0.5)
@pytest.mark.hint(
    "Copy whatever `result` changes: the rows, variables and domains, not just what holds them."
)
def test_leaves_its_input(student, solver, question):
    """`result` leaves the state that it is given as it was."""
    with solver(student, question) as module:
        square = changed_square(student, module, question)
        assert not square, f"the first state of {square} is different after `result`"


@weights(q1=1, q2=1, q3=0.5, q4=1, ac3=0.5)
@pytest.mark.hint("Take N from the square. A value can have two digits.")
def test_takes_any_order(judge, question):
    """Works on a square of order 12."""
    more = [] if question in NAIVE else puzzles.MORE_TWO_DIGITS
    judge(check_goals, question, puzzles.TWO_DIGITS + more)


def check_variables(question, puzzle, square, view):
    left = oracle.domains(question, puzzle, square)
    if question in ("q4", "ac3") and view["consistent"] is not None:
        assert bool(view["consistent"]) is (left is not None), f"`consistent` is wrong for {square}"
    for cell in blanks_in(puzzle) if left is not None and view["variables"] is not None else ():
        assert cell in view["variables"], f"state.variables has no entry for {cell}"
        value, domain = view["variables"][cell]
        assert value == (square[cell[0]][cell[1]] or None), f"the value at {cell} in {square}"
        if not (question == "ac3" and domain == [value]):
            assert sorted(domain) == sorted(left.get(cell, ())), f"the domain at {cell} in {square}"


def check_states(question, puzzle, views):
    """Each state's grid follows from its parent's, and all else from its grid."""
    squares = [oracle.frozen(view["square"]) for view in views]
    assert squares[0] == puzzle, "square_of(initial_state()) is not the puzzle"
    for view, square in zip(views, squares, strict=True):
        if view["parent"] is not None:
            before, values = squares[view["parent"]], range(1, len(puzzle) + 1)
            steps = [oracle.filled(before, cell, value) for cell in blanks_in(before) for value in values]
            assert square in steps, f"one action turns {before} into {square}"
        if oracle.domains(question, puzzle, square) is None:
            assert not view["actions"], f"{square} is inconsistent, and has actions"
        if question != "q1":
            check_variables(question, puzzle, square, view)


def check_contents(student, module, question, squares):
    """The states' contents, as far as they can be read. Where they cannot, their trees stand for them."""
    is_read = False
    if student.probes.is_strict(module):
        for square in squares:
            views = student.probes.views(module, square, 25)
            check_states(question, square, views)
            is_read = question != "q1" and views[0]["variables"] is not None
        if question == "q1":
            for full in (puzzles.THREE, *puzzles.several("231 123 321", "123 123 123", "12 12", "11 22")):
                is_goal = student.probes.views(module, full, 1)[0]["goal"]
                assert is_goal is oracle.is_completion(full, full), f"is_goal says {is_goal} of {full}"
    if is_read:
        return
    if question == "q2":  # it grows question 1's tree, so that only its variables tell the two apart
        if changed_square(student, module, question):  # or they could not be found
            student.probes.give_copies(module)
        for square in squares:
            test_public.check_unnamed_variables(student, module, square)
    else:
        check_pruning(student, module, question, squares[:2])


STATES = {
    "q1": puzzles.FEW_BLANKS[9:13],
    "q2": puzzles.FEW_BLANKS[9:13],
    "q3": puzzles.MORE_BLANKS[3:],
    "q4": puzzles.EARLY_DEAD_ENDS,
    "ac3": [*puzzles.AC3_AFTERWARDS, *puzzles.EARLY_DEAD_ENDS],
}
STATE_HINTS = {
    "q1": "square_of gives the grid so far, with 0 for a blank. is_goal can judge any full grid.",
    "q2": "An unassigned variable has the value None and all of 1..N; an assigned one has an empty domain.",
    "q3": "A domain starts without its row's and its column's givens, and changes only when it is assigned.",
    "q4": "Domains follow the assignments in their row and column. `consistent` says that none is empty.",
    "ac3": "No domain keeps a value that is all that a neighbour has left. Keep `consistent` up to date.",
}


@weights(STATE_HINTS, q1=1, q2=4, q3=1, q4=2, ac3=1)
def test_states(judge, question, rng):
    """Each state behaves as the question describes."""
    judge(check_contents, question, relabelled(STATES[question], rng))
