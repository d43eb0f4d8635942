from decimal import Decimal

import pytest

from grader.errors import FairmarkError
from grader.gradebook import models
from grader.gradebook.attempts import not_dropped
from grader.gradebook.class_work import ClassWork
from grader.gradebook.group_changes import accept, decline, invitations, invite, leave
from grader.gradebook.handing_in import attempts_of, terms_for, waiting_for_extensions, waits_for_an_extension
from grader.gradebook.marks import Conflict, save_mark
from tests.gradebook.desk import YAML, read_csv, write_csv
from tests.gradebook.term import PROF, WRITTEN
from tests.support import RIGHT, WRONG, write

sqlite_only = pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
LATE = {"due": "2026-03-01 17:00", "penalty_percent": 10, "group_size": 2}


def members(record):
    return [group.members for group in ClassWork(record.schedule).grouping.groups]


def test_a_group_is_marked_and_extended_once_and_one_member_is_adjusted(term, desk):
    term.set("a1", WRITTEN, **LATE)
    term.enrol(ann="Team 01", bob="team-1", cy="")
    work = term.hand_in("a1", "bob", "2026-03-02 12:00", passes=8).work
    assert desk("group", "a1") == "ann, bob (Team 01)\n"
    desk("sheet", "a1", "--out", "sheet.csv")
    [row] = read_csv("sheet.csv")
    write_csv("sheet.csv", [row | {"mark": "2"}])
    assert "Nothing awaits a marker" in desk("marks", "a1", "sheet.csv")
    assert term.totals("a1") == {"ann": 9, "bob": 9, "cy": None}
    with pytest.raises(Conflict):
        save_mark(term["a1"], "bob", "q1.why", Decimal(5), "", work=work, version=0, actor=PROF)
    assert save_mark(term["a1"], "bob", "q1.why", Decimal(4), "", work=work, version=1, actor=PROF) == 2

    assert desk("extend", "a1", "ann", "2099-01-01", "--reason", "ill").count("12/15; extended") == 2
    assert waiting_for_extensions(term["a1"]) == {"ann", "bob"}
    assert "given to ann" in desk("extend", "a1", "bob", "none", "--reason", "no", code=2)
    desk("override", "a1", "ann", "--adjust", "-2,5", "--reason", "did little", "--by", "Prof")
    assert term.totals("a1") == {"ann": 9.5, "bob": 12, "cy": None}
    assert "ann total: - -> -2.5 (did little) | Prof" in desk("log", "a1", "ann")
    desk("override", "a1", "ann", "--adjust", "none", "--reason", "appeal")
    assert term.totals("a1")["ann"] == 12


def test_leaving_loses_no_work_mark_or_extension(term, desk):
    term.set("a1", WRITTEN, **LATE)
    term.enrol(ann="x", bob="x", cy="")
    first = term.hand_in("a1", "ann", "2026-03-03 12:00", passes=8)
    desk("extend", "a1", "ann", "2026-03-05", "--reason", "ill")
    desk("mark", "a1", "ann", "q1.why", "3")
    desk("group", "a1", "bob", "--reason", "they fell out")
    assert members(term["a1"]) == []
    assert term.totals("a1") == {"ann": 11, "bob": 11, "cy": None}

    second = term.hand_in("a1", "ann", "2026-03-04 12:00")
    desk("mark", "a1", "ann", "q1.why", "5")
    assert term.totals("a1") == {"ann": 15, "bob": 11, "cy": None}
    assert list(attempts_of(term["a1"], "bob")) == [first]
    assert list(attempts_of(term["a1"], "ann")) == [first, second]
    assert "too many" in desk("group", "a1", "ann", "bob", "cy", "--reason", "x", code=2)
    assert "bob partners: ann -> -" in desk("log", "a1")


@sqlite_only
def test_students_form_a_group_only_if_both_agree(term):
    record = term.set("a1", **LATE)
    term.enrol(ann="", bob="", cy="", di="x", ed="x")
    term.hand_in("a1", "ann", passes=7)
    with pytest.raises(FairmarkError, match="no longer open"):
        accept(record, "bob", "ann", PROF)
    for receiver in ("bob", "cy"):
        invite(record, "ann", receiver)
    assert (members(record), term.totals("a1")["bob"]) == ([("di", "ed")], None)
    accept(record, "bob", "ann", PROF)
    assert (terms_for(record, "bob").partners, term.totals("a1")["bob"]) == (("ann",), 7)
    with pytest.raises(FairmarkError, match="full"):
        accept(record, "cy", "ann", PROF)
    decline(record, "ann", "cy")
    assert invitations(record, "cy") == ([], [])
    for sender, receiver, cause in (
        ("cy", "di", "in a group"),
        ("di", "cy", "instructor"),
        ("cy", "cy", "Choose"),
    ):
        with pytest.raises(FairmarkError, match=cause):
            invite(record, sender, receiver)
    with pytest.raises(FairmarkError, match="instructor"):
        leave(record, "di", PROF)

    leave(record, "bob", PROF)
    assert term.totals("a1")["bob"] == 7
    with pytest.raises(FairmarkError, match="earlier partner"):  # or ann's work could go round the class
        invite(record, "bob", "cy")
    invite(record, "bob", "ann")


def test_new_pairs_on_a_later_roster_move_no_earlier_mark(term):
    term.set("a1", **LATE)
    term.set("a2", group_size=2, due="2099-01-01")
    term.enrol(ann="x", bob="x", cy="y", di="y", ed="z", flo="z")
    term.hand_in("a1", "ann", "2026-02-01", passes=4)
    term.hand_in("a1", "cy", "2026-02-02", passes=9)
    before = term.totals("a1")
    term.enrol(ann={}, bob={}, cy={}, di={}, ed={}, flo={})  # a list with no groups changes none
    assert members(term["a1"]) == [("ann", "bob"), ("cy", "di"), ("ed", "flo")]
    [note] = term.enrol(ann="x", cy="x", bob="y", ed="y", di="z", flo="z")
    assert "In a1" in note
    assert term.totals("a1") == before == {"ann": 4, "bob": 4, "cy": 9, "di": 9, "ed": None, "flo": None}
    assert members(term["a2"]) == [("ann", "cy"), ("bob", "ed"), ("di", "flo")]


@sqlite_only
def test_a_later_roster_takes_no_mark_from_someone_who_worked_alone_or_whose_partner_left(term):
    term.set("a1", **LATE)
    term.enrol(ann="x", bob="x", cy="", di="", ed="")
    for day, (student, passes) in enumerate((("ann", 4), ("cy", 9), ("di", 2)), 1):
        term.hand_in("a1", student, f"2026-02-0{day}", passes)
    notes = term.enrol(bob="x", ed="x", cy="y", di="y")
    assert term.totals("a1") == {"ann": 4, "bob": 4, "cy": 9, "di": 2, "ed": 4}
    assert "In a1, a new partner's work now counts for ed." in notes


@sqlite_only
def test_only_a_real_name_makes_a_group(term):
    record = term.set("a1", **LATE)
    term.enrol(ann="None", bob="none", cy="C++", di="C#", ed="3", flo="3.0", gus="-", hal="-")
    assert members(record) == [("ed", "flo")]


@sqlite_only
def test_a_tutorial_group_is_no_team_and_a_partner_who_has_gone_leaves_the_work(term, desk):
    term.set("a1", **LATE)
    term.enrol(ann="x", bob="x", cy="x")
    term.hand_in("a1", "ann", passes=6)
    assert term.totals("a1") == {"ann": 6, "bob": None, "cy": None}
    assert "larger than group_size (2), so each member counts alone: x." in desk("policy", "a1")
    desk("drop", "a1", "ann", "--reason", "left the course")
    assert term.totals("a1") == {"bob": 6, "cy": 6}
    assert not_dropped(models.Attempt.objects.all()).count() == 1


@sqlite_only
def test_a_download_s_copies_are_one_hand_in_with_one_time(desk):
    desk.edit(YAML, "grace_minutes: 5", "group_size: 2, max_attempts: 1")
    write(".", {"roster.csv": "id,name,group\nann,Ann Lee,x\nbob,Bob Ray,x\ncy,Cy Fox,y\ndi,Di Orr,y\n"})
    said = desk.grade(
        {"ann/toy.py": RIGHT, "bob/toy.py": RIGHT, "di/toy.py": WRONG}, "--roster", "roster.csv"
    )
    assert "nothing handed in" not in said and "max_attempts" not in said
    write(".", {"times.csv": "Student,Submitted\nann,2026-12-05 10:00\ncy,2026-12-06 10:00\n"})
    desk("times", "toy", "times.csv")
    assert desk.totals == {"ann": 18, "bob": 18, "cy": 12, "di": 12}
    desk("export", "toy", "--format", "csv", "--out", "marks.csv")
    assert [row["total"] for row in read_csv("marks.csv")] == ["18", "18", "12", "12"]


def test_leaving_a_group_shows_no_hidden_results_while_a_former_partner_can_hand_in(term, desk):
    record = term.set("a1", **LATE)
    term.enrol(ann="x", bob="x", cy="", di="")
    term.hand_in("a1", "bob", passes=8)
    desk("extend", "a1", "bob", "2099-01-01", "--reason", "ill")
    desk("group", "a1", "ann", "cy", "--reason", "they fell out")

    waiting = {"ann", "bob", "cy"}
    assert waiting_for_extensions(record) == waiting
    assert {who for who in ("ann", "bob", "cy", "di") if waits_for_an_extension(record, who)} == waiting
    assert {who for who, grade in term.grades("a1").items() if grade.extension_running} == waiting
    assert not terms_for(record, "ann").extension_running  # she herself has no more time
    desk("extend", "a1", "bob", "none", "--reason", "well again")
    assert not waiting_for_extensions(record) and not waits_for_an_extension(record, "ann")


@pytest.mark.parametrize("cell", ["NaN", "NULL", "Not in a group", "-"])
def test_students_with_no_group_are_not_a_pair(term, cell):
    term.set("a", group_size=2)
    term.enrol(ann=cell, bob=cell)
    term.hand_in("a", "ann")
    assert term.totals("a") == {"ann": 10, "bob": None}
