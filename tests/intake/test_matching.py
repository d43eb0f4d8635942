"""Which file is which, in any language, and in time that no name or content can stretch."""

import pytest

from grader.course.assignment import Course
from grader.intake.file_names import find_answers, unnamed
from grader.intake.matching import arrange
from grader.intake.submission import Work
from tests.judge.wrappings import settings
from tests.support import write


def layout(toy, wanted, files):
    write(settings(toy, files=wanted) / "reference/toy", dict.fromkeys(wanted, ""))
    files = files if isinstance(files, dict) else {path: path.encode() for path in files}
    return arrange(Course(toy).assignment("toy"), Work(files))


@pytest.mark.parametrize(
    "chosen",
    [
        {"add.c": "hw/Add (2).c.txt", "add.h": "hw/add.h", "Makefile": "hw/makefile"},
        {"add.c": "main.c", "report.py": "mine.py"},
        {"add.ml": "main.ml", "sub.scm": "mine.scm"},
        {"a/util.py": "src/a/util.py", "b/util.py": "src/b/Util.py"},
        {"part-1.py": "Part-1.py", "part-2.py": "Part-2.py"},
        {"toy.py": "toy (1) - Copy.py", "test_toy.py": "test_toy (1).py"},
    ],
)
def test_each_wanted_file_is_found_and_put_in_its_place(toy, chosen):
    found = layout(toy, list(chosen), chosen.values())
    assert (found.chosen, found.doubts, found.rivals) == (chosen, {}, {})
    assert all(found.files[wanted] == path.encode() for wanted, path in chosen.items())


def test_what_may_be_the_answer_in_another_form_goes_to_a_person(toy):
    assert "add.cpp" in layout(toy, ["add.c"], ["add.cpp"]).doubts["add.c"]
    assert "Solution.java" in layout(toy, ["Main.java"], ["Solution.java"]).rivals["Main.java"]
    assert not layout(toy, ["add.c", "sub.c"], ["add.c", "essay.pdf"]).doubts


def test_a_dropped_init_file_is_taken_to_be_empty(toy):
    found = layout(toy, ["geo/__init__.py", "geo/area.py"], ["area.py"])
    assert (found.missing, found.files["geo/__init__.py"]) == ({}, b"")


def test_a_dot_in_a_name_hides_nothing():
    assert find_answers(["q1.txt"], ["jo.q1.txt", "q10.txt"]) == ["jo.q1.txt"]
    assert unnamed(["Main.java", "q1.py"], ["main.java", "q1.txt"]) == ["q1.py"]


@pytest.mark.parametrize(
    "part", [" copy 1", ".py", " ", "(1)", "-1", "\n", "def ", "<", "import a\n", "&#9", "{"]
)
def test_no_name_or_content_stalls_it(toy, part):
    """Each of these would take hours if a pattern went back over the text."""
    name, data = f"notes{part * 20_000}x", (part * 200_000).encode()
    files = {f"{name}.txt": data, f"{name}.py": data, "a.py": data + b"x", "onlinetext.html": data}
    assert layout(toy, ["q1.py", "q2.py"], files).missing.keys() == {"q1.py", "q2.py"}
