"""Whatever a source holds, it is refused with a message or read, and its secrets stay secret."""

import ast
import json
import tempfile
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.skeleton import file_skeleton
from grader.errors import FairmarkError
from grader.importing import adding
from grader.importing.draft import files_of
from tests.importing.sources import GRADESCOPE, NBGRADER, OTTER, TRACK, code, graded, notebook, question
from tests.support import write

SECRET = "secret = 48151623"
LINES = [
    *("# BEGIN SOLUTION", "# END SOLUTION", "# BEGIN SOLUTION NO PROMPT", "x = 1 # SOLUTION", "# HIDDEN"),
    *('""" # BEGIN PROMPT', '""" # END PROMPT', '""" # BEGIN TEST CONFIG', '""" # END TEST CONFIG'),
    *("### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS", "# BEGIN QUESTION", "# END TESTS", "```otter", "```"),
    *(
        "points: 1e999",
        "points: [1, x]",
        "name: {}",
        "files: 3",
        "seed: {variable: (}",
        "@weight()",
        "@number(2)",
    ),
    *("def f(x):", "    return x", "class A: pass", "del x", "global x", "from a import *", "%%time", "!ls"),
    *("x = (", ")", '"""', "\\", "", "    pass", "é = 1; é", "\f", "\u2028", "try:", "return 1"),
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(LINES) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


def released(files):
    """What students would get, or None if the source is refused."""
    with tempfile.TemporaryDirectory() as folder, suppress(FairmarkError):
        draft = adding.read_source(write(folder, files))
        made = files_of(draft, "a")
        for path, data in made.items():
            if path.endswith(".py"):
                ast.parse(data)
        public = [data for path, data in made.items() if path.startswith("reference/a/test")]
        return b"".join([*public, *(file_skeleton(name, data) for name, data in draft.solution.items())])
    return None


def with_lines_changed(data, lines):
    lines = list(lines)
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(lines)))
        indent = " " * data.draw(st.sampled_from([0, 4, 8, 12]))
        new = [f"{indent}{line}\n" for line in data.draw(st.lists(st.sampled_from(LINES), max_size=2))]
        lines[at : at + data.draw(st.integers(0, 1))] = new
    return lines


@settings(max_examples=150)
@given(st.data(), st.sampled_from([(OTTER, "hw-1.ipynb"), (NBGRADER, "ps1.ipynb")]))
def test_a_damaged_notebook_never_crashes_the_reader(data, source):
    files, name = source
    saved = json.loads(files[name])
    cell = data.draw(st.sampled_from(saved["cells"]))
    if data.draw(st.booleans()):
        cell["source"] = with_lines_changed(data, cell["source"])
    else:
        holder = data.draw(st.sampled_from([saved, cell, cell["metadata"].get("nbgrader", cell)]))
        holder[data.draw(st.sampled_from(sorted(holder)))] = data.draw(JSON)
    assert isinstance(released(files | {name: json.dumps(saved)}), bytes | None)


@settings(max_examples=80)
@given(st.data(), st.sampled_from([GRADESCOPE, TRACK]))
def test_a_damaged_folder_never_crashes_the_reader(data, files):
    name = data.draw(st.sampled_from(sorted(files)))
    text = "".join(with_lines_changed(data, files[name].splitlines(keepends=True)))
    assert isinstance(released(files | {name: text}), bytes | None)


AROUND = st.lists(st.sampled_from(LINES), max_size=2).map(lambda lines: "".join(f"{x}\n" for x in lines))


@settings(max_examples=150)
@given(AROUND, AROUND, st.integers(0, 3))
def test_what_is_marked_is_never_released(before, after, form):
    answer, test = code("x = 1 # SOLUTION"), code("x", "1")
    if form == 0:
        cells = question("name: q", [code(f"{before}{SECRET} # SOLUTION\n{after}")], [test])
    elif form == 1:
        cells = question("name: q", [answer], [test, code(f"# HIDDEN\n{before}{SECRET}\n{after}")])
    else:
        kind = "SOLUTION" if form == 2 else "HIDDEN TESTS"
        text = f"{before}### BEGIN {kind}\n{SECRET}\n### END {kind}\n{after}"
        cells = [
            graded("code", "a", "x = 1", solution=True),
            graded("code", "b", text, 1, solution=form == 2),
        ]
    assert b"48151623" not in (released({"hw.ipynb": notebook(cells)}) or b"")
