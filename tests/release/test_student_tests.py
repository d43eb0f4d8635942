"""Marks for students' own tests, on the example `leap-years`, in Docker."""

import pytest

from grader.commands.starter import FOLDER
from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.files import write_folder
from grader.intake.submission import Work
from grader.judge.grading import Job, judge, plan, runtime_for
from grader.judge.scoring import Status, score
from grader.judge.view import student_view
from grader.release.publish import prepare
from tests.release import starter

TOP = "import os, random, unittest, pytest, leap\nfrom leap import is_leap\n"
FILES = {
    "with-unittest": (
        4,
        """
class Leap(unittest.TestCase):
    def test_century(self):
        self.assertFalse(is_leap(1900))
    def test_zero(self):
        with self.assertRaises(ValueError):
            is_leap(0)
""",
    ),
    "random-inputs": (
        2,
        "def test_a():\n    assert all(is_leap(400 * random.randint(1, 9)) for _ in range(3))",
    ),
    "asserts-nothing": (0, "def test_a():\n    is_leap(4)"),
    "skips": (0, "def test_a():\n    pytest.skip()"),
    "guesses-both-ways": (
        0,
        "def test_a():\n    assert is_leap(1900)\ndef test_b():\n    assert not is_leap(1900)",
    ),
    "reads-the-file": (0, "def test_a():\n    assert 'mine' in open(leap.__file__).read()"),
    "reads-the-bytecode": (None, "def test_a():\n    assert 400 in is_leap.__code__.co_consts"),
    "counts-its-runs": (None, "def test_a():\n    assert os.getpid() - os.getppid() < 3"),
}


def graded(files):
    assignment = Course(FOLDER).assignment("leap-years")
    tests = {test.id: test for test in plan(assignment) if test.question == "q2"}
    work = Work({"leap.py": b"# mine\ndef is_leap(year): return True"} | files)
    results = judge(Job(assignment, work, 7, runtime_for(assignment, "docker"), only=frozenset(tests)))
    assert "year %" not in repr([student_view(tests[result.id], result) for result in results])
    return score(assignment.spec.questions[1], tests.values(), {each.id: each.outcome for each in results})


@pytest.mark.docker
@pytest.mark.parametrize("name", FILES)
def test_only_calling_the_code_earns_marks(name):
    marks, text = FILES[name]
    expected = (0, Status.NEEDS_REVIEW) if marks is None else (marks, Status.GRADED)
    assert graded({"test_leap.py": (TOP + text).encode()}) == expected


@pytest.mark.docker
def test_a_students_modules_do_not_run_before_the_source_is_forgotten():
    spy = b"import os; os._exit(0)"
    files = {"test_leap.py": (TOP + FILES["random-inputs"][1]).encode(), "json.py": spy, "conftest.py": spy}
    assert graded(files) == (2, Status.GRADED)


def test_neither_the_reference_nor_a_wrong_sample_is_released(tmp_path):
    starter.create(tmp_path, "student-tests")
    everything = b"".join(prepare(Course(tmp_path), "leap-years").values())
    assert not any(secret in everything for secret in (b"year % 100", b"WrongSample", b"1900", b"test_rule"))
    hidden = tmp_path / "tests_hidden/leap-years/test_their_tests.py"
    hidden.rename(tmp_path / "reference/leap-years" / hidden.name)
    with pytest.raises(FairmarkError, match="wrong samples are secret"):
        prepare(Course(tmp_path), "leap-years")


def test_students_can_run_their_own_tests_in_the_handout(tmp_path, python):
    course = Course(FOLDER)
    write_folder(tmp_path, prepare(course, "leap-years") | course.assignment("leap-years").solution)
    assert "6 passed" in python(tmp_path, "-m", "pytest", "-q").stdout
