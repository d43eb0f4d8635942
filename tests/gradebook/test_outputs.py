"""Reports and exports replace only what they can make again."""

import shutil
from pathlib import Path

import pytest

from grader.client.zips import zipped
from grader.files import read_folder
from tests.support import RIGHT, WRONG, write

pytestmark = pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
CLASS = {"ann/toy.py": RIGHT, "bob/toy.py": WRONG}
MOODLE = "Identifier,Full name,Grade,Maximum grade,Last modified (grade)\nParticipant 1,Ann,,20.00,-\n"
CANVAS = "Student,ID,SIS Login ID,Section,Toy (1),Other (2)\n    Points Possible,,,,20,5\nAnn,1,ann,A,,\n"


def test_another_gradebook_leaves_the_reports_alone(desk, monkeypatch):
    desk.grade(CLASS)
    before = read_folder(Path("out"))
    monkeypatch.setenv("FAIRMARK_HOME", str(Path("elsewhere").resolve()))
    assert "lacks the work of 2 students" in desk("reports", "toy", "--out", "out", code=2)
    assert "lacks the work of 1 student " in desk.grade({"cy/toy.py": RIGHT}, path="others", code=2)
    assert read_folder(Path("out")) == before


def test_another_assignment_leaves_the_reports_alone(desk):
    desk.grade(CLASS)
    before = read_folder(Path("out"))
    shutil.copytree(desk.course / "reference/toy", desk.course / "reference/next")
    said = desk("grade", "next", "class", "--out", "out", "--sandbox", "local", "-j", 1, code=2)
    assert "holds the reports of toy" in said
    assert read_folder(Path("out")) == before


def test_reports_follow_a_new_id_and_the_last_drop(desk):
    desk.grade({"Ann Lee_1_assignsubmission_file/toy.py": RIGHT})
    desk("roster", write(".", {"roster.csv": "id,name\nal1,Ann Lee\n"}) / "roster.csv")
    desk("reports", "toy", "--out", "out")
    assert list(read_folder(Path("out/feedback"))) == ["al1/report.html"]
    desk("drop", "toy", "al1", "--reason", "left")
    desk("reports", "toy", "--out", "out")
    assert not read_folder(Path("out/feedback"))


def test_an_export_replaces_only_an_export(desk):
    desk.grade(CLASS)
    theirs = {
        "roster.csv": "student,name,email\nann,Ann,\n",
        "moodle.csv": MOODLE,
        "canvas.csv": CANVAS,
        "class-feedback.zip": zipped({"ann/toy.py": b""}),
    }
    write(".", theirs)
    before = {name: Path(name).read_bytes() for name in theirs}
    moodle = ("moodle", "--worksheet", "moodle.csv")
    for number, format in enumerate([("csv",), ("canvas",), ("canvas", "--worksheet", "canvas.csv"), moodle]):
        for out in (f"{number}.csv", f"{number}.csv", "any.csv"):
            desk("export", "toy", "--format", *format, "--out", out)
    refused = [(("csv",), name) for name in ("roster.csv", "moodle.csv", "canvas.csv", "out/marks.csv")]
    for format, out in [*refused, (moodle, "roster.csv"), (moodle, "class.csv")]:
        assert "not an earlier export" in desk("export", "toy", "--format", *format, "--out", out, code=2)
    assert {name: Path(name).read_bytes() for name in theirs} == before
