"""However an answer is wrapped, and however it is graded, its marks are the same."""

import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from grader.course.assignment import Course
from grader.judge.grading import plan
from grader.judge.loaded_work import LoadFacts, Reading
from grader.judge.readings import read_in_turn
from grader.judge.results import Outcome, TestInfo, TestResult
from tests.judge.judging import outcomes, results, rewrite
from tests.judge.wrappings import BUSY, PASSED, notebook, settings
from tests.support import RIGHT, WRONG

DEMOS = [
    "print(is_latin([[1]]))",
    "square = [[1, 2], [2, 1]]\nresult = is_latin(square)\nprint(result)",
    "is_latin = is_latin([[1]])",
    "list = [4, 5]",
    "len = len('abc')",
    "for zip in range(3): pass",
    "n = int(input('Order? '))",
    "while True:\n    try: print(is_latin(eval(input())))\n    except: pass",
    "import sys\nsys.exit(1)",
    "import os\nos._exit(3)",
    "assert is_latin([[2]])",
    "if __name__ == '__main__':\n    print(open('squares.txt').read())",
    "import not_installed",
    "del is_latin",
]
SLOW = ["while True: is_latin([[1]])", "big = is_latin(sum(range(10**12)))", "import time\ntime.sleep(999)"]
TEXT = [
    "Here's my answer (I think it's right",
    "Traceback (most recent call last):\n  File \"toy.py\", line 1\nNameError: name 'x' is not defined",
    "$ python toy.py\nTrue\n[1, 2,",
    "```",
    "def unfinished(:\n    pass",
    "# café \0",
    "1 2 3\n" * 300,
    "else:",
]
MAGICS = [
    "%matplotlib inline",
    "!pip install numpy",
    "%time is_latin([[1]])",
    "is_latin?",
    "%timeit is_latin([])",
]
NAMES = ["toy{}", "Toy{}", "toy (2){}", "toy{}.txt", "jo_toy{}", "hw1/src/toy{}", "Copy of toy{}", "final{}"]
# The answer needs what this loop makes.
TABLE = BUSY + "FIRST = []\nfor _ in range(2):\n    busy({:g} / 2)\n    FIRST.append(1)\n"


def needing_a_table(answer, seconds):
    return TABLE.format(seconds) + answer.replace("range(1,", "range(FIRST[1],")


def wrapped(answer, seed):
    rng = random.Random(seed)
    extras = [*rng.sample(DEMOS, rng.randrange(4)), *rng.sample(TEXT, rng.randrange(3))]
    extras += rng.sample(MAGICS, rng.randrange(3))
    if rng.random() < 0.25:
        extras.append(rng.choice(SLOW))
    parts = [*extras, needing_a_table(answer, 0.04) if rng.random() < 0.4 else answer]
    rng.shuffle(parts)
    if rng.random() < 0.4:
        return {rng.choice(NAMES).format(".ipynb"): notebook(*parts)}
    text = "\n".join(parts).replace("\n", rng.choice(["\n", "\r\n"]))
    return {rng.choice(NAMES).format(".py"): text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))}


@pytest.mark.parametrize("seed", range(12))
def test_a_wrapping_costs_right_work_no_marks_and_gives_wrong_work_none(toy, seed):
    settings(toy, load_seconds=0.4)
    assert set(outcomes(toy, wrapped(RIGHT, seed), "local")) <= {"passed", "needs_review"}
    assert outcomes(toy, wrapped(WRONG, seed), "local")[3] != "passed"


@pytest.mark.docker
def test_marks_do_not_depend_on_order_jobs_or_load(toy):
    """Around one second, the loader's shortcut past slow demos may or may not be taken."""
    works = [needing_a_table(RIGHT, 0.1), needing_a_table(RIGHT, 0.25), needing_a_table(RIGHT, 2)]
    works += [BUSY + RIGHT + "busy(1)", BUSY + WRONG + "busy(1)"]
    marks = [PASSED, PASSED, PASSED, PASSED, [*PASSED[:3], "failed"]]
    assert [outcomes(toy, work) for work in works] == marks
    with (
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog,
        ProcessPoolExecutor(len(works), get_context("fork")) as pool,
    ):
        try:
            assert list(pool.map(outcomes, [toy] * len(works), works[::-1])) == marks[::-1]
        finally:
            hog.kill()


@pytest.mark.parametrize(
    "demo", ["", "add()", "add()\ncount = count()", "add()\nadd()", "add()\nwhile True: pass"], ids=repr
)
def test_public_and_hidden_tests_give_the_same_results_in_one_job_as_in_two(toy, demo):
    """The public test needs the demos left out. After one of them, the hidden tests do not."""
    code = "ITEMS = []\ndef add(): ITEMS.append(1)\ndef count(): return len(ITEMS)\n"
    hidden = """
        @pytest.mark.needs("test_none")
        def test_some(student):
            assert student.load("toy").count() in (0, 1)
        def test_few(student):
            assert student.load("toy").count() < 2
    """
    rewrite(settings(toy, load_seconds=0.2), hidden, code)
    (toy / "reference/toy/test_public.py").write_text(
        "import pytest\n@pytest.mark.question('q1')\n"
        "def test_none(student):\n    assert student.load('toy').count() == 0\n"
    )
    public, *others = (test.id for test in plan(Course(toy).assignment("toy")))
    first = results(toy, code + demo, "local", only=frozenset([public]))
    second = results(toy, code + demo, "local", only=frozenset(others), known={public: first[0].outcome})
    together = results(toy, code + demo, "local")
    assert [(each.outcome, each.notes) for each in first + second] == [(r.outcome, r.notes) for r in together]
    assert [each.outcome for each in together] == ["passed"] * 3


def test_a_runaway_is_waited_for_no_more_than_it_must_be():
    """Its demo is slow, and it times out under every reading."""
    tests = [TestInfo(f"t{n}", "q1", "", n, hidden=n > 2, digest="") for n in range(6)]
    runs = []

    def run(reading, some):
        if reading == Reading.FIRST:
            return {}, LoadFacts(gave_up=True)
        runs.append((reading, reading.history == b"overran", [test.id for test in some if not test.needs]))
        found = {
            test.id: TestResult(test.id, Outcome.BLOCKED if test.needs else Outcome.TIMEOUT) for test in some
        }
        return found, LoadFacts(
            alternatives=(Reading.KEEPING_FUNCTIONS, Reading.DEFINITIONS), history=b"overran"
        )

    assert {result.outcome for result in read_in_turn(tests, run).values()} == {"timeout"}
    assert runs == [
        (Reading.DEFINITIONS, False, ["t0", "t3"]),
        (Reading.AS_WRITTEN, False, [test.id for test in tests]),
        (Reading.KEEPING_FUNCTIONS, True, ["t0", "t3"]),
    ]
