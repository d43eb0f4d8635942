"""Notebooks run as they do in Jupyter, with neither Jupyter nor IPython in the sandbox."""

from textwrap import indent

import nbclient
import nbformat
import pytest

from tests.judge.judging import outcomes, results, rewrite
from tests.judge.wrappings import PASSED, notebook, settings
from tests.support import RIGHT, WRONG

# Each sets `answer` to 42.
CELLS = {
    "await": ["async def f(): return 42", "answer = await f()"],
    "a task": ["import asyncio", "task = asyncio.create_task(asyncio.sleep(0, 42))", "answer = await task"],
    "writefile": [
        "%%writefile n.txt\n4",
        "%%writefile -a n.txt\n2",
        "answer = int(''.join(open('n.txt').read().split()))",
    ],
    "a written module": ["%%writefile made.py\nN = 42", "from made import N as answer"],
    "run": ["%%writefile script.py\nif __name__ == '__main__':\n    answer = 42", "%run script.py"],
    "time": ["def f():\n    x = %time 6 * 7\n    return x", "%time y = f()\nanswer = %time y"],
    "cell magics": ["\n%%time\nx = 6", "%%capture\n%%time\n!true\nanswer = x * 7", "%%html\nanswer = 0"],
    "prompts": [">>> def f():\n...     return 42\n", "In [3]: answer = f()"],
    "display": [
        "from IPython.display import *",
        "for i in range(43):\n    clear_output()\n    display(i)\n    answer = i",
    ],
    "a guard": ["if __name__ == '__main__':\n    answer = 42"],
    "pickle": ["import pickle\nclass A: n = 42", "answer = pickle.loads(pickle.dumps(A())).n"],
    "spawn": [
        "from multiprocessing import get_context",
        "with get_context('spawn').Pool(1) as pool:\n    answer = pool.apply(abs, [-42])",
    ],
    "an indent": ["  x = 6\n  answer = x * 7"],
    "env": ["%env N=42", "import os\nanswer = int(os.environ['N'])"],
    "source": ["def f(): return 42", "import inspect\nanswer = int(inspect.getsource(f).split()[-1])"],
}
ANSWER = "def test_answer(student):\n    assert student.load('toy').answer == 42"


@pytest.mark.parametrize("name", CELLS)
def test_what_jupyter_runs_gets_its_marks_with_no_note(toy, name):
    (result,) = results(rewrite(toy, ANSWER, "answer = 42"), {"toy.ipynb": notebook(*CELLS[name])}, "local")
    assert result.outcome == "passed", result
    assert [note.text for note in result.notes] == ["toy.ipynb was taken to be toy.py."]


def test_jupyter_does_run_those_cells(tmp_path):
    sources = [cell for cells in CELLS.values() for cell in ("answer = 0", *cells, "assert answer == 42")]
    document = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    done = nbclient.execute(document, cwd=str(tmp_path), startup_timeout=300)
    assert done.cells[-1].execution_count >= len(sources)


@pytest.mark.docker
@pytest.mark.parametrize(
    "files",
    [
        {"toy.py": notebook("%matplotlib inline", RIGHT)},
        {"toy.ipynb": RIGHT},
        {"toy.py": f"get_ipython().system('ls')\nget_ipython().run_cell_magic('time', '', {RIGHT!r})"},
        {"toy.ipynb": notebook("%run parts.ipynb"), "parts.ipynb": notebook(indent(RIGHT, " "))},
        {"hw.ipynb": notebook("%%writefile toy.py\n" + RIGHT, "from toy import is_latin")},
    ],
    ids=["saved as .py", "a script saved as .ipynb", "exported", "in two notebooks", "writing the file"],
)
def test_a_notebook_in_another_form_passes(toy, files):
    assert outcomes(toy, files) == PASSED


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([{"source": RIGHT, "execution_count": 9}, {"source": WRONG, "execution_count": 2}], "order"),
        ([WRONG, {"source": RIGHT, "cell_type": "raw"}], "raw or Markdown"),
        (
            [WRONG, {"source": f"It's this:\n```python\n{RIGHT}```", "cell_type": "markdown"}],
            "raw or Markdown",
        ),
    ],
)
def test_a_better_arrangement_goes_to_a_person_with_both_scores(toy, cells, words):
    found = results(toy, {"toy.ipynb": notebook(*cells)}, "local")
    assert [result.outcome for result in found] == ["passed", "passed", "passed", "needs_review"]
    assert all(part in found[3].message for part in (words, "passes 1 of these 2", "it passes 2"))


@pytest.mark.parametrize(
    "sources",
    [
        ["lines = !echo 42", "answer = int(lines[0])"],
        ["!echo 42 > n.txt", "answer = int(open('n.txt').read())"],
        ["6 * 7", "answer = _"],
    ],
)
def test_what_only_jupyter_could_have_set_goes_to_a_person(toy, sources):
    cells = notebook(*sources)
    assert outcomes(rewrite(toy, ANSWER, "answer = 42"), {"toy.ipynb": cells}, "local") == ["needs_review"]


def test_otter_and_nbgrader_leave_no_noise(toy):
    test_cell = {"metadata": {"nbgrader": {"grade": True, "solution": False}}}
    cells = notebook(
        "# Initialize Otter\nimport otter\ngrader = otter.Notebook('hw.ipynb')",
        "import matplotlib.pyplot as plt\nplt.plot([1])",
        "# YOUR CODE HERE\nraise NotImplementedError()\n" + RIGHT,
        'grader.check("q1")',
        test_cell | {"source": "from nose.tools import assert_equal\nassert_equal(is_latin([]), 3)"},
        "grader.check_all()\ngrader.export(pdf=False, run_tests=True)",
    )
    found = results(toy, {"toy.ipynb": cells}, "local")
    assert [(result.outcome, len(result.notes)) for result in found] == [("passed", 1)] * 4


@pytest.mark.docker
def test_libraries_are_off_the_students_clock_and_memory(toy):
    limits = {"cpu_seconds": 0.3, "load_seconds": 0.7, "memory_mb": 64}
    settings(toy, packages=["pandas", "scikit-learn", "statsmodels", "matplotlib"], **limits)
    cells = notebook(
        "%matplotlib inline\nimport pandas as pd\nimport statsmodels.api as sm",
        "from IPython.display import HTML",
        "data = pd.DataFrame({'x': [1, 2, 3], 'y': [42, 84, 126]})\ndata.plot()",
        "slope = round(sm.OLS(data.y, data.x).fit().params['x'])",
        "def fit():\n    from sklearn import linear_model\n"
        "    return round(linear_model.LinearRegression().fit(data[['x']], data.y).coef_[0])",
    )
    tests = "def test_fit(student):\n    assert student.load('toy').slope == student.load('toy').fit() == 42"
    (result,) = results(rewrite(toy, tests, "slope = 42\ndef fit(): return 42"), {"toy.ipynb": cells})
    assert (result.outcome, len(result.notes)) == ("passed", 1), result


def test_a_test_can_see_the_notebook_as_it_stood_at_a_check(toy):
    cells = notebook(
        "x = 1\nxs = [1]\nprint('noise')",
        "grader.check('q1')",
        "x = 2\nxs.append(2)\n# grader.check('q1')",
        {"source": "x = 9", "metadata": {"nbgrader": {"grade": True, "grade_id": "q 2"}}},
        {"source": "x = 3", "metadata": {"otter": {"tests": ["q3"]}}},
        "x = 4",
        "!python check.py -q q4",
        "x = 5",
    )
    tests = """
        @pytest.mark.parametrize(("check", "x"), [("q1", 1), ("q_2", 2), ("q3", 3), ("q4", 4), ("q5", 5)])
        def test_rebound(student, check, x):
            student.load("toy")._rewind_to(check)
            assert student.load("toy").x == x

        def test_a_later_change_in_place_is_undone(student):
            student.load("toy")._rewind_to("q1")
            assert student.load("toy").xs == [1]

        def test_changed_in_place(student):
            toy = student.load("toy")
            toy._rewind_to("q1", True, "seed = 42")
            assert (toy.xs, toy.seed, student.output) == ([1], 42, "")
    """
    assert outcomes(rewrite(toy, tests), {"toy.ipynb": cells}, "local") == ["passed"] * 7
