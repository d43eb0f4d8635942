"""The terms on which a student hands in. None of this depends on a test, so they may see it at any time."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.class_work import ClassWork
from grader.gradebook.late_days import LateDays
from grader.gradebook.models import Attempt, Entry


class Terms(NamedTuple):
    due: datetime | None  # their own: by section, extension and group
    extended: bool
    extension_running: bool
    attempts_left: int | None  # None when there is no cap
    partners: tuple[str, ...]
    late_days_spent: int


def terms_for(record: AssignmentRecord, student: str) -> Terms:
    work = ClassWork(record.schedule, [student])
    account = LateDays(record.course, [student], [work]).account(student)
    return Terms(
        *work.deadline(student),
        work.is_extension_running(student),
        work.attempts_left(student),
        tuple(member for member in work.members(student) if member != student),
        account.spent.get(record.name, 0),
    )


def attempts_of(record: AssignmentRecord, student: str) -> QuerySet[Attempt]:
    """All that a student may see, as they were recorded: their own, and their group's."""
    attempts = Attempt.objects.filter(assignment=record.name).order_by("id")
    if record.spec.policy.group_size == 1:
        return attempts.filter(student=student)
    rows = ClassWork(record.schedule, [student]).all_attempts(student)
    return attempts.filter(id__in=[row.id for row in rows])


def waits_for_an_extension(record: AssignmentRecord, student: str) -> bool:
    return ClassWork(record.schedule, [student]).waits_for_an_extension(student)


def waiting_for_extensions(record: AssignmentRecord) -> set[str]:
    """Who may still hand in because of an extension, and all who share work with them."""
    entries = Entry.objects.filter(assignment=record.name).exclude(extension="")
    extended = list(entries.values_list("student", flat=True))
    work = ClassWork(record.schedule, extended)
    return {person for one in extended if work.is_extension_running(one) for person in work.wider_circle(one)}
