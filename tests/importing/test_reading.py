"""Sources are read, and nothing runs."""

import json
from fractions import Fraction

import pytest

from grader.course.skeleton import file_skeleton
from grader.course.sources import sources
from grader.errors import FairmarkError
from grader.importing.adding import read_source
from grader.importing.draft import files_of
from tests.importing.sources import (
    GRADESCOPE,
    NBGRADER,
    OTTER,
    cell,
    code,
    config,
    graded,
    notebook,
    prose,
    question,
    raw,
)
from tests.support import write

TRUE = code("x == 1", "True")
ANSWER = [code("x = 1 # SOLUTION")]
TEST = "from area import square\n\ndef test_square():\n    assert square(2) == 4\n"
AREA = "def square(side):\n    return side**2\n"


@pytest.fixture
def read(tmp_path):
    return lambda files: read_source(write(tmp_path / "source", files))


def skeleton_of(draft):
    [(name, data)] = draft.solution.items()
    return [source.text for source in sources(name, file_skeleton(name, data))]


def released(draft):
    files = files_of(draft, "a")
    public = [
        data for path, data in files.items() if path.startswith(("reference/a/test", "reference/a/conf"))
    ]
    return "\n".join([*skeleton_of(draft), *(data.decode() for data in [*public, *draft.provided.values()])])


@pytest.mark.parametrize(
    ("written", "students_get"),
    [
        ("a, b = 1, 2 # SOLUTION", "a, b = ..."),
        ("d = {}\nd['k'] = 1 == 2 # SOLUTION", "d = {}\nd['k'] = ..."),
        ("def f(x):\n    y = 2 # SOLUTION NO PROMPT\n    return y # SOLUTION", "def f(x):\n    ..."),
        (
            "if True:\n    # BEGIN SOLUTION\n    a = 1\n    # END SOLUTION\n    b = 2",
            "if True:\n    ...\n    b = 2",
        ),
        (
            "def f():\n    # BEGIN SOLUTION NO PROMPT\n    return 1\n    # END SOLUTION\n"
            '    """ # BEGIN PROMPT\n    # Try it.\n    pass\n    """; # END PROMPT',
            "def f():\n    # Try it.\n    pass",
        ),
        ("def f():\n    return 1 # SOLUTION NO PROMPT", "def f():\n    raise NotImplementedError"),
        (
            "seed(1) # SEED\nshow(2) # IGNORE\n# BEGIN IGNORE\nz = 3\n# END IGNORE\nx = 1 # SOLUTION",
            "x = ...",
        ),
        ("xs = [\n    1, # SOLUTION\n]", "xs = [\n    ...\n]"),
        ('sql = """\n# BEGIN SOLUTION\nSELECT 1\n# END SOLUTION\n"""', 'sql = """\n...\n"""'),
        ("for i in range(3): # SOLUTION\n    print(i)", "# ...\n#     print(i)"),
        ("x = 1", "..."),
    ],
)
def test_each_of_otters_markers(read, written, students_get):
    draft = read({"hw.ipynb": notebook(question("name: q1", [code(written)], [TRUE]))})
    assert skeleton_of(draft)[1] == students_get


@pytest.mark.parametrize(
    ("total", "own", "weights"),
    [
        ("", [None, None, None], ["1/3"] * 3),
        ("points: 4", [1, None, None], [1, 1.5, 1.5]),
        ("", [2, None], [2, 0]),
        ("", [0, None], [0, 1]),
        ("points: 5", [1, 2], [1, 2]),
        ("points: [1, 3]", [None, None], [1, 3]),
        ("points: {each: 2}", [None, None], [2, 2]),
        ("points: 0.3", [0.1, 0.2], ["1/10", "1/5"]),
    ],
)
def test_otters_points(read, total, own, weights):
    tests = [TRUE if each is None else code(config(f"points: {each}") + "x", "1") for each in own]
    draft = read({"hw.ipynb": notebook(question(f"name: q1\n{total}", ANSWER, tests))})
    assert [test.weight for test in draft.notebooks[0].tests] == [Fraction(each) for each in weights]
    assert draft.questions[0].marks == sum(map(Fraction, weights))


def test_otters_blocks_may_be_fenced_in_markdown(read):
    cells = [
        prose("```otter\n# BEGIN QUESTION\nname: q1\n```\nSet x.\n```otter\n# BEGIN SOLUTION\n```"),
        *ANSWER,
        prose("```otter\n# END SOLUTION\n```\n```otter\n# BEGIN TESTS\n```"),
        TRUE,
        prose("```otter\n# END TESTS\n```\n```otter\n# END QUESTION\n```"),
    ]
    assert skeleton_of(read({"hw.ipynb": notebook(*cells)}))[:2] == ["Set x.", "x = ..."]


def test_a_manual_question_keeps_its_prompt_and_hides_its_answer(read):
    cells = question("name: q1\nmanual: true\npoints: 3", [prose("It rains.")])
    cells[2:2] = [raw("# BEGIN PROMPT"), prose("It ___."), raw("# END PROMPT")]
    draft = read({"hw.ipynb": notebook(cells)})
    assert skeleton_of(draft) == ["A question.", "It ___.", ""]
    assert [(item.marks, item.model_answer) for item in draft.questions[0].written] == [(3, "It rains.")]


@pytest.mark.parametrize(
    ("source", "secrets"),
    [
        (
            OTTER,
            ["907", "storm", "900 7", "upper()", "Warm air", "ask Ana", "Not for students", "import otter"],
        ),
        (NBGRADER, ["n + n", "317", "['pear']", "Adding is cheap", "each axis"]),
        (GRADESCOPE, ["ebulon", "rare", "title()", "polite", "gradescope_utils"]),
    ],
)
def test_nothing_secret_is_among_what_students_get(read, source, secrets):
    text = released(read(source))
    assert [secret for secret in secrets if secret in text] == []


@pytest.mark.parametrize("label", ["**SOLUTION:** ", "**SOLUTION**: ", "<strong>SOLUTION</strong>\n\n"])
def test_otters_label_is_no_part_of_a_model_answer(read, label):
    draft = read({"hw.ipynb": notebook(question("name: q1\nmanual: true", [prose(f"{label}It rains.")]))})
    assert draft.questions[0].written[0].model_answer == "It rains."


def test_unmarked_code_beside_a_written_answer_is_a_solution_too(read):
    solution = [prose("It rains."), code("days = 6 * 7")]
    assert "6 * 7" not in released(read({"hw.ipynb": notebook(question("name: q1", solution, [TRUE]))}))


def test_a_word_or_a_link_does_not_release_a_folder_of_answers(read):
    answer = graded("code", "a", "x = {'answers': 1, 'tables': 2}", solution=True)
    cells = prose("![](<a plot.png>) [More](old)"), answer, graded("code", "t", "assert x", points=1)
    files = dict.fromkeys(("answers/q1.txt", "tables/t.csv", "a plot.png", "old/key.txt"), "1")
    assert list(read({"hw.ipynb": notebook(*cells)} | files).provided) == ["a plot.png", "tables/t.csv"]


def test_the_main_program_is_a_solution_if_a_test_runs_it(read):
    area = f"{AREA}\nif __name__ == '__main__':\n    print(square(int(input())) * 6)\n"
    runs = "import subprocess\ndef test_it():\n    assert subprocess.run(['python', 'area.py'])\n"
    assert "* 6" not in released(read({"area.py": area, "test_area.py": runs}))
    assert "* 6" in released(read({"area.py": area, "test_area.py": TEST}))


def test_a_class_hides_its_tests_though_they_have_no_decorator(read):
    test = """
        from gradescope_utils.autograder_utils.decorators import visibility
        from area import square

        @visibility("hidden")
        class TestArea:
            def test_square(self):
                assert square(317) == 100489
        """
    assert "317" not in released(read({"area.py": AREA, "test_area.py": test}))


@pytest.mark.parametrize(
    "saves",
    [
        "open('out.txt', 'w').write(open('in.txt').read())",
        "Path('out.txt').write_text(Path('in.txt').read_text())",
        "path = 'out.txt'\ntable.to_csv(path)\npath = 'in.txt'\nopen(path).read()",
    ],
)
def test_a_file_that_the_solution_saves_is_not_released(read, saves):
    answer = graded("code", "a", saves, solution=True)
    test = graded("code", "t", "assert open('out.txt').read()", points=1)
    draft = read({"hw.ipynb": notebook(answer, test), "in.txt": "1", "out.txt": "1"})
    assert list(draft.provided) == ["in.txt"]


@pytest.mark.parametrize("name", ["test_public.py", "test_hidden.py"])
def test_no_test_is_given_the_solutions_copy_of_a_file_that_students_must_save(read, name):
    area = "def save():\n    open('out.txt', 'w').write('1')\n"
    test = "import area\ndef test_it():\n    area.save()\n    assert open('out.txt').read() == '1'\n"
    draft = read({"area.py": area, name: test, "out.txt": "1"})
    assert (draft.provided, draft.unreleased) == ({}, {})


@pytest.mark.parametrize(
    ("name", "imported_as"),
    [("Lab 1.ipynb", "Lab_1"), ("01-intro.ipynb", "notebook_01_intro"), ("random.ipynb", "random_notebook")],
)
def test_a_notebook_gets_a_name_that_tests_can_import(read, name, imported_as):
    assert list(read({name: NBGRADER["ps1.ipynb"]}).solution) == [f"{imported_as}.ipynb"]


def test_packages_come_from_imports_and_requirements(read):
    cells = (
        raw("# ASSIGNMENT CONFIG\nrequirements: [sympy>=1, otter-grader, not-a-package]"),
        code("import sklearn"),
    )
    draft = read({"hw.ipynb": notebook(*cells, question("name: q1", ANSWER, [TRUE]))})
    assert draft.packages == ["scikit-learn", "sympy"]
    assert "not-a-package" in draft.lost[0]


@pytest.mark.parametrize(
    ("files", "public", "hidden"),
    [
        ({"test_area.py": TEST}, [], ["test_area.py"]),
        ({"test_area.py": TEST, "test_hidden.py": TEST}, ["test_area.py"], ["test_hidden.py"]),
        ({"tests.py": TEST, "public_test.py": TEST}, ["public_test.py"], ["test_tests.py"]),
        (
            {"test_public.py": f"import oracle\n{TEST}", "oracle.py": "def right(x):\n    return x * x\n"},
            [],
            ["oracle.py", "test_public.py"],
        ),
    ],
)
def test_a_plain_test_is_hidden_unless_the_folder_shows_that_it_is_public(read, files, public, hidden):
    draft = read({"area.py": AREA} | files)
    assert (sorted(draft.public), sorted(draft.hidden), draft.provided) == (public, hidden, {})


def test_with_no_markers_the_bodies_and_tested_variables_are_the_solution(read):
    area = '''
        import math
        UNIT = "cm"
        LARGEST = 6 * 7

        class Shape:
            """A shape."""

            @property
            def sides(self):
                """How many."""
                return 4
                # or so I hope

        async def later(): return 1
        twice = lambda n: n + n
        '''
    draft = read({"area.py": area, "test_area.py": "import area\ndef test_it():\n    assert area.LARGEST\n"})
    [text] = skeleton_of(draft)
    assert [
        word for word in ("import math", "UNIT", "@property", "How many.", "later") if word not in text
    ] == []
    assert [word for word in ("6 * 7", "return", "hope", "n + n") if word in text] == []
    assert "LARGEST = ..." in text and text.count("raise NotImplementedError") == 2
    assert "has no markers" in draft.notes[0]


def test_a_folder_of_cases_that_hidden_tests_read_is_not_released(read):
    files = {
        "test_public.py": f"{TEST}    assert open('cases/1.out') and glob.glob('cases/*.out')",
        "test_hidden.py": f"{TEST}    assert open(f'cases/{{2}}.out')",
    }
    draft = read({"area.py": AREA, "cases/1.out": "1", "cases/2.out": "4"} | files)
    assert (list(draft.provided), list(draft.unreleased)) == (["cases/1.out"], ["cases/2.out"])


def test_a_file_in_another_encoding_keeps_its_meaning(read):
    area = f"# -*- coding: latin-1 -*-\r\nUNIT = 'µm'\r\n{AREA}".encode("latin-1")
    scope = {}
    exec(read({"area.py": area, "test_area.py": TEST}).solution["area.py"], scope)
    assert scope["UNIT"] == "µm"


def otter(*cells):
    return {"hw.ipynb": notebook(*cells)}


def nbgrader(text, points=None):
    return otter(prose("Hello."), graded("code", "a", text, points, solution=points is None))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"hw.ipynb": '{\n"cells": [,]}'}, "hw.ipynb, line 2: this is not a notebook"),
        ({"hw.ipynb": json.dumps({"cells": [{"source": 3}]})}, "hw.ipynb, cell 1 is damaged"),
        ({"hw.ipynb": "[" * 100_000}, "nested too deeply"),
        (otter(question("name: q1", ANSWER, [TRUE])[:-1]), "cell 1: this question block is never closed"),
        (otter(question("points: 1", ANSWER, [TRUE])), "cell 1: the question has no `name`"),
        (otter(question("name: [q1", ANSWER, [TRUE])), "cell 1, line 2: this is not YAML"),
        (otter(question("name: q1\npoints: lots", ANSWER, [TRUE])), "cell 1: points must be a number"),
        (otter(question("name: q1", ANSWER, [TRUE]) * 2), "cell 10: there is already a question called q1"),
        (otter(question("name: q1", ANSWER, [prose("Oh.")])), "cell 7: only code cells"),
        (otter(question("name: q1", ANSWER, [code("# HIDDEN\nx ==")])), "cell 7, line 2: this is not Python"),
        (
            otter(question("name: q1", [code("# BEGIN SOLUTION\nx = 1")], [TRUE])),
            "cell 4, line 1: `# BEGIN SOL",
        ),
        (otter(question("name: q1", [code("y = 2 # SOLUTION\n# BEGIN SOLUTON\nx = 1")])), "cell 4, line 2: "),
        (otter(raw("# BEGIN TESTS")), "cell 1: `# BEGIN TESTS` is outside a question"),
        (otter(raw("# ASSIGNMENT CONFIG\nfiles: [../key]")), "cell 1: ../key is not in"),
        (otter(question("name: q1", [code("import nope # SOLUTION")], [TRUE])), "pip install nope"),
        (nbgrader("### BEGIN SOLUTION\nx = 1"), "cell 2, line 1: this region is never closed"),
        (nbgrader("assert x\n### END HIDDEN TESTS", 1), "cell 2, line 2: `END HIDDEN TESTS` closes nothing"),
        (nbgrader("### BEGIN HIDDEN TEST\nassert x", 1), "cell 2, line 1: .* looks like a marker"),
        (nbgrader("assert x", -1), "cell 2: points must be a number"),
        (nbgrader("### AUTOTEST nothing", 1), "cell 2, line 1: nothing has no value"),
        (nbgrader("assert True", 1), "hw.ipynb has no solution cell"),
        (otter(cell("code", "x = 1")), "holds no solution"),
        ({"area.py": "def square(:\n", "test_area.py": TEST}, "area.py, line 1: this is not Python"),
        ({"area.py": AREA}, "it has no tests"),
    ],
)
def test_bad_input_is_refused_with_its_place(read, files, message):
    with pytest.raises(FairmarkError, match=message):
        read(files)


def test_a_labelled_solution_is_never_a_questions_title(read):
    cells = question("name: q1", ANSWER, [TRUE], about="![A graph](graph.png)")
    cells.insert(2, prose("**SOLUTION:** It is forty-two."))
    draft = read({"hw.ipynb": notebook(cells)})
    assert draft.questions[0].title == ""
    assert "forty-two" not in released(draft)
