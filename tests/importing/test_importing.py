"""Whole imports, and the marks that work then gets."""

import json
from decimal import Decimal

import pytest

from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.files import read_folder
from grader.importing.adding import add, check_name, read_source
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.judge.scoring import Status, score
from grader.release.publish import prepare
from tests.importing.sources import (
    GRADESCOPE,
    NBGRADER,
    OTTER,
    TRACK,
    code,
    graded,
    notebook,
    question,
    raw,
)
from tests.support import fairmark, write


def new_course(folder):
    return Course(write(folder / "course", {"course.yaml": "title: A course"}))


def imported(folder, files):
    course, draft = new_course(folder), read_source(write(folder / "source", files))
    add(course, draft, "hw", "local")
    return course, draft


def marks(course, work):
    """By question. `work` is the one file that is handed in, or an edit of the reference."""
    assignment = course.assignment("hw")
    [name] = assignment.spec.files
    if isinstance(work, tuple):
        assert work[0].encode() in assignment.solution[name]
        work = assignment.solution[name].decode().replace(*work)
    results = judge(Job(assignment, Work({name: work.encode()}), 1, runtime_for(assignment, "local")))
    outcomes = {result.id: result.outcome for result in results}
    scores = {q.id: score(q, plan(assignment), outcomes) for q in assignment.spec.questions if q.marks}
    return {id: each.marks if each.status is Status.GRADED else each.status for id, each in scores.items()}


@pytest.fixture(scope="module")
def otter(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("otter"), OTTER)


def test_otters_tests_keep_their_points(otter):
    course, draft = otter
    assert marks(course, ("sum(", "12 or sum(")) == {"q1": 3, "q2": 3, "q3": 1}  # the hidden file differs
    assert marks(course, ("floor(2.5)", "ceil(2.5)")) == {"q1": 4, "q2": 0, "q3": 1}  # all or nothing
    assert course.assignment("hw").spec.skeleton_earns == {"q3": Decimal("0.5")}
    assert (draft.in_sandbox, draft.lost) == ([], [])


def test_a_notebook_from_otters_handout_is_tested_at_each_check(otter):
    work = notebook(
        code("import otter\ngrader = otter.Notebook('hw-1.ipynb')"),
        code("total = lambda path: sum(map(int, open(path).read().split()))\namount = 12"),
        code('grader.check("q1")'),
        code("days, amount = ['mon'], 2\ndef announce(day): print(day.upper() + '!')"),
        code('grader.check("q2")'),
        code("days += ['tue']\namount = None"),
        code('grader.check("q3")\ngrader.export()'),
    )
    assert marks(otter[0], work) == {"q1": 4, "q2": 3, "q3": 1}


def test_the_handout_has_check_cells_and_no_secret(otter):
    files = prepare(otter[0], "hw")
    assert b"check.py -q q2" in files["hw_1.ipynb"]
    assert not [name for name, data in files.items() if b"Warm air" in data or b"storm.txt" in data]


def test_otters_functions_seeds_and_old_outputs(tmp_path):
    seed = "seed: {variable: lucky, autograder_value: 42, student_value: 7}"
    solution = [
        code("import random\nlucky = 42"),
        code("pick = random.Random(lucky).randrange(100) # SOLUTION"),
    ]
    test = code(
        "# HIDDEN\ndef test_pick(pick, env):\n    assert pick == 81 and 'lucky' in env\n\ntest_pick(pick, {})"
    )
    cells = (
        raw(f"# ASSIGNMENT CONFIG\n{seed}\ntests: {{ok_format: false}}"),
        question("name: q1", solution, [test]),
    )
    course, _ = imported(tmp_path / "a", {"hw.ipynb": notebook(*cells)})
    assert "lucky = 7" in (course.root / "skeletons/hw/hw.ipynb").read_text()
    assert marks(course, ("(100)", "(0, 100)")) == {"q1": 1}

    solution = [
        code("import numpy as np\nmean = np.mean([2, 3]) # SOLUTION"),
        code("np.random.seed(42) # SEED\nshift = np.random.randint(100) - 51 # SOLUTION"),
    ]
    test = code("np.isclose(mean + shift, 2.5)", "True")  # as numpy 1 showed it
    cells = question("name: q1", solution, [test])
    course, draft = imported(tmp_path / "b", {"hw.ipynb": notebook(cells)})
    assert (draft.packages, draft.lost) == (["numpy"], [])
    assert marks(course, ("[2, 3]", "[2, 4]")) == {"q1": 0}


def test_nbgraders_cells_share_the_notebooks_globals(tmp_path):
    course, draft = imported(tmp_path, NBGRADER)
    full = {"doubles": 2, "reuses": 1.5, "adds": 1, "takes": 0.5}
    assert (draft.in_sandbox, draft.lost) == ([], [])
    assert marks(course, NBGRADER["ps1.ipynb"]) == full  # with its test cells, as from nbgrader's handout
    assert marks(course, ("double(double(n))", "4 * n")) == full | {"reuses": 0}
    assert marks(course, ("n + n", "abs(n + n)")) == full | {"doubles": 0}
    written = {q.id: (item.marks, item.marker_notes) for q in draft.questions for item in q.written}
    assert written == {"why": (2, ""), "draw": (3, "One for each axis.")}


def test_nose_autotests_and_partial_credit(tmp_path):
    cells = [
        graded("code", "f", "def third(n):\n    return n / 3", solution=True),
        graded("code", "nose", "from nose.tools import assert_equal\nassert_equal(third(3), 1)", 1),
        graded("code", "auto", "### AUTOTEST third(1)\n### HASHED AUTOTEST third(200)", 1),
        graded("code", "some", "assert_equal(third(0), 0)\n(third(3) == 1) + (third(-3) == -1)", 2),
    ]
    course, _ = imported(tmp_path, {"hw.ipynb": notebook(*cells)})
    assert b"66.67" not in b"".join(course.assignment("hw").public.values())
    assert marks(course, ("n / 3", "abs(n) // 3")) == {"nose": 1, "auto": 0, "some": Status.NEEDS_REVIEW}


def test_a_test_cell_can_forbid_and_patch_names(tmp_path):
    answer = (
        "%%time\nfrom math import tau\ndef top(xs):\n    return max(xs)\ndef both(xs):\n    return top(xs)"
    )
    patching = "from unittest import mock\nwith mock.patch('__main__.top', len):\n    assert both([7]) == 1"
    cells = [
        code("from nose.tools import (\n    assert_equal)"),
        graded("code", "f", answer, solution=True),
        graded(
            "code", "forbids", "kept = sorted\nsorted = None\nassert_equal(top([1, 2]), 2)\ndel sorted", 1
        ),
        graded("code", "patches", patching, 1),
        graded("code", "imports", "assert round(tau) == 6", 1),
    ]
    course, draft = imported(tmp_path, {"hw.ipynb": notebook(*cells)})
    assert (draft.in_sandbox, draft.lost, draft.skeleton_earns) == ([], [], {})
    assert b"nose" not in course.assignment("hw").solution["hw.ipynb"]
    assert marks(course, ("max(xs)", "sorted(xs)[-1]")) == {"forbids": 0, "patches": 1, "imports": 1}


def test_gradescopes_weights_numbers_and_visibility(tmp_path):
    course, draft = imported(tmp_path, GRADESCOPE)
    tests = {test.title: (test.question, test.weight, test.hidden) for test in plan(course.assignment("hw"))}
    assert tests == {
        "1.1) Greets Ana": ("q1", "2", False),
        "1.2) Rare": ("q1", "3/2", True),
        "2) Shouts": ("q2", "2", False),
        "As a program": ("greeter", "1", False),
        "Has no weight": ("greeter", "0", False),
    }
    assert draft.in_sandbox == ["tests/test_greeter.py::TestGreeter::test_as_a_program"]
    assert marks(course, ("name.title()", "name.title()[:3]")) == {"greeter": 1, "q1": 2, "q2": 2}
    assert b"ebulon" not in b"".join(prepare(course, "hw").values())


def test_a_check_for_missing_files_is_no_question_of_its_own(tmp_path):
    top = "import unittest\nfrom gradescope_utils.autograder_utils.decorators import weight\n"
    files = {
        "area.py": "def square(side):\n    return side**2\n",
        "tests/test_all_files.py": f"""{top}
from gradescope_utils.autograder_utils.files import check_submitted_files
class TestFiles(unittest.TestCase):
    @weight(0)
    def test_files(self):
        self.assertEqual(check_submitted_files(["area.py"]), [])
""",
        "tests/test_area.py": f"""{top}
from area import square
class TestArea(unittest.TestCase):
    @weight(3)
    def test_square(self):
        self.assertEqual(square(3), 9)
""",
    }
    course, draft = imported(tmp_path, files)
    assert ([(each.id, each.marks) for each in draft.questions], draft.lost) == ([("area", 3)], [])
    assert sorted(test.weight for test in plan(course.assignment("hw"))) == ["0", "3"]
    assert marks(course, ("side**2", "side * side")) == {"area": 3}


def test_doctests_in_docstrings_and_in_a_text_file(tmp_path):
    area = 'def square(side):\n    """\n    >>> square(3)\n    9\n    """\n    return side**2\n'
    course, _ = imported(tmp_path / "a", {"area.py": area})
    assert marks(course, "def square(side):\n    return 6") == {"area": 0}
    examples = ">>> from area import square\n>>> square(2)\n4\n"
    course, _ = imported(tmp_path / "b", {"area.py": area, "area.doctest": examples})
    assert marks(course, "def square(side):\n    return 4") == {"area": 1}


def test_a_package_with_fixtures_helpers_and_data(tmp_path):
    files = {
        "src/geo/__init__.py": "from .area import square",
        "src/geo/area.py": "from .units import SCALE\ndef square(side):\n    return side * side * SCALE\n",
        "src/geo/units.py": "SCALE = 1",
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef side():\n    return 3\n",
        "tests/helpers.py": "def near(a, b):\n    return abs(a - b) < 1e-9\n",
        "tests/cases.txt": "2 5",
        "tests/test_public.py": """
            from geo import square
            from .helpers import near
            def test_one(side):
                assert near(square(side), 9)
            """,
        "tests/test_hidden.py": """
            from pathlib import Path
            import pytest
            from geo.area import square
            @pytest.mark.parametrize("n", map(int, (Path(__file__).parent / "cases.txt").read_text().split()))
            def test_more(n, side):
                assert square(n + side) == (n + side) ** 2
            """,
    }
    course, draft = imported(tmp_path, files)
    assert ([question.marks for question in draft.questions], draft.lost, draft.in_sandbox) == ([3], [], [])
    handout = prepare(course, "hw")
    assert handout["geo/units.py"].strip() == b"SCALE = ..." and "tests/cases.txt" not in handout


def test_a_public_test_that_holds_the_solution_is_hidden(tmp_path):
    body = "return sum(digit * 2 for digit in map(int, str(abs(n))) if digit > 3)"
    test = f"from a import f\ndef right(n):\n    {body}\ndef test_it():\n    assert f(45) == right(45)\n"
    course, _ = imported(tmp_path, {"a.py": f"def f(n):\n    {body}\n", "test_public.py": test})
    assert course.assignment("hw").public == {}


@pytest.mark.docker
def test_the_command_imports_an_exercise_and_validates_it(tmp_path):
    course, source = new_course(tmp_path), write(tmp_path / "egg-timer", TRACK)
    done = fairmark("import", source, "--as", "eggs", cwd=course.root)
    assert done.returncode == 0, done.stdout + done.stderr
    for words in ("Questions: task1, task2", "3 from tests", "test_ostrich", "All is as it should be."):
        assert words in done.stdout
    assert prepare(course, "eggs")["egg_timer.py"] == (source / "egg_timer.py").read_bytes()


def test_a_test_that_the_solution_fails_is_listed_with_its_cell(tmp_path):
    cells = graded("code", "a", "x = 1", solution=True), graded("code", "b", "assert x == 2", 1)
    _, draft = imported(tmp_path, {"hw.ipynb": notebook(*cells)})
    assert draft.in_sandbox == []
    assert "does not pass test_hw_public.py::test_b_1 (hw.ipynb, cell 2)" in draft.lost[0]


def test_nothing_is_written_for_tests_that_cannot_run(tmp_path):
    with pytest.raises(FairmarkError, match=r"(?s)nothing was written.*test_a\.py"):
        imported(tmp_path, {"a.py": "def f(): return 1", "test_a.py": "from a import g\ndef test_g(): g()"})
    assert list(read_folder(tmp_path / "course")) == ["course.yaml"]


@pytest.mark.parametrize("name", ["HW", "../hw", ""])
def test_a_name_that_is_taken_or_unfit_is_refused(tmp_path, name):
    course = new_course(tmp_path)
    write(course.root, {"data/hw/kept.json": json.dumps([1])})
    with pytest.raises(FairmarkError, match=r"already there|cannot name"):
        check_name(course, name)
