"""When a written answer counts as not handed in."""

import pytest

from grader.course.assignment import Assignment
from grader.course.question import Question
from grader.course.spec import AssignmentSpec
from grader.intake.written_answers import absent_answers

QUESTIONS = (Question("q1", answers=("q1.txt",)), Question("q2", answers=("why.txt",)), Question("q3"))
TOY = Assignment("toy", AssignmentSpec("Toy", ("q1.py",), QUESTIONS), {"data/words.txt": b""}, {})


@pytest.mark.parametrize(
    ("files", "absent"),
    [
        ("q1.py", {"q1", "q2"}),
        ("q1.py helper.py words.txt Q1.pdf", {"q2"}),
        ("q1.py q1.txt why_jo.docx", set()),
        ("q1.py q1.txt IMG_0042.jpg", set()),
        ("q1.py q1_and_q2.pdf", set()),
        ("q1.ipynb", set()),
        ("q1.py q1.txt why.py", set()),
        ("q1.py q1.txt README", set()),
    ],
)
def test_an_answer_is_absent_only_if_no_other_file_could_be_it(files, absent):
    assert absent_answers(TOY, files.split()) == absent


def test_a_refused_file_could_be_the_answer():
    assert not absent_answers(TOY, ["q1.py"], ["answers.rar cannot be opened."])
