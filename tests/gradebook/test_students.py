"""A student stays one student from roster to roster."""

import io

import pytest

from tests.gradebook.desk import YAML
from tests.gradebook.term import WRITTEN
from tests.support import RIGHT, WRONG, write

ROSTER = "Username,Name,Email\nmvoss,Mira Voss,mira@x.edu\nlwei,Li Wei,li@x.edu\nlwei2,Li Wei,wei@x.edu\n"
WORKSHEET = """Identifier,Full name,Email address
Participant 1,Mira Voss,Mira@x.edu
Participant 2,Li Wei,li@x.edu
Participant 3,Li Wei,wei@x.edu
"""
WORK = {"Mira Voss_1": RIGHT, "Li Wei_2": RIGHT, "Li Wei_3": WRONG}


def test_a_worksheet_as_the_second_roster_adds_nobody(desk):
    write(".", {"roster.csv": ROSTER, "worksheet.csv": WORKSHEET})
    files = {f"{who}_assignsubmission_file/toy.py": code for who, code in WORK.items()}
    desk.grade(files, "--roster", "roster.csv")
    desk("mark", "toy", "mvoss", "q1", "19")
    desk("extend", "toy", "lwei", "2026-12-08", "--reason", "ill")
    said = desk("roster", "worksheet.csv")
    assert "mvoss (here mira@x.edu)" in said and "no longer" not in said
    for roster in ("worksheet.csv", "roster.csv"):
        desk.grade((), "--roster", roster)
        assert desk.totals == {"mvoss": 19, "lwei": 20, "lwei2": 15}
    assert "lwei: 20/20; extended to 8 Dec" in desk("policy", "toy")
    assert "| ill" in desk("log", "toy", "lwei")


@pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
def test_a_roster_that_takes_off_many_asks_first(desk, monkeypatch):
    write(".", {"roster.csv": ROSTER, "one.csv": "Username,Name\nnew,New Comer\n"})
    desk("roster", "roster.csv")
    for typed in ("", "n\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        said = desk("roster", "one.csv", code=2)
        assert "takes off 3 of 3 students: lwei, lwei2, mvoss." in said and "Nothing was changed" in said
    assert "mvoss" in desk("roster")
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    desk("roster", "one.csv")
    assert desk("roster") == "new\tNew Comer\n"


def test_two_records_of_one_student_become_one(term, desk):
    for name in ("a1", "a2"):
        term.set(name, WRITTEN, due="2026-03-01", penalty_percent=10)
    term.enrol(ann="", alee="")
    term.hand_in("a1", "alee", "2026-03-03", passes=8)
    desk("mark", "a1", "alee", "q1.why", "2")
    desk("extend", "a1", "ann", "2026-03-05", "--reason", "ill")
    for student, day, passes in (("alee", 1, 3), ("ann", 2, 6)):
        term.hand_in("a2", student, f"2026-02-0{day}", passes)
        desk("mark", "a2", student, "q1.why", day)
        desk("override", "a2", student, "1", "--reason", "cheating")
    merge = ("roster", "--merge", "alee", "ann@example.org", "--reason", "one person", "--yes")
    assert "each have an override" in desk(*merge, code=2)
    assert term.totals("a1") == {"alee": 8, "ann": None}
    desk("override", "a2", "ann", "none", "--reason", "a slip")
    assert "Both had work in a2" in desk(*merge)
    assert (term.totals("a1"), term.totals("a2")) == ({"ann": 10}, {"ann": 1})
    desk("override", "a2", "ann", "none", "--reason", "cleared")
    desk("mark", "a2", "ann", "q1.why", "4")
    assert term.totals("a2") == {"ann": 10}
    assert "ann id: alee -> ann" in desk("log", "a1", "ann")


@pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
def test_a_corrected_id_keeps_its_seed_and_its_results(desk):
    desk.edit(YAML, "title: Toy", "title: Toy\nper_student_seeds: true")
    desk.grade({"20260471/toy.py": WRONG})
    seed = desk.record.seed("20260471")
    assert "cannot be an id" in desk("roster", "--merge", "20260471", "a/b", "--reason", "typo", code=2)
    assert "is now 20260417" in desk("roster", "--merge", "20260471", "20260417", "--reason", "typo")
    assert "no test was run" in desk.regrade()
    assert f"Seed: {seed}" in desk("explain", "toy", "20260417", "--sandbox", "local")
    assert "20260471 is 20260417" in desk.grade()
    assert desk.totals == {"20260417": 15}


def test_merging_a_dropped_duplicate_does_not_drop_the_student(term, desk):
    term.set("a")
    term.enrol(ann="", alee="")
    term.hand_in("a", "alee", "2026-01-01", passes=3)
    term.hand_in("a", "ann", "2026-01-02", passes=8)
    desk("drop", "a", "alee", "--reason", "a duplicate")
    desk("roster", "--merge", "alee", "ann", "--reason", "one person", "--yes")
    assert term.totals("a") == {"ann": 8}


def test_a_merge_keeps_the_later_extension_whatever_its_zone(term, desk):
    term.set("a", due="2026-03-01", penalty_percent=10)
    term.enrol(ann="", alee="")
    term.hand_in("a", "ann", "2026-03-05 16:00")
    desk("extend", "a", "ann", "2026-03-05 17:00", "--reason", "ill")
    desk("extend", "a", "alee", "2026-03-05 18:00+05:00", "--reason", "ill")
    desk("roster", "--merge", "alee", "ann", "--reason", "one person", "--yes")
    assert term.totals("a") == {"ann": 10}
