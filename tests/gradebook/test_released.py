"""A gradebook and a backup that the first release wrote open whole."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.db import connections

from grader.course.assignment import Course
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades
from grader.reports.wording import shown
from tests.gradebook.desk import read_csv
from tests.support import RIGHT, fairmark
from tests.web.serving import PASSWORD, Server, Visitor, text

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def course(tmp_path, monkeypatch):
    for variable in ("FAIRMARK_HOME", "FAIRMARK_DATABASE_URL"):
        monkeypatch.delenv(variable, raising=False)
    with ZipFile(RELEASED / "course.zip") as archive:
        archive.extractall(tmp_path)
    yield tmp_path
    connections.close_all()


@pytest.mark.parametrize("from_backup", [False, True])
def test_every_total_is_unchanged(course, from_backup):
    if from_backup:
        shutil.rmtree(course / ".fairmark")
        assert fairmark("restore", RELEASED / "backup.zip", cwd=course).returncode == 0
    for name in ("open", "toy"):
        grades = {g.student: g for g in compute_grades(AssignmentRecord.open(Course(course), name))}
        now = {g.student: (shown(g.total), shown(g.lateness.penalty * 100)) for g in grades.values()}
        rows = read_csv(RELEASED / f"{name}.csv")
        assert now == {row["student"]: (row["total"], row["late_penalty_percent"]) for row in rows}
    assert grades["ben02"].read().files == {"toy.py": RIGHT.encode()}
    assert grades["ada01"].questions[0].written[0].mark.comment == "Très bien"
    failed = [result for _, result in grades["cho03"].questions[0].tests if result.outcome == "failed"]
    assert len(failed) == 1 and "is_latin" in failed[0].calls[0]
    assert [student for student in grades if grades[student].held] == ["ben02"]
    log = fairmark("log", "toy", cwd=course).stdout
    assert "Ines | medical note" in log and "an edit to the course's files" not in log


@pytest.mark.docker
def test_passwords_tokens_and_holds_still_work(course):
    with Server(course) as server:
        people = {name: Visitor(server) for name in ("ada01", "ben02", "mara", "ines")}
        for name, person in people.items():
            assert "Sign out" in person.send_form("/sign-in/", {"username": name, "password": PASSWORD}).text
        assert "24.5" in text(people["ada01"].get("/assignments/toy/"))
        assert "19.2" not in text(people["ben02"].get("/assignments/toy/"))
        [(attempt,), _] = server.rows(
            "SELECT id FROM gradebook_attempt WHERE uploaded AND student_id='ada01'"
        )
        program = Visitor(server, token=(RELEASED / "token.txt").read_text().strip())
        assert program.get(f"/api/receipts/{attempt}").status_code == 200


def test_a_regrade_lists_the_zeros_that_it_gives_for_absent_answers(course):
    said = fairmark("regrade", "toy", "--sandbox", "local", "-j", "1", cwd=course).stdout
    assert "Marks moved for 1 student:\n  dev04: q1.idea - -> 0, q1.cost - -> 0 (total: " in said, said
