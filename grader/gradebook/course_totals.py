"""The course's gradebook: each student's total in every assignment, and their share of the course so far."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from django.db.models import QuerySet

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.class_work import ClassWork
from grader.gradebook.entered_marks import EnteredMarks
from grader.gradebook.grades import TotalState
from grader.gradebook.groups import read_placements
from grader.gradebook.late_days import LateDays
from grader.gradebook.models import Attempt, Entry, StoredStudent
from grader.gradebook.scores import scorer_for
from grader.gradebook.weights import Column, TotalCell, Weights

_NO_WORK = (TotalState.NOT_HANDED_IN, TotalState.DROPPED)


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
    columns = [Column(record.name, record.spec.title, record.spec.out_of) for record in records]
    weights = Weights(course, columns)

    people = StoredStudent.objects.all()
    if students is not None:
        people = people.filter(id__in=students)
    canvas_ids = _canvas_ids(people)
    details = sorted(people.values_list("id", "name", "email", "ids", "enrolled"))
    everyone = [student for student, *_ in details]
    by_assignment = {
        record.name: dict(_cells(record, work, late_days, everyone))
        for record, work in zip(records, works, strict=True)
    }
    rows = []
    for student, name, email, ids, enrolled in details:
        cells = {assignment: column[student] for assignment, column in by_assignment.items()}
        has_work = any(cell.state not in _NO_WORK for cell in cells.values())
        if enrolled or has_work or students is not None:
            about = (student, name, email, ids.get("section", ""), canvas_ids.get(student, {}) | ids)
            rows.append(CourseRow(*about, cells, *weights.weigh(cells), late_days.account(student).left))
    return CourseTotals(columns, list(weights.members), rows, weights.uncounted)


def _cells(
    record: AssignmentRecord, work: ClassWork, late_days: LateDays, students: list[str]
) -> Iterator[tuple[str, TotalCell]]:
    """One assignment's column."""
    scorer, entered = scorer_for(record), EnteredMarks(work, numbers_only=True)
    has_begun = Attempt.objects.filter(assignment=record.name).exists()
    cutoff = datetime.now(UTC) - timedelta(minutes=work.policy.grace_minutes)
    for student in students:
        entry, marks = work.entry(student), entered.of(student)
        if entry.dropped:
            yield student, TotalCell(None, TotalState.DROPPED, counts=False)
            continue
        grade = scorer.grade(work, student, marks, scorer.counted(work, late_days, student, marks))
        is_overdue = has_begun and (grade.lateness.due is None or grade.lateness.due < cutoff)
        counts = grade.state is not TotalState.NOT_HANDED_IN or is_overdue
        yield student, TotalCell(grade.total, grade.state, entry.held, counts)


def _canvas_ids(people: QuerySet[StoredStudent]) -> dict[str, dict[str, str]]:
    """Canvas knows someone by one number in every assignment, so any download's will do."""
    entries = Entry.objects.filter(student__in=people, lms_ids__has_key="canvas")
    return {student: {"canvas": ids["canvas"]} for student, ids in entries.values_list("student", "lms_ids")}
