"""The instructor's side: markers, prerequisites, seeds, faulty tests, and what a correction invalidates."""

import pytest

from grader.course.assignment import Course
from grader.errors import FairmarkError
from grader.judge import grading
from grader.judge.grading import BrokenTests, plan
from grader.judge.watchdog import watchdog
from tests.judge.judging import outcomes, results, rewrite
from tests.support import RIGHT, TOY, WRONG, write

HIDDEN = "tests_hidden/toy/test_toy.py"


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
        ('@pytest.mark.question("q1")\n@pytest.mark.xfail', "xfail"),
    ],
)
def test_a_mistaken_marker_is_named(toy, marker, words):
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
        ({HIDDEN: "import toy"}, "student.load"),
        ({HIDDEN: "import pytest\npytest.importorskip('absent')"}, "skips itself"),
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
        "pytest.skip()",
        "return student.load('toy').is_latin([[1]])",
        "student.load('toy').is_latin(lambda: 1)",
    ],
)
def test_a_bug_in_a_test_is_never_a_zero(toy, body):
    tests = (
        f"def test_bug(student):\n    {body}\n@pytest.mark.needs('test_bug')\ndef test_next(student): pass"
    )
    assert outcomes(rewrite(toy, tests), RIGHT, "local") == ["not_graded"] * 2


def test_a_test_cannot_catch_a_limit(toy):
    tests = "def test_it(student):\n    try: student.load('toy').is_latin([])\n    except BaseException: pass"
    assert outcomes(rewrite(toy, tests), "def is_latin(s): exit()", "local") == ["crashed"]


def test_a_test_that_runs_away_goes_to_a_person(toy, monkeypatch):
    monkeypatch.setattr(grading, "watchdog", lambda seconds: watchdog(0.3))
    rewrite(toy, "def test_it(student):\n    again = student.load('toy').x\n    while again: pass", "x = 0")
    assert outcomes(toy, "x = 1", "local") == ["needs_review"]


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
        (HIDDEN, '"q1")', '"q1", weight=3)', []),
        (HIDDEN, "Check the columns too.", "Columns!", []),
        (HIDDEN, "Accepts a larger square.", "Larger.", []),
        (HIDDEN, "import pytest", "import pytest  # a comment", []),
        ("reference/toy/assignment.yaml", "marks: 20", "marks: 10", []),
        (HIDDEN, "[1, 2, 3]]", "[2, 3, 1]]", [4]),
        (HIDDEN, "import pytest", "import pytest\nSIZE = 3", [3, 4]),
        ("reference/toy/test_public.py", "[2, 2]", "[2, 1]", [2]),
        ("reference/toy/assignment.yaml", "cpu_seconds: 1", "cpu_seconds: 2", [1, 2, 3, 4]),
        ("tests_hidden/toy/oracle.py", "1", "2", [3, 4]),
        ("data/toy/input.txt", "1", "2", [1, 2, 3, 4]),
    ],
)
def test_a_change_invalidates_only_what_it_can_affect(toy, path, old, new, changed):
    before = planned(write(toy, {"tests_hidden/toy/oracle.py": "X = 1", "data/toy/input.txt": "1"}))
    edit(toy, path, old, new)
    assert [b.ordinal for a, b in zip(before, planned(toy), strict=True) if a.digest != b.digest] == changed
