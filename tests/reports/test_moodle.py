"""Moodle's worksheet and feedback zip. The worksheets are invented."""

import csv
from fractions import Fraction
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest

from grader.errors import FairmarkError
from grader.gradebook.grades import Mark
from grader.reports.exports.formats import export
from grader.reports.pages import student_page
from tests.reports.invented import (
    BONUS,
    CODE,
    ESSAY,
    assignment,
    essay,
    pair,
    part,
    rows_of,
    student,
    text_of,
)

TOY = assignment(CODE, ESSAY, BONUS)
HEADER = (
    "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
GRADE, COMMENTS = 4, 9


def row(number, name, email="", grade="", most="25.00", comment=""):
    when = '"Friday, 4 December 2026, 3:07 PM"'
    return f"Participant {number},{name},{email},Submitted for grading,{grade},{most},Yes,{when},-,{comment}"


def sheet(*rows, header=HEADER):
    return "\r\n".join([header, *rows, ""]).encode("utf-8-sig")


def marked(id, name, number="", marks=4, comment="", tests=("passed", "failed"), bonus="failed", **more):
    written = essay(None if marks is None else Mark(Fraction(marks), comment))
    ids = {"moodle": number} if number else {}
    return student(id, part(*tests), written, part(bonus, question=BONUS), name=name, lms_ids=ids, **more)


def fill(data, *class_, **options):
    return export(TOY, class_, "moodle", ("sheet.csv", data), **options)


def grades(made):
    return [cells[GRADE] for cells in rows_of(made.table)[1:]]


MIRA = marked("mira", "Mira Voss", "417")


def test_only_the_grade_and_the_comment_change():
    given = sheet(row(9, "Zoë Ng", grade="7.00", comment="Seen."), row(417, "Mira Voss"))
    before, after = rows_of(given), rows_of(fill(given, MIRA).table)
    before[2][GRADE] = "14"
    before[2][COMMENTS] = after[2][COMMENTS]
    assert after == before
    assert "q1. The checker: 10 / 20<br>q2. The cost: 4 / 5" in after[2][COMMENTS]


def test_an_incomplete_total_is_never_exported():
    class_ = [
        marked("unmarked", "A", "1", marks=None),
        marked("review", "B", "2", tests=["needs_review"]),
        marked("fault", "C", "3", tests=["not_graded"]),
        marked("zero", "D", "4", marks=0, tests=["failed"]),
    ]
    made = fill(sheet(*(row(n, name) for n, name in enumerate("ABCD", 1))), *class_)
    assert grades(made) == ["", "", "", "0"]
    assert ZipFile(BytesIO(made.feedback)).namelist() == ["D_4_assignsubmission_file_/report.html"]
    assert made.notes()[:3] == [
        "No mark (incomplete): unmarked.",
        "No mark (needs review): review.",
        "No mark (not graded): fault.",
    ]


def test_namesakes_go_by_number():
    other = marked("mira-2", "Mira Voss", "418", marks=1)
    assert grades(fill(sheet(row(418, "Mira Voss"), row(417, "Mira Voss")), MIRA, other)) == ["11", "14"]


def test_work_that_came_another_way_goes_by_email_or_a_unique_name():
    class_ = [
        marked("s1", "s1", marks=1, email="Ann@example.org"),
        marked("zoe-ng", "ng, zoe", marks=2),
        marked("mira", "Mira Voss"),
    ]
    given = sheet(
        row(1, "Ann Lee", "ann@example.org"), row(2, "Zoë Ng"), row(3, "Mira Voss"), row(4, "Mira Voss")
    )
    made = fill(given, *class_)
    assert grades(made) == ["11", "12", "", ""]
    assert "NOT EXPORTED, as no one row is surely theirs: mira." in made.notes()


@pytest.mark.parametrize("known", [{"group": "Team Red"}, {"number": "2"}])
def test_every_member_of_a_group_gets_its_mark_and_no_zip_can_reach_another(known):
    """A group's number is not a participant's, though it may equal one."""
    team = marked("team-red", "Team Red", **known)
    rows = row(1, "Ann Lee", "Team Red"), row(2, "Bob Red", "Team Blue"), row(3, "Cy Ito", "Team Red")
    made = fill(sheet(*rows, header=HEADER.replace("Email address", "Group")), team)
    assert grades(made) == ["14", "", "14"]
    assert made.feedback is None
    assert "No feedback zip for teams" in made.notes()[-1]
    assert "Accepts a Latin square: failed. Look at the columns." in rows_of(made.table)[3][COMMENTS]


def test_a_team_assignment_gets_no_zip_even_if_the_work_came_by_person():
    made = fill(
        sheet(row(417, "Mira Voss", "Team Red"), header=HEADER.replace("Email address", "Group")), MIRA
    )
    assert (grades(made), made.feedback) == (["14"], None)


def test_blind_marking():
    given = sheet(
        "Participant 417,Submitted,,25,-",
        header="Identifier,Status,Grade,Maximum Grade,Last modified (grade)",
    )
    assert rows_of(fill(given, marked("p417", "Participant 417", "417")).table)[1][2] == "14"


def test_names_may_be_revealed_after_blind_marking():
    assert grades(fill(sheet(row(417, "Mira Voss")), marked("p417", "Participant 417", "417"))) == ["14"]
    with pytest.raises(FairmarkError, match="No row"):
        fill(sheet(row(417, "Mira Voss")), marked("group-417", "Group 417", "417"))


def test_a_translated_worksheet():
    header = (
        "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;"
        "Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar"
    )
    given = sheet(
        "Teilnehmer/in417;Mira Voss;Abgegeben;;25,00;Ja;-;-;",
        "Teilnehmer/in9;Jo Ng;Abgegeben;7,50;25,00;Ja;-;-;",
        header=header,
    )
    titles, mira, jo = rows_of(fill(given, marked("mira", "Mira Voss", "417", marks="4.5")).table)
    assert (titles, mira[3], jo[3]) == (header.split(";"), "14.5", "7.50")
    assert "4.5 / 5" in mira[8]


@pytest.mark.parametrize("separator", ";\t")
def test_as_a_spreadsheet_saves_it(separator):
    clean = sheet(row(417, "Mira Voss"), row(9, "Zoë Ng"))
    saved = StringIO()
    csv.writer(saved, delimiter=separator).writerows(
        [["Grades"], [], *([*r, ""] for r in rows_of(clean)), [""] * 11]
    )
    assert fill(saved.getvalue().encode("cp1252"), MIRA).table == fill(clean, MIRA).table


def test_comments_are_escaped_kept_and_not_repeated():
    mira = marked("mira", "Mira Voss", "417", comment="=1+1 <b>\nwell")
    once = fill(
        sheet(row(417, "Mira Voss", comment="<p>See me.</p>"), row(9, "=cmd()", comment="-1 for style")), mira
    )
    _, first, second = rows_of(once.table)
    assert first[COMMENTS].startswith("<p>See me.</p>")
    assert "=1+1 &lt;b&gt;<br>well" in first[COMMENTS]
    assert (second[1], second[COMMENTS]) == ("'=cmd()", "&#45;1 for style")
    assert fill(once.table, mira).table == once.table


def test_feedback_is_named_for_moodle_and_holds_nothing_hidden():
    hidden = pair("failed", hidden=True, message="SECRET", output="SECRET")
    mira = marked("mira", "Mira Voss", "417", tests=[hidden], override=Mark(Fraction(9), "SECRET"))
    made = fill(sheet(row(417, "../.Mira_Voss")), mira)
    page = ZipFile(BytesIO(made.feedback)).read("Mira Voss_417_assignsubmission_file_/report.html")
    assert b"Accepts a Latin square." in page
    assert b"SECRET" not in page + made.table


def test_another_maximum_needs_a_choice():
    given = sheet(row(417, "Mira Voss", most="100.00"))
    with pytest.raises(FairmarkError, match=r"maximum is 100, but the assignment is out of 25.*--scale"):
        fill(given, MIRA)
    assert grades(fill(given, MIRA, scale=True)) == ["56"]


def test_a_bonus_is_capped_because_moodle_would_ignore_the_grade():
    made = fill(sheet(row(417, "Mira Voss")), marked("mira", "Mira Voss", "417", 5, "", ["passed"], "passed"))
    assert grades(made) == ["25"]
    assert made.notes()[0].startswith("Capped")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (b"", "no header"),
        (sheet(row(417, "Mira Voss"), row(417, "Mira Voss")), "in two rows"),
        (sheet(row(417, "Someone Else")), "No row of the worksheet matches"),
        (sheet(row(417, "Mira Voss") + ",extra"), "row 2: it has more cells"),
        (sheet(row(417, "Mira Voss"), header=HEADER.replace("Maximum grade", "Scale")), "scale of labels"),
        (sheet(row(417, "Mira Voss"), header=HEADER.replace(",Grade,", ",Mark,")), "no column 'Grade'"),
        (b"student,name,total\nmira,Mira Voss,3\n", "no 'Identifier' column"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(given, cause):
    with pytest.raises(FairmarkError, match=cause):
        fill(given, MIRA)


def test_a_shared_first_name_does_not_confirm_a_number():
    assert (
        grades(fill(sheet(row(417, "Mira Chen"), row(9, "Zoë Ng")), MIRA, marked("z", "Zoë Ng", "9")))[0]
        == ""
    )


def test_a_held_student_is_in_no_export():
    held = marked("jo", "Jo Ng", "9", marks="3.25", comment="SECRET", held=True)
    made = fill(sheet(row(417, "Mira Voss"), row(9, "Jo Ng")), MIRA, held)
    assert grades(made) == ["14", ""] and "No mark (held back): jo." in made.notes()
    assert len(ZipFile(BytesIO(made.feedback)).namelist()) == 1
    others = [export(TOY, [MIRA, held], format).table for format in ("canvas", "csv")]
    for table in (made.table, *others, text_of(student_page(TOY, held)).encode()):
        assert b"SECRET" not in table and b"3.25" not in table


def test_someone_who_may_still_hand_in_gets_no_hidden_results():
    made = fill(sheet(row(417, "Mira Voss")), marked("mira", "Mira Voss", "417", extension_running=True))
    assert (grades(made), ZipFile(BytesIO(made.feedback)).namelist()) == (["14"], [])


def test_the_report_of_someone_who_may_still_hand_in_shows_no_results():
    waiting = marked("jo", "Jo Ng", "9", marks="3.25", comment="SECRET", extension_running=True)
    page = text_of(student_page(TOY, waiting))
    assert "not out yet" in page and "SECRET" not in page and "3.25" not in page
