"""What a student may see and do in an assignment, and releasing it to them. Each change is logged."""

import multiprocessing
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from grader.client.zips import zipped
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.class_work import ClassWork
from grader.gradebook.database import writing
from grader.gradebook.handing_in import waiting_for_extensions, waits_for_an_extension
from grader.gradebook.models import Change, Entry
from grader.release.publish import prepare
from grader.reports.wording import moment, plural
from grader.text import decode, printable
from grader.web.models import Disclosure, Handout, Offering

BY_HAND, UNTIL_EXTENSION = "by an instructor", "until their extension ends"
CLOSED = "This assignment is closed, and takes no more work. Your instructor can give you an extension."
DISCLOSED = (
    "This assignment is closed to you, because its hidden results have been published. "
    "Only your instructor can let you hand in again."
)


def offering(name: str) -> Offering:
    return Offering.objects.filter(assignment=name).first() or Offering(assignment_id=name)


def released_names() -> list[str]:
    released = Offering.objects.exclude(released=None).order_by("assignment")
    return list(released.values_list("assignment", flat=True))


def published_names() -> set[str]:
    return set(Offering.objects.filter(published=True).values_list("assignment", flat=True))


def held_back(record: AssignmentRecord) -> list[str]:
    """The students whom an instructor has held back."""
    return list(Entry.objects.filter(assignment=record.name, held=True).values_list("student", flat=True))


def _logged(record: AssignmentRecord, value: object) -> str:
    if isinstance(value, datetime):
        return moment(value.astimezone(record.zone))
    if value is True:
        return "yes"
    return str(value) if value else ""


def update(record: AssignmentRecord, actor: Actor, **values: object) -> None:
    with writing():
        row = offering(record.name)
        for field, value in values.items():
            if (before := getattr(row, field)) != value:
                what = field.replace("request_days", "days for regrade requests")
                change(record.name, actor, None, what, _logged(record, before), _logged(record, value)).save()
                setattr(row, field, value)
        row.save()


def release(record: AssignmentRecord, actor: Actor) -> None:
    """Offer the handout as the files now make it, unless it would give something away."""
    # The checks run pytest, which wants a process to itself.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        files = apart.submit(prepare, record.course, record.name).result()
    instructions, archive = printable(decode(record.assignment.handout)), zipped(files, f"{record.name}/")
    with writing():
        Handout(assignment_id=record.name, instructions=instructions, archive=archive).save()
        update(record, actor, released=timezone.now().replace(microsecond=0))


def withheld(record: AssignmentRecord) -> dict[str, str]:
    """Whom publishing leaves out, and why. Someone who may still hand in must not see hidden results."""
    waiting = dict.fromkeys(waiting_for_extensions(record), UNTIL_EXTENSION)
    return waiting | dict.fromkeys(held_back(record), BY_HAND)


def why_withheld(record: AssignmentRecord, student: str) -> str:
    """The same, for one student. It is empty if publishing includes them."""
    if student in held_back(record):
        return BY_HAND
    return UNTIL_EXTENSION if waits_for_an_extension(record, student) else ""


def is_published(record: AssignmentRecord, student: str) -> bool:
    state = offering(record.name)
    return bool(state.released and state.published) and not why_withheld(record, student)


def why_not_open_yet(record: AssignmentRecord) -> str:
    if record.opens and timezone.now() < record.opens:
        return f"This assignment opens on {moment(record.opens)}."
    return ""


def _was_on(state: Offering, switch: str, time: datetime) -> bool:
    """Whether a switch is on, and already was at that time. The log says when it was turned."""
    if not getattr(state, switch):
        return False
    since = Change.objects.filter(assignment=state.pk, student=None, what=switch, at__gt=time)
    turned = since.order_by("id").first()
    return not turned or bool(turned.before)


def why_closed(
    record: AssignmentRecord, student: str, arrived: datetime | None = None, counting_attempts: bool = True
) -> str:
    """Why this student cannot hand in, if so. Work that `arrived` just before closing is still taken."""
    time, state = arrived or timezone.now(), offering(record.name)
    work = ClassWork(record.schedule, [student])
    due, extended = work.deadline(student)
    grace = timedelta(minutes=record.spec.policy.grace_minutes)
    is_extended = extended and due is not None and time - grace <= due
    if work.entry(student).dropped:
        return "You are not entered for this assignment. Ask your instructor."
    if not_yet := why_not_open_yet(record):
        return not_yet
    if not is_extended and (_was_on(state, "published", time) or _was_on(state, "closed", time)):
        return CLOSED
    if shut_out(record, work.members(student)).exists():
        return DISCLOSED
    if counting_attempts and work.attempts_left(student) == 0:
        return f"You have used {plural(len(work.attempts(student)), 'attempt')}, and have none left."
    return ""


def shut_out(record: AssignmentRecord, students: Iterable[str] | None = None) -> QuerySet[Disclosure]:
    """Those who cannot hand in because they could see hidden results."""
    found = Disclosure.objects.filter(assignment=record.name, reopened=False)
    return found if students is None else found.filter(student__in=students)
