"""The course's gradebook: each student's total in every assignment, and their share of the course so far."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

from django.db.models import QuerySet

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.assignment_totals import AssignmentTotals, CellState, Column, TotalCell
from grader.gradebook.class_work import ClassWork
from grader.gradebook.groups import read_placements
from grader.gradebook.late_days import LateDays
from grader.gradebook.models import Entry, StoredStudent
from grader.gradebook.weights import Weights

_NO_WORK = (CellState.NOT_HANDED_IN, CellState.DROPPED)


class CourseRow(NamedTuple):
    student: str
    name: str
    email: str
    section: str
    lms_ids: dict[str, str]
    cells: dict[str, TotalCell]  # by assignment
    left_out: set[str]  # the assignments that drop_lowest takes out
    category_percents: dict[str, Fraction | None]
    percent: Fraction | None  # None while work that counts has no final mark, or if nothing counts yet
    late_days_left: int


class CourseTotals(NamedTuple):
    columns: list[Column]  # in order of deadline
    categories: list[str]
    rows: list[CourseRow]
    uncounted: list[str]  # the assignments that are in no category, where the course has categories


def course_totals(
    records: Sequence[AssignmentRecord], students: Collection[str] | None = None
) -> CourseTotals:
    """Over these assignments, for these students. By default, for all who are on the roster or have work."""
    if not records:
        return CourseTotals([], [], [], [])
    course = records[0].course
    records = sorted(records, key=lambda r: (r.due.timestamp() if r.due else float("inf"), r.name))
    roster = read_placements()
    works = [ClassWork(record.schedule, students, roster) for record in records]
    late_days = LateDays(course, students, works)
    totals = [AssignmentTotals(record, work, late_days) for record, work in zip(records, works, strict=True)]
    weights = Weights(course, [each.column for each in totals])

    people = StoredStudent.objects.all()
    if students is not None:
        people = people.filter(id__in=students)
    canvas_ids = _canvas_ids(people)
    details = people.values_list("id", "name", "email", "ids", "enrolled")
    rows = []
    for student, name, email, ids, enrolled in sorted(details):
        cells = {each.column.name: each.cell(student) for each in totals}
        has_work = any(cell.state not in _NO_WORK for cell in cells.values())
        if enrolled or has_work or students is not None:
            about = (student, name, email, ids.get("section", ""), canvas_ids.get(student, {}) | ids)
            rows.append(CourseRow(*about, cells, *weights.weigh(cells), late_days.account(student).left))
    return CourseTotals([each.column for each in totals], list(weights.members), rows, weights.uncounted)


def _canvas_ids(people: QuerySet[StoredStudent]) -> dict[str, dict[str, str]]:
    """Canvas knows someone by one number in every assignment, so any download's will do."""
    entries = Entry.objects.filter(student__in=people, lms_ids__has_key="canvas")
    return {student: {"canvas": ids["canvas"]} for student, ids in entries.values_list("student", "lms_ids")}
