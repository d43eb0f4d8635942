from fractions import Fraction
from pathlib import Path

import pytest

from grader.gradebook import models
from grader.gradebook.course_totals import course_totals
from grader.gradebook.entries import hold
from tests.gradebook.desk import read_csv
from tests.gradebook.term import PROF, WRITTEN

sqlite_only = pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
LABS = {"name": "Labs", "weight": 40, "assignments": ["lab*"], "drop_lowest": 1}
PROJECT = {"name": "Project", "weight": 60, "assignments": ["project"]}


@pytest.fixture
def spring(term, desk):
    term.set_course(categories=[LABS, PROJECT])
    for month, name in enumerate(("lab1", "lab2", "lab3"), 1):
        term.set(name, marks=20 if name == "lab3" else 10, due=f"2026-0{month}-15")
    term.set("project", WRITTEN, due="2099-01-01")
    term.enrol(ann={"section": "A"}, bob={}, cy={})
    for student, marks in (("ann", (10, 2, 8)), ("bob", (6, None, None)), ("cy", (5, 5, 5))):
        for name, passes in zip(("lab1", "lab2", "lab3"), marks, strict=True):
            if passes is not None:
                term.hand_in(name, student, passes=passes)
    for student in ("ann", "cy"):
        term.hand_in("project", student, passes=7)
    desk("mark", "project", "ann", "q1.why", "5")
    return term


def rows(term):
    return {
        row.student: row for row in course_totals([term[name] for name in term["lab1"].course.names]).rows
    }


def test_weights_and_dropping_the_lowest(spring, desk):
    ann, bob, cy = rows(spring).values()
    assert (ann.left_out, ann.category_percents, ann.percent) == ({"lab2"}, {"Labs": 90, "Project": 80}, 84)
    assert bob.percent == 30  # one overdue lab counts as 0, and the project is not due yet
    assert (cy.category_percents, cy.percent) == ({"Labs": 50, "Project": None}, None)
    for student, row in rows(spring).items():
        assert row.cells["project"].state == spring.grades("project")[student].state
    desk("drop", "lab2", "bob", "--reason", "excused")
    assert rows(spring)["bob"].percent == 60
    spring.set_course()
    assert rows(spring)["ann"].percent == Fraction(100 * (10 + 2 + 16 + 12), 55)
    [own] = course_totals([spring["lab1"]], ["bob"]).rows
    assert (list(own.cells), own.percent) == (["lab1"], 60)


@sqlite_only
def test_export_all(spring, desk):
    hold(spring["lab1"], "bob", True, PROF)
    said = desk("export", "--all", "--format", "csv", "--out", "all.csv")
    assert "No mark in project (incomplete): cy." in said and "No mark in lab1 (held back): bob." in said
    ann, bob, _ = read_csv("all.csv")
    assert list(ann)[:8] == ["student", "name", "email", "section", "lab1", "lab2", "lab3", "project"]
    assert [ann[column] for column in ("lab3", "project", "Labs %", "course %")] == ["16", "12", "90", "84"]
    assert (bob["lab1"], bob["course %"]) == ("", "")

    models.Entry.objects.create(assignment_id="lab2", student_id="cy", lms_ids={"canvas": "417"})
    desk("export", "--all", "--format", "canvas", "--out", "all.csv")
    assert Path("all.csv").read_bytes().decode().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab1,Lab2,Lab3,Project",
        "    Points Possible,,,,,10,10,20,15",
        "Ann Lee,,,ann@example.org,A,10,2,16,12",
        "Bob Lee,,,bob@example.org,,,,,",
        "Cy Lee,417,,,,5,5,10,",
    ]
    desk("export", "--all", "--format", "csv", "--out", "all.csv")
    Path("all.csv").write_text("student,mark\n")
    assert "not an earlier export" in desk("export", "--all", "--format", "csv", "--out", "all.csv", code=2)
    assert "one assignment at a time" in desk(
        "export", "--all", "--format", "moodle", "--out", "m.csv", code=2
    )


@sqlite_only
@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"categories": [PROJECT | {"assignments": ["porject"]}]}, "Did you mean 'project'?"),
        ({"categories": [LABS, PROJECT | {"assignments": ["lab1"]}]}, "lab1 is in Labs already"),
        ({"categories": [LABS | {"weight": -1}]}, "weight must be 0 or more"),
        ({"categories": [LABS | {"weight": "40%"}]}, "categories[0].weight"),
        ({"late_days": 1.5}, "late_days"),
    ],
)
def test_a_mistaken_setting_is_named(term, desk, settings, named):
    term.set("lab1")
    term.set("project")
    term.set_course(**settings)
    assert named in desk("export", "--all", "--format", "csv", "--out", "all.csv", code=2)
