"""Examples of what is expected. They carry no marks: the hidden tests ask the same things more thoroughly."""

from contextlib import contextmanager

import pytest
from probe_trees import GOAL, TOO_DEEP, blanks_in, depths, grid, size

FILES = {"q1": "a3q1", "q2": "a3q2", "q3": "a3q3", "q4": "a3q4", "ac3": "a3ac3"}
NODES = 700  # enough for the whole tree of each example here


def each(*questions):
    """Run a test on each of these questions, or on all of them."""
    cases = [pytest.param(q, marks=pytest.mark.question(q, weight=0)) for q in questions or FILES]
    return pytest.mark.parametrize("question", cases)


def draw(student, square, caption, marked=None):
    marked = blanks_in(square) if marked is None else marked
    student.show([[value or "_" for value in row] for row in square], caption, marked=marked)


def give_up(student, name, shape):
    """No way of calling the code was found."""
    slips = [note for note in student.notes if "syntax error" in note.text and name in note.text.lower()]
    if slips and not any("'print'" in note.detail for note in slips):  # that would be Python 2
        pytest.fail(f"{slips[0].text} {slips[0].detail}")
    if shape["is_empty"] and not student.notes:
        pytest.fail(f"{name}.py defines nothing.")
    student.review(f"{name}.py could not be tested. {shape['doubt']}")


@pytest.fixture(scope="module")
def solver():
    """Gives a question's module. If that fails where we had to guess how to call it, a person looks."""
    shapes = {}

    @contextmanager
    def load(student, question):
        name = FILES[question]
        module = student.load(name)
        known = shapes.get(question, {}).get("about", "")
        shape = shapes.setdefault(question, student.probes.adopt(module, known))
        if not shape["about"]:
            give_up(student, name, shape)
        if not shape["strict"]:
            student.remark(f"{name}.py has names of its own, and was called through {shape['about']}.")
        try:
            yield module
        except Exception as failure:
            if shape["doubt"]:
                student.review(f"Called through {shape['about']}, it fails: {failure}\n{shape['doubt']}")
            raise

    return load


def walked(student, module, square):
    draw(student, square, "The puzzle")
    return student.probes.tree(module, square, NODES)


def states(student, module, square):
    """The first state and its descendants; none if the states have names of their own."""
    draw(student, square, "The puzzle")
    if not student.probes.is_strict(module):
        return []
    return [view for view in student.probes.views(module, square, 20) if view["variables"] is not None]


def domain_of(view, cell):
    assert cell in view["variables"], f"state.variables has no entry for the blank at {cell}"
    return set(view["variables"][cell][1])


def check_unnamed_variables(student, module, square):
    """Question 2's variables, under names of their own. If they cannot be read, a person looks."""
    ways = student.probes.unnamed_variables(module, square)
    if not ways:
        student.review(
            "Check that the state is made of variables, each with a value and a domain that its assignment "
            "empties. The tests cannot find them."
        )
    faults = [fault_in_variables(branch, len(square)) for branch in ways]
    assert not all(faults), f"for {square}, {faults[0]}"


def fault_in_variables(branch, n):
    """`branch` holds each blank's (value, domain) after 0, 1, 2, ... actions."""
    values = sorted(str(value) for value in range(1, n + 1))
    for actions, variables in enumerate(branch):
        assigned = [domain for value, domain in variables if str(value) in values]
        others = [domain for value, domain in variables if str(value) not in values]
        if len(assigned) != actions:
            return f"{actions} actions give values to {len(assigned)} variables"
        for domain in assigned:
            if domain:
                return f"an assigned variable still has the domain {domain}"
        for domain in others:
            if sorted(map(str, domain)) != values:
                return f"an unassigned variable has the domain {domain}"
    return ""


@each()
@pytest.mark.hint("Write every method of Problem. A square with a blank must have an action.")
def test_takes_a_step(student, solver, question):
    """Builds the first state, and takes a step from it."""
    square = grid("213 3_1 132")
    with solver(student, question) as module:
        draw(student, square, "The puzzle")
        assert student.probes.first_step(module, square), f"the first state of {square} has no actions"


@each()
@pytest.mark.needs("test_takes_a_step")
@pytest.mark.hint("One action fills one blank. A goal has no blank, and no repeat in any row or column.")
def test_completes_a_square(student, solver, question):
    """The provided search completes a small square."""
    square, completion = grid("_23 23_ _12"), grid("123 231 312")
    with solver(student, question) as module:
        tree = walked(student, module, square)
        assert not any(depths(tree, TOO_DEEP)), f"{square} has 3 blanks, but there are actions after 3 steps"
        found = sorted(set(depths(tree)))
        assert found == [3], (
            f"the goals of {square} should be 3 actions deep, and the depths found are {found}"
        )
        answer = student.probes.solve(module, square).get("square", completion)
        if answer != completion:
            draw(student, answer, "Your answer", blanks_in(square))
        assert answer == completion, f"{square} should become {completion}, and square_of(goal) is {answer}"


@each()
@pytest.mark.needs("test_takes_a_step")
@pytest.mark.hint("Each row can be filled here, but then a column has a repeat.")
def test_finds_no_goal(student, solver, question):
    """A square that cannot be completed has no goal."""
    square = grid("1_ _2")
    with solver(student, question) as module:
        goals = len(list(depths(walked(student, module, square), GOAL)))
        assert goals == 0, f"{square} has no completion, but is_goal accepts {goals} of its states"


@each()
@pytest.mark.needs("test_takes_a_step")
@pytest.mark.hint("Copy whatever you change. Copying a list or dict does not copy the things inside it.")
def test_keeps_its_input(student, solver, question):
    """`result` leaves the state that it is given as it was."""
    square = grid("__3 231 312")
    with solver(student, question) as module:
        draw(student, square, "The puzzle")
        changed = student.probes.changes_input(module, square, NODES)
        assert not changed, f"the first state of {square} is different after result(state, action)"


@each("q1", "q2")
@pytest.mark.needs("test_takes_a_step")
@pytest.mark.hint("Offer every one of 1..N, even a value that is already in the row or column.")
def test_is_naive(student, solver, question):
    """A blank may take any of 1..N."""
    square = grid("213 3_1 132")
    with solver(student, question) as module:
        nodes = size(walked(student, module, square))
        assert nodes == 4, (
            f"the tree of {square} should have 4 nodes (the first, and 3 more), and has {nodes}"
        )


@each("q2")
@pytest.mark.needs("test_takes_a_step")
def test_has_variables(student, solver, question):
    """A variable starts with no value and a full domain, which its assignment empties."""
    square = grid("213 3_1 132")
    with solver(student, question) as module:
        views = states(student, module, square)
        if not views:
            check_unnamed_variables(student, module, square)
        for view in views:
            domain, (value, _) = domain_of(view, (1, 1)), view["variables"][1, 1]
            expected = (None, {1, 2, 3}) if view["parent"] is None else (view["square"][1][1], set())
            assert (value, domain) == expected, f"in {view['square']}, the value and domain at (1, 1)"


@each("q3", "q4")
@pytest.mark.needs("test_takes_a_step")
@pytest.mark.hint("Leave out the values given in the blank's row, and those given in its column.")
def test_restricts_domains(student, solver, question):
    """Starting domains leave out the givens of the row and the column."""
    small, square = grid("213 3_1 132"), grid("_2__4 3_1__ _4__1 2___3 __21_")
    with solver(student, question) as module:
        nodes = size(walked(student, module, small))
        assert nodes == 2, f"only one value fits {small}, so its tree should have 2 nodes, and has {nodes}"
        for forced in grid("__3 2_1 312"), grid("_23 __1 312"):
            dead_ends = list(depths(walked(student, module, forced), ()))
            assert not dead_ends, f"only one value fits each blank of {forced}, yet a branch reaches no goal"
        for view in states(student, module, square)[:1]:
            assert domain_of(view, (0, 0)) == {1, 5}, f"the top-left domain of {square}"


@each("q4")
@pytest.mark.needs("test_takes_a_step")
@pytest.mark.hint("An assignment that empties a domain makes the new state inconsistent, with no actions.")
def test_checks_forward(student, solver, question):
    """An assignment that empties a domain ends the branch."""
    square = grid("__3 _31 31_")
    with solver(student, question) as module:
        dead_ends = depths(walked(student, module, square), ())
        assert 4 not in dead_ends, f"a branch fills all 4 blanks of {square} before it finds a repeat"
        for view in states(student, module, square):
            if view["square"][0][0] == 2:  # which leaves nothing for (0, 1) or (1, 0)
                found = (view["consistent"], view["actions"])
                assert found == (False, 0), f"in {view['square']}, `consistent` and the number of actions"


@each("ac3")
@pytest.mark.needs("test_takes_a_step")
@pytest.mark.hint("Run AC-3 on the initial state too. When a domain shrinks, revise the arcs into it again.")
def test_propagates(student, solver, question):
    """AC-3 sees, before any assignment, that a square cannot be completed."""
    square = grid("__2 _2_ 1__")
    with solver(student, question) as module:
        nodes = size(walked(student, module, square))
        assert nodes == 1, (
            f"the first state of {square} should have no actions, but its tree has {nodes} nodes"
        )
