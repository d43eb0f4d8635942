"""What tests can do with a student's values, objects and exceptions."""

import pytest

from tests.judge.judging import results, rewrite

CODE = """
import collections, enum
from fractions import Fraction
Point = collections.namedtuple("Point", "x y")
class Colour(enum.IntEnum):
    RED = 1
class Refused(ValueError): pass
class Node:
    def __init__(self, value): self._value = value
    def me(self): return self
    def __getitem__(self, key): return key * 2
    def __len__(self): return 3
    def __str__(self): return f'node {self._value}'
def same(value): return value
def plain(): return Point(1, 2), Colour.RED, collections.deque([1]), collections.Counter("aa"), Fraction(1, 3)
def refuse(): raise Refused("no way")
def stop(): raise StopIteration
def count(): yield from (None, 1)
def stir(grid, table, seen):
    grid[0].append(9)
    grid.reverse()
    table["new"] = grid[0]
    seen.add(1)
def graph(): return collections.defaultdict(list)
def join(graph, a, b): graph[a].append(b)
def left(point): return point.x
def board(): return [[0]] * 2
class Odd:
    def __contains__(self, value): return value % 2 == 1
    def __reversed__(self): yield from "ba"
    def __delitem__(self, key): self.gone = key
class All:
    def __contains__(self, value): return True
def odd(): return Odd()
def everything(): return All()
def kinds(*values): return [type(value).__name__ for value in values]
def rotate(queue, table, point):
    queue.append(queue.popleft())
    table["new"].append(point.x)
    return queue.maxlen
def speak(): print("hello")
"""

TESTS = """
from fractions import Fraction
SHARED = [[1], [2]]

@pytest.fixture
def toy(student):
    return student.load("toy")

@pytest.mark.parametrize("value", [None, -2**70, 1.5, 2j, "\\ud800", b"x", {(1,): [{2}]}, range(3)])
def test_round_trip(toy, value):
    assert toy.same(value) == value and type(toy.same(value)) is type(value)

def test_look_alikes_arrive_plain(toy):
    assert toy.plain() == ((1, 2), 1, [1], {"a": 2}, Fraction(1, 3))
    assert [type(value) for value in toy.plain()] == [tuple, int, list, dict, Fraction]

def test_handles(toy):
    node = toy.Node(5)
    assert node.me() is node and node != toy.Node(5) and toy.same({node: 1}) == {node: 1}
    node._value = 6
    assert (node._value, node[4], len(node), repr(node), hasattr(node, "no")) == (6, 8, 3, "<Node>", False)
    assert (str(node), isinstance(node, toy.Node), isinstance(3, toy.Node)) == ("node 6", True, False)
    assert list(toy.count()) == [None, 1]

def test_container_methods(toy):
    odd = toy.odd()
    del odd[7]
    assert (3 in odd, 4 in odd, list(reversed(odd)), odd.gone) == (True, False, ["b", "a"], 7)
    with pytest.raises(AssertionError, match="claims to hold everything"):
        3 in toy.everything()
    assert 3 in toy.All()

def test_the_test_s_own_collections_keep_their_kinds(toy):
    from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
    queue, table, point = deque([1, 2], 5), defaultdict(list, old=[0]), namedtuple("P", "x y")(3, 4)
    assert toy.rotate(queue, table, point) == 5
    assert (queue, table) == (deque([2, 1]), {"old": [0], "new": [3]})
    assert toy.kinds(Counter("a"), OrderedDict(a=1), {}.keys()) == ["Counter", "OrderedDict", "list"]
    assert toy.same(Counter("aa")) == {"a": 2}
    with pytest.raises(TypeError, match="probes.py"):
        toy.same(type("Own", (list,), {})())

def test_exceptions(toy):
    with pytest.raises(ValueError, match="^no way$"):
        toy.refuse()
    with pytest.raises(toy.Refused) as raised:
        toy.refuse()
    assert raised.value.kind == "Refused" and "raise Refused" in raised.value.traceback
    with pytest.raises(Exception):
        list(map(lambda _: toy.stop(), [1]))

@pytest.mark.parametrize("again", range(2))
def test_arguments_change_in_place_for_this_test_only(toy, again):
    first, second = SHARED
    table, seen = {}, set()
    toy.stir(SHARED, table, seen=seen)
    assert SHARED == [[2], [1, 9]] and SHARED[1] is first and table["new"] is second and seen == {1}

def test_look_alikes_go_back_as_themselves(toy):
    assert toy.left(toy.plain()[0]) == 1
    graph = toy.graph()
    for a, b in (1, 2), (1, 3), (2, 3):
        toy.join(graph, a, b)
    assert graph == {1: [2, 3], 2: [3]} and toy.same(graph) is graph

def test_aliases_stay_aliases(toy):
    board = toy.board()
    assert board[0] is board[1] and toy.same(board) is board

@pytest.mark.parametrize("case", [("a", [1])])
def test_a_case_is_fresh_for_each_student(toy, case):
    assert case[1].pop() == toy.same(1)

def test_output(student, toy, tmp_path):
    toy.speak()
    assert student.output == "hello\\n" and tmp_path.is_dir()
"""


def test_values_objects_and_exceptions(toy):
    results(rewrite(toy, TESTS, CODE), CODE, "local")
    found = results(toy, CODE, "local")
    assert [(result.id, result.message) for result in found if result.outcome != "passed"] == []
    assert len(found) == 19


def test_a_failure_shows_the_call_and_the_difference(toy):
    tests = "def test_it(student):\n    assert student.load('toy').f([1]) == [[1, '5%'], [3, 4]]\n"
    rewrite(toy, tests, "def f(x): return [[1, '5%'], [3, 4]]")
    [result] = results(toy, "def f(x): return [[1, '5%'], [3, 5]]", "local")
    assert result.calls == ("f([1]) returned [[1, '5%'], [3, 5]]",)
    assert result.message.splitlines() == [
        "assert [[1, '5%'], [3, 5]] == [[1, '5%'], [3, 4]]",
        "  They first differ at [1][1]: 5 != 4",
    ]


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("rows = [1]\n    for _ in range(60): rows = [rows, rows]\n    return rows", "failed"),
        ("given.append(given)", "failed"),
        ("return []", "failed"),
        ("return [10**5000]", "failed"),
        ("return [type('Stack', (list,), {'real': 1})()]", "needs_review"),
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


def test_an_array_argument_is_an_array(toy):
    code = """
    def describe(m): return m.shape, str(m.dtype), m.sum(axis=0)
    def halve(m, again): m /= 2; return m is again
    """
    tests = """
    import numpy as np
    SHARED = np.array([[2.0, 4.0], [6.0, np.nan]])
    def test_kind(student):
        describe = student.load("toy").describe
        assert describe(np.arange(4, dtype="int8").reshape(2, 2)) == ((2, 2), "int8", [2, 4])
        assert describe(np.zeros((0, 2))) == ((0, 2), "float64", [0, 0])
    @pytest.mark.parametrize("again", [1, 2])
    def test_in_place(student, again):
        assert student.load("toy").halve(SHARED, SHARED)
        np.testing.assert_array_equal(SHARED, [[1, 2], [3, np.nan]])
    """
    with (rewrite(toy, tests, code) / "reference/toy/assignment.yaml").open("a") as file:
        file.write("packages: [numpy]\n")
    assert [(r.outcome, r.message) for r in results(toy, code, "local")] == [("passed", "")] * 3
