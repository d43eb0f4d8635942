"""Rubrics and the pile, as work, groups and ids change under them. On SQLite and on PostgreSQL."""

from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.documents.converter import Converter
from grader.documents.document import Block, Document
from grader.errors import FairmarkError
from grader.gradebook.audit_log import Actor
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.course_totals import course_totals
from grader.gradebook.entries import drop
from grader.gradebook.group_changes import set_group
from grader.gradebook.merging import merge_students
from grader.marking import likeness, pile, sharing
from grader.marking.likeness import compare_class, largest_groups
from grader.marking.rubric_changes import add_line, edit_line, set_start
from grader.marking.rubrics import Choice, Rubric, rubrics_of, save_choice
from tests.gradebook.desk import YAML
from tests.marking.answers import word
from tests.support import RIGHT, WRONG

MARA = Actor("mara", "marking")
CLASS = {f"{name}/toy.py": WRONG for name in ("ann", "bob", "cy", "dee")}
CLASS |= {f"{name}/q2.txt": f"By {name}." for name in ("ann", "bob")}
CLASS |= {"cy/q2.docx": word("The  same."), "dee/q2.txt": "The\nsame."}


@pytest.fixture
def record(desk, monkeypatch):
    desk.add_written()
    desk.edit(YAML, "grace_minutes: 5", "grace_minutes: 5, group_size: 2")
    desk.grade(CLASS)
    monkeypatch.setattr(pile, "settings", SimpleNamespace(SECRET_KEY="invented"))  # only a site has one
    return desk.record


def tick(record, student, *lines):
    rubric, work = rubrics_of(record, record.spec.questions[1])[0], compute_grade(record, student).work
    choice = Choice(tuple(line.id for line in lines))
    save_choice(record, student, rubric, choice, work=work, version=None, replaces=0, actor=MARA)


def cost(record, student):
    return compute_grade(record, student).questions[1].written[0]


def test_a_change_reaches_just_the_marks_that_still_rest_on_the_line(desk, record):
    question = record.spec.questions[1]
    line = add_line(record, question, "q2.cost", "No reason", Decimal(-1), MARA)
    for student in ("ann", "bob", "cy", "dee"):
        tick(record, student, line)
    Path("sheet.csv").write_text("student,part,mark\nbob,q2.cost,1\n")
    desk("marks", "toy", "sheet.csv")
    desk.grade({"cy/toy.py": RIGHT})
    merge_students("dee", "d42", MARA)

    edit_line(record, question, line, "No reason", Decimal(-2), MARA)
    assert [cost(record, student).marks for student in ("ann", "bob", "cy", "d42")] == [2, 1, None, 2]
    assert cost(record, "cy").mark.doubt and cost(record, "cy").mark.marks == 2
    set_start(record, question, "q2.cost", False, MARA)
    assert cost(record, "ann").marks == 0


def test_the_pile_follows_the_gradebook_and_reads_only_who_changed(desk, record, monkeypatch):
    question = record.spec.questions[1]

    def to_mark():
        pile.refresh(record, anonymous=False)
        return [row.student_id for row in pile.pile_of(record, question).filter(is_open=True)]

    assert to_mark() == ["ann", "bob", "cy", "dee"]
    compare_class(record, lambda grade: (), converter := Converter())
    converter.close()
    assert [size for _, size, _ in largest_groups(record, question, "answer")] == [2, 1, 1]
    assert [size for _, size, _ in largest_groups(record, record.spec.questions[0], "failure")] == [4]

    monkeypatch.setattr(pile, "compute_grades", None)  # the whole class is not to be read again
    sharing.share_out(record, {"q2": ["mara"]}, MARA)
    Path("sheet.csv").write_text("student,part,mark\ncy,q2.cost,3\ncy,q2.style,1\n")
    desk("marks", "toy", "sheet.csv", "--by", "mara")
    drop(record, "dee", True, MARA)
    set_group(record, ["ann", "bob"], MARA)
    desk.grade({"eve/toy.py": RIGHT, "eve/q2.txt": "New."}, path="late")
    assert to_mark() == ["ann", "eve"]
    assert sharing.progress_of(record)["q2"] == [("mara", 1, 2, 4.0)]


@pytest.mark.parametrize(
    ("part", "typed", "marks", "is_adjustment"),
    [
        ("q1", "-1", -1, True),
        ("q1", "1,5", 1.5, False),
        ("q1", "", None, False),
        ("q1.a", "-1", 3, False),
        ("q1.a", "+1", 1, False),
        ("q1.a", "0", 0, False),
    ],
)
def test_what_a_typed_number_means(part, typed, marks, is_adjustment):
    rubric = Rubric(part, "", Decimal(4))
    choice = rubric.choose([], typed, "")
    assert (rubric.marks(choice), rubric.is_adjustment(choice)) == (marks, is_adjustment)
    assert rubric.choose([], rubric.typed(choice), "") == choice


def test_a_change_brings_back_no_mark_that_a_former_partner_had_replaced(desk, record):
    question = record.spec.questions[1]
    line = add_line(record, question, "q2.cost", "No reason", Decimal(-1), MARA)
    set_group(record, ["ann", "bob"], MARA)
    tick(record, "ann", line)
    desk("mark", "toy", "bob", "q2.cost", "4")
    set_group(record, ["ann"], MARA)
    desk.grade({"ann/toy.py": RIGHT, "ann/q2.txt": "Anew."}, path="again")

    edit_line(record, question, line, "No reason", Decimal(-2), MARA)
    assert cost(record, "bob").marks == 4


def test_the_best_attempt_is_not_one_that_lacks_the_written_answer(desk, record):
    desk.edit(YAML, "group_size: 2", "attempt: best")
    desk.grade({"ann/toy.py": WRONG + "# Tidied.\n"}, path="again")
    assert desk.totals["ann"] is None  # it awaits a marker, and is not a final 15
    for part, marks in (("q2.cost", "4"), ("q2.style", "1")):
        desk("mark", "toy", "ann", part, marks)
    assert desk.totals["ann"] == 20
    [row] = course_totals([desk.record], ["ann"]).rows
    assert row.cells["toy"].total == 20


@pytest.mark.parametrize("typed", ["-", "+", "\N{EN DASH}"])
def test_a_sign_alone_is_no_mark(typed):
    with pytest.raises(FairmarkError, match="Write a number"):
        Rubric("q2.cost", "The cost", Decimal(4)).choose([], typed, "")


def test_an_answer_above_the_next_heading_in_one_cell_is_compared_too(record):
    def key(answer):
        cells = ["Question 1", f"{answer}\nQuestion 2"]
        document = Document(tuple(Block("prose", text, text, cell=n) for n, text in enumerate(cells, 1)))
        work = SimpleNamespace(assignment=record.assignment, document=lambda path: document)
        return likeness._content(work, "work.ipynb", record.spec.questions[0])

    assert key("It is linear.") == key("It is  linear.") != key("It is constant.")
