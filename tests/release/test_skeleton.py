import ast
import json
import shutil
import subprocess
from contextlib import suppress

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.skeleton import file_regions, file_skeleton
from grader.errors import FairmarkError
from tests.support import missing

B, E = "# BEGIN SOLUTION", "# END SOLUTION"
FUNCTION = f'def f(x: int) -> int:\n    """Doubles."""\n    {B}\n    return 2 * x\n    {E}\n'
STUB = 'def f(x: int) -> int:\n    """Doubles."""\n    raise NotImplementedError\n'


def strip(text):
    return file_skeleton("a.py", text.encode()).decode()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (FUNCTION, STUB),
        (FUNCTION.replace(f"    {B}", "### Begin solution "), STUB),
        (f"end = solution\n{FUNCTION}", f"end = solution\n{STUB}"),
        (f"{B}\ndef helper():\n    return 1\n{E}\n", "# your code here\n"),
        (
            f"class A:\n    {B}\n    @property\n    def x(self): ...\n    {E}\n",
            "class A:\n    pass  # your code here\n",
        ),
        (
            f"def f():\n  return [\n    {B}\n    1,\n    {E}\n  ]",
            "def f():\n  return [\n    # your code here\n  ]",
        ),
        (f"{B}\n# SKELETON: if x:\n# SKELETON:     y = 0\ny = 7\n{E}", "if x:\n    y = 0"),
        (
            f"# find solution\n# the best solution\n{FUNCTION}",
            f"# find solution\n# the best solution\n{STUB}",
        ),
    ],
)
def test_regions_are_replaced(source, expected):
    assert strip(source) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_gives_the_same_skeleton(encoding):
    data = f"# café\n{FUNCTION}".replace("\n", "\r\n").encode(encoding)
    assert file_skeleton("a.py", data).decode() == f"# café\n{STUB}"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (f"{B}\n{B}\nx = 1\n{E}\n{E}", "line 2: a region begins inside"),
        (f"x = 1\n{B}\ny = 2", "line 2: this region is never closed"),
        (f"{FUNCTION}{E}", "line 6: `# END SOLUTION` closes nothing"),
        (f"# SKELETON: x = 1\n{FUNCTION}", "line 1: `# SKELETON:` stands outside"),
        ("def f():\n    return 1\n", "line 1: no solution is marked"),
        (f"x = 0\n{B}\nif x:\n{E}\n    y = 1\n", "line 2: without this region"),
        (f"{FUNCTION}def (", "line 6: "),
    ],
)
def test_bad_markers_are_refused_with_file_and_line(source, message):
    with pytest.raises(FairmarkError, match=f"a.py, {message}"):
        strip(source)


@pytest.mark.parametrize(
    "line",
    [
        *("# BEGIN SOLUTON", "# BEGN SOLUTION", "# EDN SOLUTION", "# BEGIN_SOLUTION", "# beginsolution"),
        *("# START SOLUTION", "# solution start", "# END OF SOLUTION", "# BEGIN SOLN", "# begin soluiton"),
        *(
            f"x = 1  {B}",
            f"{B} q1",
            "# SKELTON: x",
            "BEGIN SOLUTION",
            "// BEGIN SOLUTON",
            "/* start solution */",
        ),
    ],
)
def test_misspelt_markers_are_refused(line):
    with pytest.raises(FairmarkError, match=r"a\.py, line 6: .* misspelt"):
        strip(f"{FUNCTION}{line}\n")


FOREIGN = [
    *("x = 1  # SOLUTION", "x = 1 #SOLUTION", "f(x) # SOLUTION NO PROMPT", "# BEGIN SOLUTION NO PROMPT"),
    *('""" # BEGIN PROMPT', "# END PROMPT", "seed(42) # SEED", "print(x) # IGNORE", "# BEGIN IGNORE"),
    *("# HIDDEN", "# hidden", "## Hidden Test ##", "# HIDDEN TEST", "## Ignore ##", "# BEGIN TESTS"),
    *("# BEGIN QUESTION", "BEGIN QUESTION", "# ASSIGNMENT CONFIG", '""" # BEGIN TEST CONFIG'),
    *("**SOLUTION:** 42", "@test_case(points=1, hidden=True)", "    'hidden': True,"),
    *("### BEGIN HIDDEN TESTS", "// BEGIN HIDDEN TESTS", "=== BEGIN MARK SCHEME ===", "### END MARK SCHEME"),
    *("### AUTOTEST f(1)", "### HASHED AUTOTEST f(1)"),
]


@pytest.mark.parametrize("line", FOREIGN)
def test_markers_of_otter_and_nbgrader_are_refused(line):
    with pytest.raises(FairmarkError, match=r"a\.py, line 6: .* is how Otter or nbgrader marks"):
        strip(f"{FUNCTION}{line}\n")


@pytest.mark.parametrize(
    "line", ["n = 3  # hidden", "# HIDDEN LAYER", "x = f()  # type: ignore", "# ignore blanks", "n = a // b"]
)
def test_ordinary_comments_are_kept(line):
    assert strip(f"{FUNCTION}{line}\n") == f"{STUB}{line}\n"


def notebook(*cells):
    """The cells of the skeleton of a notebook that has these."""
    data = nbformat.writes(nbformat.v4.new_notebook(cells=[*cells, nbformat.v4.new_code_cell(FUNCTION)]))
    made = nbformat.reads(file_skeleton("a.ipynb", data.encode()).decode(), 4)
    nbformat.validate(made)
    return made.cells


@pytest.mark.parametrize("metadata", [{"nbgrader": {"solution": True}}, {"tags": ["solution"]}])
def test_a_cell_that_is_a_solution_by_its_metadata_needs_markers(metadata):
    with pytest.raises(FairmarkError, match=r"cell 1: .* in its metadata"):
        notebook(nbformat.v4.new_markdown_cell("SECRET", metadata=metadata))
    assert notebook(nbformat.v4.new_code_cell(FUNCTION, metadata=metadata))[0].source == STUB


def test_only_pictures_that_the_skeleton_shows_stay_attached():
    attached = {name: {"image/png": "AAAA"} for name in ("a b.png", "a.png", "a.png.png", "deleted.png")}
    text = f'![](attachment:a%20b.png) <img src="attachment:a.png.png">\n{B}\n![](attachment:a.png)\n{E}'
    (cell, _) = notebook(nbformat.v4.new_markdown_cell(text, attachments=attached))
    assert sorted(cell.attachments) == ["a b.png", "a.png.png"]


@pytest.mark.parametrize(
    "line", ["files = !ls", "t = %timeit -o f(1)", "len?", "\n%%capture out", "await g()"]
)
def test_a_cell_may_use_ipythons_syntax(line):
    assert notebook(nbformat.v4.new_code_cell(f"{line}\n{FUNCTION}"))[0].source == f"{line}\n{STUB}"


def test_a_cell_may_be_in_another_language():
    cell = nbformat.v4.new_code_cell("%%sql\n-- BEGIN SOLUTION\nSELECT a FROM t\n-- END SOLUTION")
    assert notebook(cell)[0].source == "%%sql\n-- your code here"


@pytest.mark.parametrize(
    ("name", "comment"),
    [
        ("src/a.c", "// {}"),
        ("a.h", "/* {} */"),
        ("a.sql", "-- {}"),
        ("a.rkt", ";; {}"),
        ("a.html", "<!-- {} -->"),
    ],
)
def test_markers_work_in_any_language(name, comment):
    begin, end, given = (comment.format(text) for text in ("BEGIN SOLUTION", "END SOLUTION", "SKELETON: 0;"))
    text = f"top\n  {begin}\n  SECRET\n  {end}\n{begin}\n\t{given}\nSECRET\n{end}\n"
    assert file_skeleton(name, text.encode()).decode() == f"top\n  {comment.format('your code here')}\n\t0;\n"


JAVA = """
class A {
    [int field = 1; int helper() { return 1; }]
    int whole(int x) throws java.io.IOException, Exception {
        String brace = "}"; // {
        [if (x > 0) { return 1; } else { return 2; }]
    }
    int middle(int x) {
        [if (x > 0) return 1;]
        for (int i = 0; i < x; i++) {
            [x--;]
        }
        return x;
    }
    static class Inner {
        [int one() { return 1; }]
    }
}
""".replace("[", "// BEGIN SOLUTION\n").replace("]", "\n// END SOLUTION")


def test_a_java_skeleton_compiles(tmp_path):
    if not shutil.which("javac"):
        missing("javac is not installed")
    (tmp_path / "A.java").write_bytes(made := file_skeleton("A.java", JAVA.encode()))
    assert made.count(b"throw new") == 1
    subprocess.run(["javac", tmp_path / "A.java"], check=True)


def test_a_packages_init_needs_no_marker_unless_it_has_code():
    text = b'"""Shapes."""\nfrom .area import square\n__all__ = ["square"]\n'
    assert file_skeleton("geo/__init__.py", text) == text
    with pytest.raises(FairmarkError, match="no solution is marked"):
        file_skeleton("geo/__init__.py", text + b"ANSWER = 42\n")


def test_a_notebook_loses_solutions_outputs_and_widget_state():
    new = nbformat.v4
    output = new.new_output("stream", text="SECRET")
    cells = [
        new.new_markdown_cell(f"Why?\n{B}\nSECRET\n{E}"),
        new.new_code_cell(
            f"%%time\n{FUNCTION}", outputs=[output], execution_count=3, metadata={"a": "SECRET"}
        ),
    ]
    data = nbformat.writes(new.new_notebook(cells=cells, metadata={"widgets": {"a": "SECRET"}})).encode()
    made = file_skeleton("a.ipynb", data)
    nbformat.validate(json.loads(made))
    assert b"SECRET" not in made
    assert nbformat.reads(made.decode(), 4).cells[1].source == f"%%time\n{STUB}"
    found = [(cell.where, list(lines), cell.is_code) for cell, lines, _ in file_regions("a.ipynb", data)]
    assert found == [("a.ipynb, cell 1", [3], False), ("a.ipynb, cell 2", [5], True)]
    with pytest.raises(FairmarkError, match=r"a\.ipynb, cell 1, line 4: `# END"):
        file_skeleton("a.ipynb", data.replace(B.encode(), b""))


PIECES = [
    B,
    E,
    B,
    E,
    "def f():",
    "class A:",
    "x = 1",
    "SECRET = 1",
    "# SKELETON: y = 2",
    '"""',
    "(",
    ")",
    "\f",
]
LINES = st.tuples(st.sampled_from(["", "", "    ", "\t"]), st.sampled_from(PIECES) | st.text(max_size=8))


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(LINES.map("".join), max_size=8))
def test_any_text_is_refused_or_gives_python_with_no_marked_line(lines):
    inside, marked = False, []
    for line in lines:
        inside = {B: True, E: False}.get(line.strip(), inside)
        marked.append(line if inside else line.replace("SECRET", "public"))
    try:
        made = strip("\n".join([*marked, B, "SECRET = 2", E]))
    except FairmarkError as error:
        assert str(error).startswith("a.py, line ")
    else:
        ast.parse(made)
        assert "SECRET" not in made


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", f"{B}\nx = 1\n{E}"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["cells", "cell_type", "source", "metadata"]), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.binary(max_size=30) | JSON.map(lambda value: json.dumps(value).encode()))
def test_a_broken_notebook_is_refused_by_name(data):
    with pytest.raises(FairmarkError, match=r"a\.ipynb"):
        file_skeleton("a.ipynb", data)


@st.composite
def slips(draw, marker):
    """The marker with one character lost, added, changed or swapped with the next."""
    at, other = draw(st.integers(0, len(marker) - 1)), draw(st.sampled_from("AEINSOUaeins_-:# 0"))
    head, here, tail = marker[:at], marker[at], marker[at + 1 :]
    return head + draw(st.sampled_from([tail, other + here + tail, other + tail, tail[:1] + here + tail[1:]]))


@settings(max_examples=500, derandomize=True, deadline=None)
@given(slips(B) | slips(B.lower()), slips(E) | slips(E.lower()))
def test_a_slip_in_both_markers_of_a_pair_lets_nothing_out(begin, end):
    try:
        made = strip(f"{FUNCTION}{begin}\nSECRET = 1\n{end}\n")
    except FairmarkError as error:
        assert str(error).startswith("a.py, line ")
    else:
        assert "SECRET" not in made


@settings(max_examples=300)
@given(slips("// BEGIN SOLUTION") | slips("// begin solution"), slips("// END SOLUTION"))
def test_a_slip_in_another_language_lets_nothing_out(begin, end):
    text = f"// BEGIN SOLUTION\n// END SOLUTION\n{begin}\nSECRET;\n{end}\n"
    with suppress(FairmarkError):
        assert b"SECRET" not in file_skeleton("A.java", text.encode())


ODD = [
    "{",
    "}",
    "return;",
    '"',
    "/*",
    "*/",
    "%%time",
    "x = !ls \\",
    "%",
    "?",
    "(",
    "\r",
    "\0",
    "\u2028",
    "def f():",
]
FILLER = st.lists(st.sampled_from([*ODD, *FOREIGN]) | st.text(max_size=6), max_size=3).map("\n".join)


@settings(max_examples=400)
@given(st.sampled_from(["a.py", "A.java", "a.c", "a.md", "a.ipynb"]), FILLER, FILLER, FILLER)
def test_whatever_surrounds_a_region_it_is_cut_out_or_the_file_is_refused(name, above, inside, below):
    text = f"{above}\n{B}\nSECRET\n{inside}\nSECRET\n{E}\n{below}"
    if name.endswith(".ipynb"):
        text = json.dumps({"cells": [{"cell_type": "code", "source": text}], "nbformat_minor": 4})
    try:
        assert b"SECRET" not in file_skeleton(name, text.encode())
    except FairmarkError as error:
        assert str(error).startswith(name)


@pytest.mark.parametrize("unit", [" ", "#", "# ", "/*", "BEGIN ", "@test_case(", "{", '"\\', "-", "END_"])
def test_a_very_long_line_is_no_trouble(unit):
    """A pattern that backtracked would never finish."""
    text = f"{unit * 200_000}!\n{B}\nSECRET\n{E}\n"
    assert b"SECRET" not in file_skeleton("A.java", text.encode())
