"""The pile: each student's work on each question, in the order of marking.

It is kept up to date from what has changed, so finding the next student costs the same in any class.
"""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Max, QuerySet
from django.utils import timezone

from grader.course.question import Question
from grader.files import digest
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades, compute_grades_of
from grader.gradebook.database import upsert, writing
from grader.gradebook.entries import dropped_students
from grader.gradebook.grades import Grade, QuestionGrade, Written, sum_of
from grader.gradebook.models import Attempt, Change
from grader.judge.scoring import Status
from grader.marking.models import OpenPage, PileRow, PileState
from grader.marking.sharing import SHARING, deal

RUBRIC = "rubric of"  # how the log's entries for a rubric begin
MAX_CHANGED = 400  # students; for more, the whole class is read
OPEN_FOR = timedelta(minutes=5)  # how long an open page keeps other markers away
_DERIVED = ["handle", "place", "attempt", "is_listed", "is_open", "is_absent", "marked_by", "marks", "stamp"]


def handle(record: AssignmentRecord, student: str) -> str:
    """What stands for a student in a marker's URLs. It differs by assignment, and gives nothing away."""
    text = f"{record.name}\0{student}".encode()
    return hashlib.blake2b(text, key=str(settings.SECRET_KEY).encode()[:64], digest_size=6).hexdigest()


def part_of(grade: Grade, question: Question) -> QuestionGrade:
    return next(part for part in grade.questions if part.question.id == question.id)


def needs_marker(part: QuestionGrade) -> bool:
    return part.status is Status.NEEDS_REVIEW or any(written.marks is None for written in part.written)


def automatic_zeros(part: QuestionGrade) -> list[Written]:
    """The written parts that have 0 because no answer was handed in."""
    absent = [each for each in part.written if each.is_absent and each.item.marks]
    return [each for each in absent if each.mark is None or each.mark.marks is None]


def pile_of(record: AssignmentRecord, question: Question) -> QuerySet[PileRow]:
    rows = PileRow.objects.filter(assignment=record.name, question=question.id, is_listed=True)
    return rows.order_by("place")


def following(rows: QuerySet[PileRow], place: str) -> PileRow | None:
    """The first after this place, going round to the start."""
    return rows.filter(place__gt=place).first() or rows.first()


def preceding(rows: QuerySet[PileRow], place: str) -> PileRow | None:
    return rows.filter(place__lt=place).last() or rows.last()


def open_elsewhere(marker: str) -> QuerySet[OpenPage]:
    return OpenPage.objects.filter(at__gt=timezone.now() - OPEN_FOR).exclude(marker=marker)


def note_opened(row: PileRow, marker: str) -> None:
    with writing():
        OpenPage(marker, row.id, timezone.now()).save()


def refresh(record: AssignmentRecord, anonymous: bool, whole: bool = False) -> None:
    """Take in what has changed in the gradebook. With `whole`, read every student again to be sure."""
    source = digest(record.source, anonymous, handle(record, ""))
    if not whole and _changed(record, source) == set():
        return
    with writing():
        students = None if whole else _changed(record, source)
        attempts = Attempt.objects.filter(assignment=record.name)
        state = PileState(record.name, source, _last_id(Change.objects), _last_id(Attempt.objects))
        state.last_graded = attempts.aggregate(last=Max("graded"))["last"]
        rows = PileRow.objects.filter(assignment=record.name)
        if students is None:
            grades = list(compute_grades(record, detail=False))
        else:
            grades, students = _with_partners(record, students)
            rows = rows.filter(student__in=students)
            attempts = attempts.filter(id__in=[grade.attempt for grade in grades])
        stamps = {
            number: digest(source, number, graded)[:16]
            for number, graded in attempts.values_list("id", "graded")
        }
        if _store(rows, _rows(record, grades, stamps, anonymous)):
            deal(record)
        state.save()


def _last_id(table: Any) -> int:
    return int(table.aggregate(last=Max("id"))["last"] or 0)


def _changed(record: AssignmentRecord, source: str) -> set[str] | None:
    """The students whose rows may be out of date. None stands for everyone."""
    state = PileState.objects.filter(assignment=record.name, source=source).first()
    if state is None:
        return None
    students = set()
    changes = Change.objects.filter(id__gt=state.last_change)  # by id alone, so that only new rows are read
    for assignment, student, what in changes.values_list("assignment", "student", "what"):
        if assignment != record.name:
            continue
        if student:
            students.add(student)
        elif not what.startswith((RUBRIC, SHARING)):
            return None
    attempts = Attempt.objects.filter(assignment=record.name).values_list("student", flat=True)
    students.update(attempts.filter(id__gt=state.last_attempt))
    if state.last_graded:
        students.update(attempts.filter(graded__gt=state.last_graded))
    else:
        students.update(attempts.exclude(graded=None))
    return students if len(students) <= MAX_CHANGED else None


def _with_partners(record: AssignmentRecord, students: set[str]) -> tuple[list[Grade], set[str]]:
    """The grades of these students and their partners, less any who were dropped; and all of their ids."""
    grades = list(compute_grades_of(record, students, detail=False))
    partners = {partner for grade in grades for partner in grade.partners} - students
    grades += compute_grades_of(record, partners, detail=False)
    dropped = dropped_students(record)
    return [grade for grade in grades if grade.student not in dropped], students | partners


def _rows(
    record: AssignmentRecord, grades: Iterable[Grade], stamps: dict[int, str], anonymous: bool
) -> Iterator[PileRow]:
    seen = set()
    for grade in sorted(grades, key=lambda grade: grade.student):
        if not grade.handed_in:
            continue
        code = handle(record, grade.student)
        for part in grade.questions:
            marked_by, marks = _given(part)
            yield PileRow(
                assignment_id=record.name,
                student_id=grade.student,
                question=part.question.id,
                handle=code,
                place=code if anonymous else grade.student,
                attempt=grade.attempt,
                is_listed=grade.attempt not in seen,
                is_open=needs_marker(part),
                is_absent=bool(automatic_zeros(part)),
                marked_by=marked_by,
                marks=marks,
                stamp=stamps[grade.attempt],
            )
        seen.add(grade.attempt)


def _given(part: QuestionGrade) -> tuple[str, float | None]:
    """Who marked it last, and what it has once it is done. With written parts, only those count."""
    entered = [written.mark for written in part.written] or [part.entered]
    marks = [mark for mark in entered if mark and mark.marks is not None]
    if not marks:
        return "", None
    total = sum_of(written.marks for written in part.written) if part.written else part.marks
    latest = max(marks, key=lambda mark: mark.row)
    return latest.by, None if total is None else float(total)


def _store(stored: QuerySet[PileRow], rows: Iterable[PileRow]) -> bool:
    """Write those that differ, and remove the rest of `stored`. Returns whether any needs a marker anew."""
    old = {(row.question, row.student_id): row for row in stored}
    changed, has_opened = [], False
    for row in rows:
        before = old.pop((row.question, row.student_id), None)
        if not before or any(getattr(before, field) != getattr(row, field) for field in _DERIVED):
            changed.append(row)
            if row.is_open and not (before and before.marker):
                has_opened = True
    upsert(PileRow, changed, ["assignment", "question", "student"], _DERIVED)
    for row in old.values():
        row.delete()
    return has_opened
