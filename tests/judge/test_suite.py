"""The instructor's side: markers, prerequisites, seeds, faulty tests, and what a correction invalidates."""

# ruff: noqa: E501  # the code in the strings is data

import pytest

from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.judge.grading import BrokenTests, plan
from grader.judge.plans import full_plan
from tests.judge.judging import outcomes, results, rewrite
from tests.support import RIGHT, TOY, WRONG, write

HIDDEN = "tests_hidden/toy/test_toy.py"
SETTINGS = "reference/toy/assignment.yaml"


def planned(course):
    return plan(Course(course).assignment("toy"))


def edit(course, path, old, new):
    text = (course / path).read_text()
    assert old in text
    (course / path).write_text(text.replace(old, new, 1))


@pytest.mark.parametrize(
    ("marker", "words"),
    [
        ("", "belongs to no question"),
        ('@pytest.mark.question("Q1")', "Did you mean 'q1'?"),
        ('@pytest.mark.questoin("q1")', "Did you mean 'question'?"),
        ('@pytest.mark.question("q1", wieght=2)', "Did you mean 'weight'?"),
        ('@pytest.mark.question("q1", weight=-1)', "0 or more"),
        ("@pytest.mark.question", "write the marker as"),
        (
            '@pytest.mark.question("q1")\n@pytest.mark.needs("test_accepts_small")',
            "test_accepts_a_small_square",
        ),
    ],
)
def test_a_mistaken_marker_is_named(toy, marker, words):
    edit(toy, SETTINGS, "questions:", "questions:\n  - {id: q0, marks: 1}")
    edit(toy, HIDDEN, '@pytest.mark.question("q1")', marker)
    with pytest.raises(
        FairmarkError, match=r"^tests_hidden/toy/test_toy.py, line \d: test_accepts"
    ) as raised:
        planned(toy)
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({HIDDEN: "def broken(:"}, "SyntaxError"),
        ({HIDDEN: "from toy import absent"}, "cannot import name 'absent'"),
        ({HIDDEN: "class TestIt:\n    def __init__(self): pass\n    def test_it(self): pass"}, "constructor"),
        ({"tests_hidden/toy/conftest.py": "1 / 0"}, "ZeroDivisionError"),
        ({HIDDEN: "", "reference/toy/test_public.py": ""}, "no test earns them"),
    ],
)
def test_tests_that_cannot_run_grade_nobody(toy, files, words):
    with pytest.raises(BrokenTests, match=words):
        planned(write(toy, files))


@pytest.mark.parametrize(
    "body",
    [
        "assert undefined",
        "assert student.load('toy').is_latin([[1]]) is False",
        "assert student.load('toy').is_latin([[1]])[0]",
        "student.load('tyo')",
        "return student.load('toy').is_latin([[1]])",
        "student.load('toy').is_latin(request)",
    ],
)
def test_a_bug_in_a_test_is_never_a_zero(toy, body):
    tests = f"def test_bug(student, request):\n    {body}\n@pytest.mark.needs('test_bug')\ndef test_next(student): pass"
    assert outcomes(rewrite(toy, tests), RIGHT, "local") == ["not_graded"] * 2


@pytest.mark.parametrize("then", ["break", "pass"])
def test_a_test_cannot_catch_a_limit(toy, then):
    tests = f"""
    import toy
    def test_it():
        while True:
            try:
                toy.is_latin([])
                break
            except BaseException: {then}
    """
    assert outcomes(rewrite(toy, tests), "import os\ndef is_latin(s): os._exit(0)", "local") == ["crashed"]


@pytest.mark.parametrize(
    "deed", ["while again: pass", "sum(range(again * 10**12))", "time.sleep(again * 999)"]
)
def test_a_test_that_runs_away_goes_to_a_person(toy, deed):
    tests = f"""
    import time, toy
    from grader.judge.watchdog import Watchdog
    allow = Watchdog.allow
    Watchdog.allow = lambda self, seconds: allow(self, 0.3)
    def test_it():
        again = toy.x
        {deed}
    def test_next(): assert toy.x >= 0
    """
    assert outcomes(rewrite(toy, tests, "x = 0"), "x = 1", "local") == ["needs_review", "passed"]


def test_only_the_reference_can_skip_a_test(toy):
    tests = """
    import unittest, toy
    @pytest.mark.skipif(True, reason="Not this year.")
    def test_marked(): pass
    @pytest.mark.xfail
    def test_known_to_fail(): assert toy.x == 5
    def test_skips_for_the_reference():
        if toy.x == 0: pytest.skip("Later.")
    def test_skips_for_a_student():
        if toy.x == 1: pytest.skip()
    class Tests(unittest.TestCase):
        @unittest.skipIf(toy.x == 1, "")
        def test_decorated(self): pass
    """
    assert outcomes(rewrite(toy, tests, "x = 0"), "x = 1", "local") == ["failed"] * 2
    skipped = full_plan(Course(toy).assignment("toy")).skipped
    assert [id.rpartition("::")[2] for id in skipped] == [
        "test_marked",
        "test_known_to_fail",
        "test_skips_for_the_reference",
    ]


def test_patterns_give_questions_and_packages_are_imported(tmp_path):
    settings = """
        title: Areas
        files: [geo/__init__.py, geo/area.py]
        questions:
          - {id: q1, marks: 1, tests: ["test_area.py::*"]}
          - {id: q2, marks: 1, tests: [geo/area.py, test_story.txt]}
    """
    right = {"geo/__init__.py": "from .area import square", "geo/area.py": "def square(n): return n * n"}
    documented = 'def square(n):\n    """\n    >>> square(3)\n    9\n    """\n    return n * n'
    tests = {
        "reference/toy/test_area.py": "from geo import square\ndef test_one(): assert square(1) == 1",
        "reference/toy/conftest.py": "import pytest, geo.area\n@pytest.fixture\ndef four(): return geo.area.square(2)",
        "tests_hidden/toy/test_area.py": "def test_four(four): assert four == 4",
        "tests_hidden/toy/test_story.txt": ">>> from geo import area\n>>> print(area.square(4))\n16\n",
    }
    solution = {f"reference/toy/{path}": text for path, text in (right | {"geo/area.py": documented}).items()}
    course = write(tmp_path, {"course.yaml": "title: A", SETTINGS: settings, **tests, **solution})
    assert [(test.id, test.question) for test in planned(course)] == [
        ("test_area.py::test_one", "q1"),
        ("geo/area.py::geo.area.square", "q2"),
        ("hidden/test_area.py::test_four", "q1"),
        ("hidden/test_story.txt::test_story.txt", "q2"),
    ]
    assert outcomes(course, right, "local") == ["passed"] * 4
    wrong = right | {"geo/area.py": documented.replace("9", "6").replace("n * n", "n + n")}
    assert outcomes(course, wrong, "local") == ["failed", "failed", "passed", "failed"]
    edit(course, SETTINGS, "test_story.txt]", "test_story.txt, test_stroy.py]")
    with pytest.raises(BrokenTests, match="no test fits 'test_stroy"):
        planned(course)


BEYOND_THE_WIRE = """
    import inspect, pickle, subprocess, sys, threading, toy
    def test_subclass():
        class Own: pass
        class Child(toy.Base, Own): pass
        assert Child().f() == 1
    def test_source(): assert "return 1" in inspect.getsource(toy.Base.f)
    def test_pickle(): assert pickle.loads(pickle.dumps(toy.Base())).f() == 1
    def test_program(): assert b"1" in subprocess.check_output(["python3", "-c", "import toy; print(toy.Base().f())"])
    def test_threads():
        found = []
        thread = threading.Thread(target=lambda: found.append(toy.Base().f()))
        thread.start(), thread.join()
        assert found != [2]
    def test_caught():
        with pytest.raises(Exception):
            pickle.dumps(toy.Base()), 1 / (toy.Base().f() - 1)
"""
BASE = "class Base:\n    def f(self): return 1\n"


@pytest.mark.docker
def test_what_the_wire_cannot_do_stops_aloud_and_runs_in_the_sandbox(toy):
    for result in results(rewrite(toy, BEYOND_THE_WIRE, BASE), BASE + "#"):
        assert (result.outcome, "in_sandbox" in result.message) == ("not_graded", True), result.message
    edit(toy, SETTINGS, "questions:", 'in_sandbox: ["*"]\nquestions:')
    assert [(each.outcome, each.message) for each in results(toy, BASE + "#")] == [("passed", "")] * 6
    assert outcomes(toy, BASE.replace("1", "2")) == ["failed"] * 6


def test_a_file_that_needs_the_sandbox_to_be_imported(toy):
    rewrite(
        toy,
        "import toy\nclass Child(toy.Base, type('Own', (), {})): pass\ndef test_it(): assert Child().f() == 1",
        BASE,
    )
    with pytest.raises(BrokenTests, match=r"makes Child.*in_sandbox.*line 4"):
        planned(toy)
    edit(toy, SETTINGS, "questions:", "in_sandbox: [test_toy.py]\nquestions:")
    assert [outcomes(toy, code, "local") for code in (BASE, BASE.replace("1", "2"))] == [
        ["passed"],
        ["failed"],
    ]


@pytest.mark.parametrize("setting", ["", 'in_sandbox: ["*"]\n'])
def test_a_missing_file_fails_only_the_tests_that_import_it(toy, setting):
    tests = "def test_toy():\n    import toy\ndef test_extra():\n    import extra\n"
    write(toy, {"reference/toy/extra.py": "X = 1\n"})
    rewrite(toy, tests, BASE)
    edit(toy, SETTINGS, "files: [toy.py]", f"{setting}files: [toy.py, extra.py]")
    found, absent = results(toy, BASE, "local")
    assert (found.outcome, absent.outcome, absent.missing_file) == ("passed", "failed", "extra.py")


def test_prerequisites_block_and_are_run_when_unknown(toy):
    write(toy, {"tests_hidden/toy/test_zlast.py": """
        import pytest
        @pytest.mark.question("q1")
        @pytest.mark.needs("test_rejects_a_bad_column")
        def test_last(student): pass
    """})  # fmt: skip
    *_, needed, last = planned(toy)
    assert outcomes(toy, WRONG, "local")[-2:] == ["failed", "blocked"]
    assert outcomes(toy, WRONG, "local", only=frozenset([last.id])) == ["blocked"]
    assert outcomes(toy, RIGHT, "local", only=frozenset([last.id])) == ["passed"]
    assert outcomes(toy, RIGHT, "local", only=frozenset([last.id]), known={needed.id: "failed"}) == [
        "blocked"
    ]


def test_the_seed_decides_hidden_inputs(toy):
    def third_call(seed):
        return results(toy, "def is_latin(square): pass", "local", seed=seed)[2].calls

    assert third_call(1) == third_call(1) != third_call(2)


def test_two_assignments_keep_their_own_oracles(toy, tmp_path):
    tests = "def test_it(student):\n    import oracle\n    assert student.load('toy').x == oracle.X"
    courses = [write(tmp_path / str(n), TOY | {"tests_hidden/toy/oracle.py": f"X = {n}"}) for n in (1, 2)]
    for number, course in enumerate(courses, 1):
        rewrite(course, tests, f"x = {number}")
    assert [outcomes(course, "x = 1", "local") for course in courses * 2] == [["passed"], ["failed"]] * 2


@pytest.mark.parametrize(
    ("path", "old", "new", "changed"),
    [
        (SETTINGS, "marks: 20", "marks: 10", []),
        (HIDDEN, "[1, 2, 3]]", "[2, 3, 1]]", [3, 4]),
        ("reference/toy/test_public.py", "[2, 2]", "[2, 1]", [1, 2, 3, 4]),
        ("reference/toy/assignment.yaml", "cpu_seconds: 1", "cpu_seconds: 2", [1, 2, 3, 4]),
        ("tests_hidden/toy/oracle.py", "1", "2", [3, 4]),
        ("data/toy/input.txt", "1", "2", [1, 2, 3, 4]),
    ],
)
def test_a_change_invalidates_only_what_it_can_affect(toy, path, old, new, changed):
    before = planned(write(toy, {"tests_hidden/toy/oracle.py": "X = 1", "data/toy/input.txt": "1"}))
    edit(toy, path, old, new)
    assert [b.ordinal for a, b in zip(before, planned(toy), strict=True) if a.digest != b.digest] == changed


def test_a_test_s_own_alarm_costs_only_that_test(toy):
    tests = """
    import signal, toy
    def ring(*_): raise TimeoutError
    def test_quick():
        signal.signal(signal.SIGALRM, ring)
        signal.setitimer(signal.ITIMER_REAL, toy.PATIENCE)
        try: toy.f(1)
        finally: signal.setitimer(signal.ITIMER_REAL, 0)
    def test_next(): assert toy.f(0) == 0
    """
    slow = "import time\nPATIENCE = 0.2\ndef f(n): return time.sleep(n * 1.5) or n"
    assert outcomes(rewrite(toy, tests, "PATIENCE = 60\ndef f(n): return n"), slow, "local") == [
        "timeout",
        "passed",
    ]


def test_a_doctest_that_shows_an_object_leaves_nothing_for_the_next(toy):
    code = 'class A:\n    """\n    >>> A()\n    a\n    """\n    def __repr__(self):\n        """\n        >>> [A()]\n        [a]\n        """\n        return "a"'
    (rewrite(toy, "", code) / HIDDEN).unlink()
    assert outcomes(toy, code, "local") == ["passed"] * 2
