"""The N-queens assignment: its known values, its provided code and its notebook."""

import base64
import copy
import io
import shutil
from pathlib import Path

import nbformat
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread
from nbclient import NotebookClient
from sympy import Abs, And, Eq, Ne, Not, Or

from tests.support import course_module

REFERENCE = Path(__file__).parents[2] / "reference" / "n-queens"
a, b, c, d, x, y = SYMBOLS = sympy.symbols("a b c d x y")
RELATIONS = [
    Ne(a, b),
    Ne(Abs(a - b), c),
    Not(Eq(Abs(a - b), Abs(c - d))),
    Ne((a - b) ** 2, c**2),
    Ne(Abs(a - b) / (c**2 + 1), 1),
    Ne(Abs(a - b) / 2, 1),
    Or(a < b, a > b + c),
    And(Ne(a, b), Ne(b, c), a <= c),
    Ne(sympy.Max(a, b), c),
]


@pytest.fixture(scope="module")
def util():
    return course_module("n-queens", "util.py")


@pytest.fixture(scope="module")
def oracle():
    return course_module("n-queens", "oracle.py")


def test_known_numbers_of_solutions(oracle):
    assert [len(oracle.all_solutions(n)) for n in range(1, 9)] == [1, 0, 0, 2, 10, 4, 40, 92]
    assert [0, 4, 7, 5, 2, 6, 1, 3] in oracle.all_solutions(8)


def test_the_handout_gives_the_plain_search_its_true_counts(oracle):
    assert [oracle.plain_nodes(n) for n in (8, 9, 10)] == [114, 42, 103]
    assert "114, 42 and 103 nodes" in (REFERENCE / "handout.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("n", [4, 5, 6, 7, 12, 16])
def test_a_staircase_is_a_solution(oracle, n):
    assert oracle.is_solution(n, oracle.staircase(n))
    assert not oracle.is_solution(n, {column: column for column in range(n)})


changes = st.lists(
    st.tuples(st.sampled_from(SYMBOLS), st.integers(0, 4) | st.sampled_from(SYMBOLS)), max_size=4
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(RELATIONS),
    st.lists(st.tuples(changes, st.booleans()), max_size=3),
    st.permutations(range(6)),
)
def test_subs_agrees_with_sympy(util, relation, steps, values):
    rule = util.constraint("rule", relation)
    for pairs, as_dict in [*steps, (list(zip(SYMBOLS, values, strict=True)), True)]:
        change = dict(pairs) if as_dict else pairs
        rule, relation = rule.subs(change), relation.subs(change)
    assert rule is relation


def test_subs_takes_every_form_of_argument(util):
    rule = util.constraint("rule", a < b)
    assert rule.subs(a, 1).subs(b, sympy.Integer(2)) is sympy.true
    assert rule.subs(zip((a, b), (2, 1), strict=True)) is sympy.false
    assert rule.subs({a: 1, b: 2, x: 0}.items()) is sympy.true
    assert rule.subs({"a": 2, "b": 1}) is sympy.false
    assert rule.subs({a: b, b: a}, simultaneous=True).expr == (b < a)
    assert rule.subs(a, x + 1).expr == (x + 1 < b)


def test_an_undecided_constraint(util):
    rule = util.constraint("apart", Ne(Abs(a - b), c)).subs({a: x, b: y, c: 2})
    partial = rule.subs({x: 0})
    assert (rule.free_symbols, rule.expr, str(rule)) == ({x, y}, Ne(Abs(x - y), 2), "apart(x, y)")
    assert partial.free_symbols == {y}
    assert partial
    assert partial not in (True, False, sympy.true, sympy.false)
    assert {rule, rule.subs({d: 1}), copy.deepcopy(rule)} == {rule}
    assert And(rule, Not(rule.subs(y, d))).subs({x: 0, y: 1, d: 2}) is sympy.true


def test_one_false_part_decides_a_conjunction(util):
    assert util.constraint("all", And(Ne(a, b), Ne(b, c))).subs({a: 1, b: 1}) is sympy.false


def test_constraints_with_one_name_and_the_same_symbols_stay_apart(util):
    first, second = util.constraint("same", a < b), util.constraint("same", a > b)
    assert len({first, second}) == 2
    assert (first.subs({a: 0, b: 1}), second.subs({a: 0, b: 1})) == (True, False)


def test_python_s_own_comparison_is_explained(util):
    with pytest.raises(TypeError, match="Eq and Ne"):
        util.constraint("rule", a != b)


def test_the_reference_runs_in_jupyter_and_draws_its_board(oracle, tmp_path):
    shutil.copy(REFERENCE / "util.py", tmp_path)
    notebook = nbformat.read(REFERENCE / "n_queens.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    printed, drawn = notebook.cells[-1].outputs
    queens = dict(map(int, pair.strip(" {}q\n").split(":")) for pair in printed.text.split(","))
    assert oracle.is_solution(7, queens)

    picture = imread(io.BytesIO(base64.b64decode(drawn.data["image/png"])))
    ys, xs = (picture[..., 0] - picture[..., 2] > 0.2).nonzero()  # the squares are the only colour
    side = (xs.max() - xs.min()) / 7
    centres = [[round(start + (i + 0.6) * side) for i in range(7)] for start in (xs.min(), ys.min())]
    black = {
        column: row
        for column, left in enumerate(centres[0])
        for row, top in enumerate(centres[1])
        if picture[top - 5 : top + 5, left - 5 : left + 5, 0].min() < 0.2
    }
    assert black == queens
