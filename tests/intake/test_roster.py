import pytest

from grader.errors import FairmarkError
from grader.intake.people import Member, Roster, known_as
from grader.intake.roster import read_roster


def read(text):
    return read_roster("roster.csv", text.encode())


@pytest.mark.parametrize(
    ("text", "student"),
    [
        ("student,name,email\n---,---,---\nmv,Mira Voss,m@x.edu", "mv"),
        ("AI 101\n\nSurname;First name;E-Mail;Student ID\nVoss;Mira;m@x.edu;0042\n;;;", "0042"),
        ("First name,Name,Email,ID\nMira,Voss,m@x.edu,42.0", "42"),
        ('Student,Email\n"Voss, Mira",m@x.edu', "m@x.edu"),
        ("Identifier,Full name,Email address,Status\nParticipant 417,Mira Voss,m@x.edu,Submitted", "m@x.edu"),
        ("OrgDefinedId,Username,Last Name,First Name,Email\n#42,#mv,Voss,Mira,m@x.edu", "mv"),
        ("id,name,email\nmv,Mira Voss,m@x.edu\nmv,Mira Voss,m@x.edu", "mv"),
    ],
)
def test_rosters_from_many_places(text, student):
    assert [(m.student, m.name, m.email) for m in read(text)] == [(student, "Mira Voss", "m@x.edu")]


def test_canvas_gradebook_as_a_roster():
    rows = [
        "Student,ID,SIS Login ID,Section",
        "    Points Possible,,,",
        '"Voss, Mira",5021,mv,A',
        '"Student, Test",9,f,A',
    ]
    assert read("\n".join(rows)) == [
        Member("mv", "Mira Voss", "", {"username": "mv", "canvas": "5021", "section": "A"})
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mv,Mira Voss\nzo,Zoe Li", "needs a header"),
        ("id,name\nmv,Mira Voss\nTotal: 1 student", "row 3"),
        ("id,name\n", "no students"),
        ("id,name\nmv,Mira Voss\nMV,Max Vogel", "rows 2 and 3"),
        ("name\nMira Voss\nMira Voss", "an id of their own"),
        ("id,name\n2.02601E+11,Mira Voss", "row 2: a spreadsheet has rounded"),
        ("id,name,email,group\n1,Voss,Mira,m@x.edu", "not an email address"),
    ],
)
def test_a_roster_that_could_mislead_is_refused(text, cause):
    with pytest.raises(FairmarkError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "students"),
    [
        ("42", ["0042"]),
        ("ZOE@x.edu", ["0042"]),
        ("zoe", ["0042"]),
        ("O'NEIL, Zoe", ["0042"]),
        ("oneilzoë", ["0042"]),
        ("Li Wei", ["a", "b"]),
        ("O'Neil", []),
        ("Zoe O'Neill", []),
        ("", []),
    ],
)
def test_finding_gives_everyone_who_fits(text, students):
    roster = Roster([Member("0042", "Zoë O'Neil", "zoe@x.edu"), Member("a", "Li Wei"), Member("b", "Wei Li")])
    assert [member.student for member in roster.find(text)] == students


@pytest.mark.parametrize(
    ("table", "same"),
    [
        ("Name,Email\nMira Married,MIRA@x.edu", True),
        ("ID,Username\n7,MVoss", True),
        ("Name,Email\nMira Voss,mvoss@y.edu", True),
        ("Identifier,Name,Email\nParticipant 417,Mira Voss,m@y.edu", True),
        ("Name\nMira Voss", True),
        ("Name,Email\nMira Voss,another@x.edu", False),
        ("Username,Name,Email\nmberg,Mira Berg,mira@x.edu", False),
        ("Name,GitHub\nMax Voss,mvoss", False),
        ("ID,Email\n1,mira@x.edu\n2,mira@x.edu", False),
        ("Username,Email\nmvoss,new@x.edu\n,mira@x.edu", False),
    ],
)
def test_a_later_roster_finds_a_student_only_when_it_is_sure(table, same):
    known = read_roster("a.csv", b"Username,Name,Email\nmvoss,Mira Voss,mira@x.edu")
    found = known_as(read_roster("b.csv", table.encode()), known, {("mvoss", "417")})
    assert list(found.values()) == (known if same else [])
