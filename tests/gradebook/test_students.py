"""A student stays one student from roster to roster."""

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
