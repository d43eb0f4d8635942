"""What a test gets from the wire beyond plain pytest's verdict: its messages, its time and its files."""

import pytest

from tests.judge.judging import outcomes, results, rewrite
from tests.support import write


def test_a_failure_shows_the_call_and_the_difference(toy):
    tests = "def test_it(student):\n    assert student.load('toy').f([1]) == [[1, '5%'], [3, 4]]\n"
    rewrite(toy, tests, "def f(x): return [[1, '5%'], [3, 4]]")
    [result] = results(toy, "def f(x): return [[1, '5%'], [3, 5]]", "local")
    assert result.calls == ("f([1]) returned [[1, '5%'], [3, 5]]",)
    assert result.message.splitlines() == [
        "Expected [[1, '5%'], [3, 4]], but got [[1, '5%'], [3, 5]].",
        "They first differ at [1][1]: 5 != 4",
    ]


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("rows = [1]\n    for _ in range(60): rows = [rows, rows]\n    return rows", "failed"),
        ("given.append(given)", "failed"),
        ("return []", "failed"),
        ("return [10**5000]", "failed"),
        ("return [type('Stack', (list,), {'real': 1})()]", "passed"),
    ],
)
def test_odd_answers_cannot_break_a_test(toy, body, outcome):
    tests = """
        def test_it(student):
            for last in student.load("toy").f([]): pass
            assert {1: True}[last.real]
    """
    [result] = results(rewrite(toy, tests, "def f(given): return [1]"), f"def f(given):\n    {body}", "local")
    assert result.outcome == outcome


@pytest.mark.parametrize(
    ("code", "first_line"),
    [
        ("def Median(xs): return 2", "You defined `Median`; the tests call `median`."),
        ("def medain(xs): return 2", "You defined `medain`; the tests call `median`."),
        ("def main():\n    def median(xs): return 2", "`median` is not defined at the top level of toy.py."),
        ("def median(xs): print(2)", "`median` printed its answer and returned None."),
        ("def median(xs): 2", "`median` returned None. Is a `return` missing?"),
        (
            "def median(xs): return '2'",
            "Expected 2, but got '2'. That is text, where a whole number is wanted.",
        ),
        (
            "def median(xs): return [2]",
            "Expected 2, but got [2]. That is a list, where a whole number is wanted.",
        ),
        ("def median(xs): return xs[1]", "Expected 2, but got 1."),
        ("def median(): return 2", "The function does not take the arguments that the tests give it."),
        ("def median(xs): return int(input())", "The code calls input(), but the test types nothing."),
        ("def median(xs): raise NotImplementedError", "This part is not written yet"),
        (
            "def median(xs)\n    return 2",
            "toy.py, line 1: skipped the function `median`, which has a syntax error.",
        ),
        ("def median(xs): return sortd(xs)[1]", "NameError: name 'sortd' is not defined"),
        ("def median(xs): return xs[len(xs) / 2]", "TypeError: list indices must be integers"),
        (
            "def median(xs):\n    while xs: pass",
            "The code used more than 1 s of CPU time, and was stopped in toy.py, line 2",
        ),
    ],
)
def test_the_first_line_names_a_beginner_s_slip(toy, code, first_line):
    tests = "from toy import median\ndef test_it(): assert median([3, 1, 2]) == 2"
    [result] = results(rewrite(toy, tests, "def median(xs): return 2"), code, "local")
    assert result.message.startswith(first_line)
    assert result.hint_applies == first_line.startswith(
        ("Expected", "`median` returned", "Type", "The code used")
    )


def test_the_wire_s_work_is_not_the_student_s_time(toy):
    tests = """
    import toy
    @pytest.mark.limits(cpu_seconds=0.2)
    def test_many_calls():
        for n in range(10_000): assert toy.get([n], 0) == n
    @pytest.mark.limits(cpu_seconds=0.2)
    def test_large_list():
        numbers = list(range(100_000))
        for n in range(60): assert toy.get(numbers, n) == n
    """
    code = "def get(items, n): return items[n]"
    assert outcomes(rewrite(toy, tests, code), code, "local") == ["passed"] * 2


def test_provided_classes_are_the_same_on_both_sides(toy):
    provided = """
    import enum
    class Node:
        def __init__(self, value): self._value = value
    class Empty(Exception): pass
    class Side(enum.Enum):
        LEFT = 1
    """
    code = """
    from shapes import Empty, Node, Side
    class Leaf(Node): pass
    def f(node, side):
        if not isinstance(node, Node): raise Empty("no node")
        assert side is Side.LEFT
        return Leaf(node._value), side
    """
    tests = """
    import shapes, toy
    def test_it():
        leaf, side = toy.f(shapes.Node(3), shapes.Side.LEFT)
        assert isinstance(leaf, shapes.Node) and issubclass(toy.Leaf, shapes.Node)
        assert leaf._value == 3 and side is shapes.Side.LEFT
        with pytest.raises(shapes.Empty, match="no node"): toy.f(1, None)
    """
    settings = (
        write(rewrite(toy, tests, code), {"reference/toy/shapes.py": provided})
        / "reference/toy/assignment.yaml"
    )
    settings.write_text(f"{settings.read_text()}provided: [shapes.py]\n")
    assert [(each.outcome, each.message) for each in results(toy, code, "local")] == [("passed", "")]


@pytest.mark.docker
def test_a_hidden_file_enters_the_sandbox_only_as_an_argument(toy):
    tests = """
    from pathlib import Path
    import toy
    def test_by_name(): assert toy.read("given.txt") == open("answer.txt").read()
    def test_by_path(): assert toy.read(Path(__file__).parent / "given.txt") == "x"
    def test_sees_no_other(): assert toy.look() == ["toy.py"]
    """
    code = "import os\ndef read(path): return open(path).read()\ndef look(): return os.listdir()"
    write(rewrite(toy, tests, code), {f"tests_hidden/toy/{name}.txt": "x" for name in ("given", "answer")})
    assert [(each.outcome, each.message) for each in results(toy, code)] == [("passed", "")] * 3


def test_a_count_in_a_provided_module_is_the_sandbox_s(toy):
    provided = "calls = 0\ndef look():\n    global calls\n    calls += 1\ndef looks(): return calls"
    tests = "import counter, toy\ndef test_it():\n    toy.f()\n    assert counter.looks() <= 1"
    code = "from counter import look\ndef f(): look()"
    write(rewrite(toy, tests, code), {"reference/toy/counter.py": provided})
    settings = toy / "reference/toy/assignment.yaml"
    settings.write_text(f"{settings.read_text()}provided: [counter.py]\n")
    assert [outcomes(toy, each, "local") for each in (code, f"{code}, look()")] == [["passed"], ["failed"]]
    unused = rewrite(toy, tests.replace("<= 1", "== 0"), "def f(): pass")
    assert outcomes(unused, code, "local") == ["needs_review"]


UNSEEN = {
    "import colorsys": 'assert "colorsys" not in sys.modules',
    'os.environ["MODE"] = "1"': 'assert "MODE" not in os.environ',
    'os.chdir("..")': "assert os.getcwd() == here",
    "sys.stderr = sys.stdout": "assert sys.stderr is errors",
    'os.write(1, b"x")': 'assert capfd.readouterr().out == ""',
}


@pytest.mark.parametrize("deed", UNSEEN)
def test_a_change_that_the_test_looks_for_and_could_not_see_goes_to_a_person(toy, deed):
    tests = "import os, sys, toy\ndef test_it(capfd):\n    here, errors = os.getcwd(), sys.stderr\n"
    tests += f"    toy.f()\n    {UNSEEN[deed]}\n"
    right = "import os, sys\ndef f():\n    print('fine', file=sys.stderr)\n"
    rewrite(toy, tests, right)
    assert outcomes(toy, right + "# a copy", "local") == ["passed"]
    assert outcomes(toy, f"{right}    {deed}\n", "local") == ["needs_review"]


@pytest.mark.parametrize(
    ("given", "use"),
    [
        ("open('a', 'w')", "os.fstat(x.fileno() + 99)"),
        ("lambda a=1: a", "1 / bool(inspect.signature(x).parameters['a'].default)"),
        ("random.Random()", "random.Random.getstate(x)"),
    ],
)
def test_a_failure_that_a_handle_may_have_caused_goes_to_a_person(toy, given, use):
    rewrite(toy, f"import random, toy\ndef test_it():\n    toy.f({given})\n", "def f(x): pass")
    assert outcomes(toy, f"import inspect, os, random\ndef f(x): {use}", "local") == ["needs_review"]


def test_an_interrupt_that_no_test_catches_fails_only_its_test(toy):
    tests = """
    import unittest, toy
    @pytest.fixture
    def early(): toy.f(1)
    def test_fixture(early): pass
    def test_body(): toy.f(1)
    class TestCase(unittest.TestCase):
        def test_method(self): toy.f(1)
    def test_other(): toy.f(0)
    """
    rewrite(toy, tests, "def f(x): pass")
    code = "def f(x):\n    if x: raise KeyboardInterrupt"
    assert outcomes(toy, code, "local") == ["error", "error", "error", "passed"]


def test_a_comparison_that_held_is_not_given_as_the_cause(toy):
    rewrite(toy, "import toy\ndef test_it():\n    assert toy.f() == 1 and toy.g()\n", "f = g = lambda: 1")
    [result] = results(toy, "def f(): return 1\ndef g(): return 0", "local")
    assert result.message.startswith("assert (1 == 1 and 0)")


def test_a_link_is_not_taken_for_a_copy(toy):
    tests = """
    import pathlib, toy
    def test_it():
        pathlib.Path("a").write_text("old")
        toy.back_up("a", "b")
        pathlib.Path("a").write_text("new")
        assert pathlib.Path("b").read_text() == "old"
    """
    rewrite(toy, tests, "from shutil import copy as back_up")
    for name in ("link", "symlink"):
        assert outcomes(toy, f"from os import {name} as back_up", "local") == ["needs_review"]


def test_part_of_a_test_s_array_tells_nothing_of_the_rest(toy):
    tests = """
    import numpy, toy
    def test_features():
        table = numpy.array([[1, 7], [2, 7]])
        assert toy.seen(table[:, 0]) == [1, 2]
    def test_read():
        a = numpy.arange(4)
        assert toy.steps(a[1:], a[:-1]) == 3
    def test_written():
        a = numpy.arange(4)
        toy.shift(a[1:], a[:-1])
    """
    code = "def seen(a): return (a if a.base is None else a.base).tolist()\n"
    code += "def steps(a, b): return (a - b).sum()\ndef shift(a, b): pass\n"
    settings = toy / "reference/toy/assignment.yaml"
    settings.write_text(settings.read_text() + "\npackages: [numpy]\n")
    rewrite(toy, tests, code)
    assert outcomes(toy, code.replace("pass", "a[:] = b"), "local") == ["passed", "passed", "needs_review"]


def test_the_watchdog_keeps_nothing_of_the_code_s_alive(toy):
    code = "import time\nlog = []\ndef lines():\n    try:\n        time.sleep(0.6)\n        yield\n"
    code += "    finally:\n        log.append('closed')\n"
    tests = "import toy\ndef test_it():\n    next(toy.lines())\n    assert toy.log == ['closed']\n"
    assert outcomes(rewrite(toy, tests, code), code, "local") == ["passed"]
