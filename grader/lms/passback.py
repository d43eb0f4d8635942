"""Send marks to the LMS.

Nothing tells this module of a change. `plan` compares each student's final, published mark with what the LMS
last accepted, and the cells that differ are the queue. `send_due` looks at the mark once more just before it
goes. A cell is recorded as unknown before its request is made, so after a crash it is sent again.
"""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.compute_grades import compute_grades_of
from grader.gradebook.database import upsert, writing
from grader.gradebook.entries import dropped_students
from grader.judge.scoring import Status, rounded
from grader.lms.lti.calls import LmsError, LmsRefusal
from grader.lms.lti.services import LmsClient, LmsScore
from grader.lms.models import Delivery, Enrolment, GradeColumn, LmsCourse, undelivered
from grader.web import offerings

CELL_WAITS = (2, 10, 60, 300, 900)  # seconds, after each failure in a row
COURSE_WAITS = (2, 5, 15, 60)
BATCH = 200
Records = Callable[[str], AssignmentRecord]


def scores(record: AssignmentRecord, students: Collection[str]) -> dict[str, LmsScore | None]:
    """What each student's cell should hold. One that should stay as it is for now is left out."""
    found: dict[str, LmsScore | None] = dict.fromkeys(students)
    state = offerings.offering(record.name)
    if not state.published:
        return found
    visible = set(students) - offerings.withheld(record).keys() - dropped_students(record)
    for grade in compute_grades_of(record, visible, detail=False):
        is_being_graded = grade.total is None and grade.status is Status.NOT_GRADED
        if is_being_graded or not state.released:
            del found[grade.student]
        elif grade.total is not None and grade.out_of:
            given, out_of = rounded(grade.total, grade.out_of), rounded(grade.out_of, grade.out_of)
            found[grade.student] = LmsScore(given, out_of, grade.lateness.submitted)
    return found


def plan(record: AssignmentRecord) -> None:
    """Bring the queue up to date for one assignment."""
    for column in GradeColumn.objects.filter(assignment=record.name):
        enrolled = Enrolment.objects.filter(course=column.course_id)
        students = dict(enrolled.values_list("identity", "identity__account__student"))
        marks = scores(record, {student for student in students.values() if student})
        before = dict(Delivery.objects.filter(column=column).values_list("identity", "wanted"))
        changed = []
        for identity, student in students.items():
            if student and student not in marks:
                continue
            wanted = str(marks.get(student) or "")
            if wanted != before.get(identity, ""):
                changed.append(Delivery(column=column, identity_id=identity, wanted=wanted))
        if changed:
            with writing():
                upsert(Delivery, changed, ["column", "identity"], ["wanted", "tries", "due", "error"])


def _wait(waits: tuple[int, ...], failures: int, at_least: int = 0) -> datetime:
    return timezone.now() + timedelta(seconds=max(waits[min(failures, len(waits) - 1)], at_least))


def pause(course: LmsCourse, error: LmsError) -> None:
    with writing():
        LmsCourse.objects.filter(id=course.id).update(
            failures=F("failures") + 1,
            paused_until=_wait(COURSE_WAITS, course.failures, error.wait),
            marks_error=str(error),
        )


def resume(course: LmsCourse) -> None:
    if course.failures or course.marks_error:
        with writing():
            LmsCourse.objects.filter(id=course.id).update(failures=0, marks_error="")


def retry_now() -> None:
    with writing():
        Delivery.objects.exclude(wanted=F("accepted")).update(due=timezone.now(), tries=0)
        LmsCourse.objects.update(paused_until=timezone.now(), failures=0)


def due(course: LmsCourse) -> QuerySet[Delivery]:
    return undelivered().filter(column__course=course, due__lte=timezone.now())


def send_due(course: LmsCourse, records: Records, keep_turn: Callable[[], None]) -> None:
    """One batch. Cells that have failed go last, so that none holds up the others. It may raise LmsError."""
    client = LmsClient(course)
    for number in list(due(course).order_by("tries", "id").values_list("id", flat=True)[:BATCH]):
        cells = due(course).select_related("column", "identity__account")
        if cell := cells.filter(id=number).first():
            _send(client, cell, records, keep_turn)


def _score_now(cell: Delivery, record: AssignmentRecord) -> LmsScore | None:
    """Raises FairmarkError if the cell should stay as it is for now."""
    student = cell.identity.account.student_id if cell.identity.account else None
    if not student:
        return None
    marks = scores(record, [student])
    if student not in marks:
        raise FairmarkError("The work is waiting to be graded, or the handout is withdrawn.")
    return marks[student]


def _send(client: LmsClient, cell: Delivery, records: Records, keep_turn: Callable[[], None]) -> None:
    row = Delivery.objects.filter(id=cell.id)
    try:
        score = _score_now(cell, records(cell.column.assignment))
    except FairmarkError as error:  # also if the assignment's files are broken, or gone
        _failed(row, cell, str(error))
        return
    wanted = str(score or "")
    with writing():
        keep_turn()
        if not row.filter(stamp=cell.stamp).exists():  # another process has sent it meanwhile
            return
        if wanted == cell.accepted:
            row.update(wanted=wanted, error="")
            return
        stamp = _next_stamp(cell.stamp)
        row.update(wanted=wanted, accepted=Delivery.UNKNOWN, stamp=stamp)
    row = row.filter(stamp=stamp)  # a process that was stalled must not overwrite a newer answer
    try:
        client.send(cell.column.url, cell.identity.subject, score, stamp)
    except LmsRefusal as error:
        _failed(row, cell, str(error), accepted=cell.accepted, status=error.status)
        return
    except LmsError as error:
        _failed(row, cell, str(error))
        raise
    with writing():
        row.update(accepted=wanted, tries=0, error="", status=None)


def _next_stamp(last: datetime | None) -> datetime:
    """Moodle refuses a score unless it is a whole second later than the one before."""
    now = timezone.now()
    return max(now, last + timedelta(seconds=1)) if last else now


def _failed(row: QuerySet[Delivery], cell: Delivery, error: str, **more: object) -> None:
    with writing():
        row.update(tries=cell.tries + 1, due=_wait(CELL_WAITS, cell.tries), error=error, **more)
