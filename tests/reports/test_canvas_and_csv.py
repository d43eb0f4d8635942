"""Canvas's gradebook and the plain table. The gradebooks are invented."""

from fractions import Fraction

import pytest

from grader.errors import FairmarkError
from grader.gradebook.grades import Lateness, Mark
from grader.reports.exports.formats import export
from tests.reports.invented import CODE, ESSAY, assignment, essay, part, rows_of, student

TOY = assignment(CODE, ESSAY)
FOUR = Mark(Fraction(4))
CLASS = [
    student("mira", part("passed"), essay(FOUR), name="vossmira", lms_ids={"canvas": "5021"}),
    student("bray", part("failed"), essay(FOUR), name="=Bob()"),
    student("cy", part("passed"), essay(), lms_ids={"canvas": "5023"}),
    student("dee", part("passed"), essay(FOUR), lms_ids={"canvas": "5024"}),
]
GRADEBOOK = """\
Student,ID,SIS Login ID,Section,Lab 1 (9041),Toy (9042),Current Score
,,,,,Manual Posting,
    Points Possible,,,,10.00,25.00,(read only)
"Voss, Mira",5021,mvoss,A,9.00,,90
"Ray, Bob",5022,bray,A,8.00,1.00,80
"Ito, Cy",5023,cito,A,7.00,,70
"Poe, Dee",5024,dpoe,B,6.00,EX,60
"""


def fill(text, **options):
    return rows_of(export(TOY, CLASS, "canvas", ("grades.csv", text.encode()), **options).table)


def test_only_this_assignments_column_goes_back_to_canvas():
    assert fill(GRADEBOOK) == [
        ["Student", "ID", "SIS Login ID", "Section", "Toy (9042)"],
        ["    Points Possible", "", "", "", "25"],
        ["Voss, Mira", "5021", "mvoss", "A", "24"],
        ["Ray, Bob", "5022", "bray", "A", "4"],
        ["Ito, Cy", "5023", "cito", "A", ""],
        ["Poe, Dee", "5024", "dpoe", "B", "EX"],
    ]


def test_a_column_of_another_title_and_maximum():
    renamed = GRADEBOOK.replace("Toy (", "Lab 2 (").replace("25.00", "50.00")
    with pytest.raises(FairmarkError, match=r"no column for 'Toy'.*--column"):
        fill(renamed)
    with pytest.raises(FairmarkError, match="--scale"):
        fill(renamed, column="lab 2")
    assert [row[-1] for row in fill(renamed, column="lab 2", scale=True)[:3]] == ["Lab 2 (9042)", "50", "48"]


def test_canvas_without_its_gradebook():
    assert rows_of(export(TOY, CLASS[:3], "canvas").table) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Toy"],
        ["    Points Possible", "", "", "", "", "25"],
        ["vossmira", "5021", "", "", "", "24"],
        ["'=Bob()", "", "", "bray", "", "4"],
        ["Cy", "5023", "", "", "", ""],
    ]


def test_the_plain_table():
    late = Lateness(penalty=Fraction(1, 10))
    class_ = [
        student("ann", part("passed"), essay(Mark(Fraction(5), "Good.")), name="@SUM(A1)", lateness=late),
        student("bob", part("passed"), essay()),
        student("cy", part("not_graded"), essay(FOUR)),
        student("dee", part(), essay(), handed_in=False),
    ]
    made = export(TOY, class_, "csv")
    assert rows_of(made.table) == [
        [
            "student",
            "name",
            "email",
            "status",
            "q1",
            "q2",
            "late_penalty_percent",
            "total",
            "out_of",
            "comments",
        ],
        ["ann", "'@SUM(A1)", "", "final", "20", "5", "10", "22.5", "25", "q2: Good."],
        ["bob", "Bob", "", "incomplete", "20", "", "0", "", "25", ""],
        ["cy", "Cy", "", "not_graded", "", "4", "0", "", "25", ""],
        ["dee", "Dee", "", "not_handed_in", "", "", "0", "", "25", ""],
    ]
    assert made.marks == 1


def test_canvas_gets_no_byte_order_mark():
    given = GRADEBOOK.replace("Voss", "Voß").encode("utf-8-sig")
    assert export(TOY, CLASS, "canvas", ("grades.csv", given)).table.startswith(b"Student,ID")
    assert export(TOY, [student("zoe", name="Zoë")], "canvas").table.startswith(b"Student,ID")
