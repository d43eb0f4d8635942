"""The Latin squares: known values, the data, the small command, and work written without the skeleton."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from functools import cache
from random import Random

import pytest

from grader.course.assignment import Course
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.judge.results import Outcome
from grader.judge.scoring import Status, score
from grader.validate.samples import load_samples
from tests.course.latin_styles import STYLES, Style
from tests.support import ROOT, course_module, write

NAME = "latin-squares"
DATA, REFERENCE = ROOT / "data" / NAME, ROOT / "reference" / NAME
EXAMPLE = [[0, 0, 3], [0, 3, 1], [3, 1, 0]]


@cache
def module(name):
    return course_module(NAME, f"{name}.py")


@pytest.fixture(scope="module")
def assignment():
    return Course(ROOT).assignment(NAME)


def test_marks_add_up(assignment):
    questions = [question for question in assignment.spec.questions if not question.bonus]
    assert [q.marks for q in questions] == [6, 6, 2, 10]
    assert [sum(item.marks for item in q.written) for q in questions] == [9, 9, 3, 5]


@pytest.mark.parametrize(("name", "nodes"), [("a3q1", 121), ("a3q2", 121), ("a3q3", 9), ("a3q4", 6)])
def test_whole_tree_of_the_example(name, nodes):
    problem = module(name).Problem(EXAMPLE)
    problem.is_goal = lambda state: False
    record = module("A1Search").depth_first_search(problem, problem.initial_state())
    assert (record.nodes, record.success, record.timed_out) == (nodes, False, False)


def test_top_left_domain():
    square = module("probe_trees").grid("_2__4 3_1__ _4__1 2___3 __21_")
    assert module("a3q3").Problem(square).initial_state().variables[0, 0].domain == {1, 5}


def test_ac3_solves_every_example():
    paths = (DATA / "LatinSquares.txt", DATA / "harder_examples.txt")
    squares = [square for path in paths for square in module("square_files").read_squares(path)]
    assert (len(squares), min(map(len, squares)), max(map(len, squares))) == (58, 3, 100)
    for square in squares:
        problem = module("a3ac3").Problem(square)
        record = module("A1Search").depth_first_search(problem, problem.initial_state(), 60)
        assert module("oracle").is_completion(square, problem.square_of(record.goal.state))
        assert record.nodes < 5000


def test_data_is_what_the_generator_writes():
    generator = module("generate_data")
    assert {path.name: path.read_text() for path in DATA.iterdir()} == {
        name: generator.generate(name) for name in generator.SIZES
    }


@pytest.mark.parametrize(
    ("group", "weaker", "stronger"),
    [("Q2_OR_Q3", "q2", "q3"), ("Q3_OR_Q4", "q3", "q4"), ("Q4_OR_AC3", "q4", "ac3")],
)
def test_no_order_of_blanks_confuses_two_questions(group, weaker, stronger):
    size_range = module("oracle").size_range
    for puzzle in getattr(module("puzzles"), group):
        assert size_range(weaker, puzzle, puzzle)[0] > size_range(stronger, puzzle, puzzle)[1]


CLEAN = "2\n2\n1 _\n_ 1\n\n1\n_\n\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        b"2 \n2 \n  1  _ \n  _  1\n \n\n1\n_",
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"Ren\xe9e's 2 squares\n\n{CLEAN}".encode("cp1252"),
        b'2,\n2,\n1,"_"\n0,1\n,\n1,\n_,\n',
    ],
)
def test_reads_files_as_people_save_them(tmp_path, data):
    path = write(tmp_path, {"squares.txt": data}) / "squares.txt"
    assert module("square_files").read_squares(path) == [[[1, 0], [0, 1]], [[0]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line gives the number of examples"),
        ("2\n1\n_\n", "line 1 promises 2 examples, and the file holds 1"),
        ("2\n1 _\n_ 1\n", "line 2: expected the order of example 1"),
        ("1\n2\n1 _\n", "line 2: an example of order 2 starts here, and has 1 rows"),
        ("1\n2\n1 _\n1\n", "line 4: expected a row of 2 values"),
        ("1\n2\n1 _\n3 1\n", "line 4: '3' is neither _ nor a number from 1 to 2"),
    ],
)
def test_names_what_is_wrong_with_a_file(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        module("square_files").read_squares(write(tmp_path, {"squares.txt": text}) / "squares.txt")


def run_solver(folder, *args):
    return subprocess.run(
        [sys.executable, "-B", folder / "run_solver.py", *args], capture_output=True, text=True
    )


def test_command_prints_the_table():
    done = run_solver(REFERENCE, "a3q4", DATA / "examples_size5.txt")
    assert done.stdout.count(" solved ") == 7
    assert done.stdout.endswith("Solved 6 of 6, at 10 s each. The largest order solved is 5.\n")
    done = run_solver(REFERENCE, "a3q1", DATA / "harder_examples.txt", "--seconds", "0.01")
    assert done.stdout.count("out of time") == 2
    assert "Solved 0 of 2" in done.stdout


def test_command_does_not_count_wrong_squares(tmp_path, assignment):
    careless = assignment.solution["a3q2.py"].replace(b"set(line) == self.values", b"0 not in line")
    folder = write(tmp_path, assignment.provided | assignment.solution | {"a3q2.py": careless})
    done = run_solver(folder, "a3q2.py", DATA / "examples_size9.txt")
    assert (done.stdout.count("WRONG"), "Solved 0 of 5" in done.stdout) == (5, True)
    done = run_solver(folder, "a3q2", "absent.txt")
    assert (done.returncode, "absent.txt" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def marked(assignment, number, text, **others):
    """A question's share of its marks, and its status."""
    question = assignment.spec.questions[number - 1]
    only = frozenset(test.id for test in plan(assignment) if test.question == question.id)
    work = Work({f"{name}.py": code.encode() for name, code in {f"a3q{number}": text, **others}.items()})
    results = judge(Job(assignment, work, 0, runtime_for(assignment, "local"), only))
    marks, status = score(question, plan(assignment), {result.id: result.outcome for result in results})
    return marks / int(question.marks), status


def some_styles(count, wrong):
    cheap = [s for s in STYLES if bool(s.bug) is wrong and s.cells != "array"]
    cheap = [s for s in cheap if s.order != "every"]
    return Random(0).sample(cheap, count)


@pytest.mark.parametrize("style", some_styles(3, wrong=False), ids=str)
def test_right_work_in_any_shape_gets_full_marks(assignment, style):
    assert marked(assignment, style.question, style.text) == (1, Status.GRADED)


@pytest.mark.parametrize("style", some_styles(2, wrong=True), ids=str)
def test_wrong_work_in_any_shape_loses_marks(assignment, style):
    share, status = marked(assignment, style.question, style.text)
    assert (share < 1, status) == (True, Status.GRADED)


@pytest.mark.parametrize(
    ("emptying", "share"),
    [("new.options[r, c] = []", 1), ("new.options.pop((r, c))", 1), ("pass", Fraction(9, 13))],
)
def test_variables_are_found_under_any_names(assignment, emptying, share):
    text = Style(2, "strings", "nothing", "none", "last", "").text
    text = text.replace("new.options.pop((r, c), None)", emptying)
    assert marked(assignment, 2, text) == (share, Status.GRADED)


def test_students_get_no_guessing_and_their_check_says_so(assignment):
    assert not {"probe_guesses.py", "probe_scripts.py", "probe_shapes.py"} & assignment.provided.keys()
    released = replace(assignment, hidden={}, solution={})
    own_names = Style(1, "0", "nothing", "none", "first", "").text.encode()
    work = Work(assignment.solution | {"a3q1.py": own_names})
    results = judge(Job(released, work, 0, runtime_for(released, "local")))
    outcomes = {(result.id.endswith("[q1]"), result.outcome) for result in results}
    assert outcomes == {(True, Outcome.NEEDS_REVIEW), (False, Outcome.PASSED)}
    assert "Grading tries other ways" in results[0].message


STRINGS = Style(1, "strings", "nothing", "none", "first", "").text
MENU = "while True:\n    try: search.dfs(Problem(), State(read(input())))\n    except: pass\n"


def test_a_shape_that_only_the_script_knows_is_found(assignment):
    assert marked(assignment, 1, STRINGS.replace("BLANK = '_'", "BLANK = '*'") + MENU) == (1, Status.GRADED)


def test_set_up_that_only_a_driver_does_is_found(assignment):
    text = Style(3, "0", "nothing", "none", "first", "").text.replace("QUESTION = 3", "QUESTION = 2")
    text = text.replace("cmpt317.A1Search", "UninformedSearch")
    driver = (
        "from a3q3 import *\nimport a3q3\na3q3.QUESTION = 3\nsearch.dfs(Problem(), State(read(input())))\n"
    )
    assert marked(assignment, 3, text)[0] < 1
    assert marked(assignment, 3, text, run=driver) == (1, Status.GRADED)


def test_another_question_s_driver_costs_no_marks(assignment):
    text = Style(1, "0", "nothing", "none", "first", "").text
    driver = "import a3q1 as q\nq.QUESTION = 3\nq.search.dfs(q.Problem(), q.State(q.read(input())))\n"
    assert marked(assignment, 1, text, run_q3=driver) == (1, Status.GRADED)
    assert marked(assignment, 1, text, run=driver)[1] is Status.NEEDS_REVIEW


@pytest.mark.parametrize(("copy", "changes"), [("state.rows.copy()", True), ("deepcopy(state.rows)", False)])
def test_a_change_to_an_opaque_state_counts_only_if_it_does_harm(assignment, copy, changes):
    text = f"""
from copy import deepcopy
from itertools import count
class State:
    def __init__(self, rows, holes=None):
        self.rows, self.children, self.numbers = rows, 0, count()
        cells = [(r, c) for r, row in enumerate(rows) for c, value in enumerate(row) if not value]
        self.holes = cells if holes is None else holes
class Problem:
    def is_goal(self, state):
        return not state.holes and all(len(set(x)) == len(x) for x in [*state.rows, *zip(*state.rows)])
    def actions(self, state):
        return range(1, len(state.rows) + 1) if state.holes else []
    def result(self, state, value):
        rows, (r, c) = {copy}, state.holes[0]
        rows[r][c] = value
        state.children += 1
        return State(rows, state.holes[1:])
"""
    only = frozenset(test.id for test in plan(assignment) if test.id.endswith("test_leaves_its_input[q1]"))
    (result,) = judge(
        Job(assignment, Work({"a3q1.py": text.encode()}), 0, runtime_for(assignment, "local"), only)
    )
    assert result.outcome is (Outcome.FAILED if changes else Outcome.PASSED)


@pytest.mark.parametrize(
    "edit",
    [("BLANK = '_'", "BLANK = '*'"), ("map(str, range", "map(int, range"), ("def actions", "def moves")],
    ids=["an unknown blank", "numbers among its reader's strings", "no problem class"],
)
def test_doubt_goes_to_a_person(assignment, edit):
    share, status = marked(assignment, 1, STRINGS.replace(*edit))
    assert (share < 1, status) == (True, Status.NEEDS_REVIEW)


@pytest.mark.parametrize(
    ("sample", "question", "outcome"),
    [
        ("strings-and-scripts", "q3", Outcome.PASSED),
        ("helper-module", "q4", Outcome.PASSED),
        ("goal-test-dropped-early", "q3", Outcome.FAILED),
    ],
)
def test_the_experiment_verifies_each_solution(assignment, sample, question, outcome):
    data = b"1\n4\n_ _ 4 _\n_ _ 2 4\n4 2 3 1\n2 4 1 _\n"
    small = replace(assignment, provided=assignment.provided | {"data/LatinSquares.txt": data})
    work = next(each.work for each in load_samples(Course(ROOT), assignment) if each.name == sample)
    job = Job(small, work, 0, runtime_for(assignment, "local"), experiment=question, fail_fast=True)
    assert judge(job)[0].outcome is outcome
