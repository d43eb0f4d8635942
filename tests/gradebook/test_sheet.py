from fractions import Fraction
from pathlib import Path

import pytest
from openpyxl import load_workbook

from grader.gradebook import models
from grader.gradebook.audit_log import Actor
from grader.gradebook.compute_grades import compute_grade
from grader.gradebook.marks import Conflict, save_mark
from tests.gradebook.desk import YAML, read_csv, write_csv
from tests.support import RIGHT, WRONG, write


@pytest.fixture
def rows(desk):
    """A fresh sheet's rows, by student and part. 007 is an id that spreadsheets spoil."""
    desk.add_written()
    answers = {"007/q2.txt": "Linear.", "bob/q2.txt": "Cubic."}
    desk.grade({"007/toy.py": RIGHT, "bob/toy.py": WRONG, "cy.zip": b"damaged"} | answers)
    desk("sheet", "toy", "--out", "fresh.csv")
    return {(row["student"], row["part"]): row for row in read_csv("fresh.csv")}


def hand_back(desk, rows, changes, *options, code=0, **dialect):
    filled = [row | changes.get(key, {}) for key, row in rows.items()]
    write_csv("filled.csv", filled, **dialect)
    return desk("marks", "toy", "filled.csv", *options, code=code)


def test_a_workbook_round_trips_and_its_text_stays_text(desk, rows):
    assert "damaged" in rows["cy", "q1"]["note"]
    desk("mark", "toy", "bob", "q2.style", "1", "--comment", "=1+1")
    desk("sheet", "toy", "--out", "marks.xlsx")
    assert "may hold someone's marking" in desk("sheet", "toy", "--out", "marks.xlsx", code=2)
    assert "Saved 0 changes. Still to mark: 6 parts." in desk("marks", "toy", "marks.xlsx")

    book = load_workbook("marks.xlsx")
    cells = {(row[0].value, row[2].value): row for row in book.active.iter_rows(min_row=2)}
    assert (cells["bob", "q2.style"][6].value, cells["bob", "q2.style"][6].data_type) == ("=1+1", "s")
    for row in cells.values():
        row[5].value = 0.1 + 0.2
    cells["007", "q2.cost"][6].value = "Très bien,\nwell done"
    book.save("marks.xlsx")
    said = desk("marks", "toy", "marks.xlsx", "--by", "Tia")
    assert "bob q2.style was 1 (=1+1), and is now 0.3 (=1+1)." in said
    assert "Saved 7 changes. Nothing awaits a marker." in said
    assert desk.totals == {"007": Fraction("20.6"), "bob": Fraction("15.6"), "cy": Fraction("0.9")}
    assert "Saved 0 changes" in desk("marks", "toy", "marks.xlsx")
    assert "q2.cost: - -> 0.3 (Très bien, well done) | Tia | the sheet marks.xlsx" in desk(
        "log", "toy", "007"
    )


def test_a_total_waits_for_every_part_of_a_sheet_as_excel_saves_it(desk, rows):
    cost = {("007", "q2.cost"): {"student": "7", "mark": "2,5"}}
    hand_back(desk, dict(reversed(rows.items())), cost, delimiter=";")
    assert desk.totals["007"] is None
    hand_back(desk, rows, cost | {("007", "q2.style"): {"mark": " 0 "}}, delimiter="\t")
    assert desk.totals == {"007": Fraction("22.5"), "bob": None, "cy": None}


def test_one_bad_row_saves_nothing_and_every_bad_row_is_named(desk, rows):
    changes = {
        ("cy", "q1"): {"mark": "10"},
        ("007", "q2.cost"): {"mark": "4.5"},
        ("007", "q2.style"): {"mark": "1-Feb"},
        ("bob", "q2.cost"): {"mark": "1", "student": "cy"},
        ("bob", "q2.style"): {"mark": "1", "part": "q2.cost"},
        ("cy", "q2.cost"): {"mark": "1", "part": "q2.cots"},
        ("cy", "q2.style"): {"mark": "9", "part": "q1", "ref": ""},
    }
    said = hand_back(desk, rows, changes, code=2).splitlines()[1:]
    causes = ["from 0 to 4", "not a mark", "columns sorted", "right sheet", "'q2.cost'?", "row 2 gives"]
    assert [
        (f"row {n}:" in line, cause in line)
        for n, (line, cause) in enumerate(zip(said, causes, strict=True), 3)
    ] == [(True, True)] * 6
    assert not models.StoredMark.objects.exists()


def test_copies_of_one_sheet_undo_nobody_s_marking(desk, rows):
    cost, style = ("bob", "q2.cost"), ("bob", "q2.style")
    hand_back(desk, rows, {cost: {"mark": "3"}}, "--by", "Tia")
    hand_back(desk, rows, {style: {"mark": "1"}}, "--by", "Raj")
    assert desk.totals["bob"] == 19
    assert "Tia entered 3" in hand_back(desk, rows, {cost: {"mark": "2"}}, "--by", "Raj", code=2)
    assert "was 3, and is now 4" in hand_back(desk, rows, {cost: {"mark": "4"}}, "--by", "Tia")
    hand_back(desk, rows, {cost: {"mark": "2", "ref": ""}}, "--by", "Raj")
    assert "stays 2, which Raj entered" in hand_back(desk, rows, {cost: {"mark": "4"}}, "--by", "Tia")
    desk("mark", "toy", "bob", "q2.style", "1", "--comment", "Neat", "--by", "Raj")
    no_comments = {key: {k: v for k, v in row.items() if k != "comment"} for key, row in rows.items()}
    assert "Saved 0 changes" in hand_back(desk, no_comments, {}, "--by", "Raj")
    assert "Saved 0 changes" in hand_back(desk, rows, {style: {"ref": ""}}, "--by", "Raj")
    assert desk.totals["bob"] == 18

    work = compute_grade(desk.record, "bob").work
    with pytest.raises(Conflict, match="Raj entered 2"):
        save_mark(
            desk.record, "bob", "q2.cost", None, "", work=work, version=1, actor=Actor("Tia", "marking")
        )


def test_a_mark_is_in_doubt_once_the_work_or_the_maximum_changes(desk, rows):
    write(
        ".",
        {"typed.csv": "Student,Part,Mark\nbob,Q2.cost,4\nbob,q2.style,1\n007,q2.cost,4\n007,q2.style,1\n"},
    )
    desk("marks", "toy", "typed.csv")
    assert desk.totals == {"007": 25, "bob": 20, "cy": None}
    desk.grade({"bob/q2.txt": "A new answer."})
    assert desk.totals["bob"] is None
    Path("fresh.csv").unlink()
    desk("sheet", "toy", "--out", "fresh.csv", "--question", "q2")
    rows = {(row["student"], row["part"]): row for row in read_csv("fresh.csv")}
    assert rows["bob", "q2.cost"]["note"].startswith(
        "Had 4. It was given to an attempt that no longer counts."
    )
    changes = {
        ("bob", "q2.cost"): {"mark": "4"},
        ("bob", "q2.style"): {"mark": "0"},
        ("007", "q2.style"): {"mark": ""},
    }
    assert "007 q2.style was 1, and is now blank" in hand_back(desk, rows, changes)
    assert desk.totals == {"007": None, "bob": 19, "cy": None}
    desk.edit(YAML, "marks: 4", "marks: 3")
    assert desk.totals["bob"] is None


def test_taking_a_sheet_in_again_keeps_ones_own_later_correction(desk, rows):
    filled = {("bob", "q2.cost"): {"mark": "2"}}
    hand_back(desk, rows, filled)
    desk("mark", "toy", "bob", "q2.cost", "4")
    assert "bob q2.cost stays 4" in hand_back(desk, rows, filled)
    assert compute_grade(desk.record, "bob").questions[1].written[0].marks == 4
