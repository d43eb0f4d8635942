"""Releasing, publishing and holding back: what a student may see and do. Each change is logged."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta

from django.utils import timezone

from grader.client.zips import zipped
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.database import writing
from grader.gradebook.models import Entry, Student
from grader.release.publish import prepare
from grader.text import decode, printable
from grader.web.models import Handout, Hold, Offering

BY_HAND, UNTIL_EXTENSION = "by an instructor", "until their extension ends"


def offering(name: str) -> Offering:
    return Offering.objects.filter(assignment=name).first() or Offering(assignment_id=name)


def update(record: AssignmentRecord, author: Actor, **values: object) -> None:
    with writing():
        row = offering(record.name)
        for field, value in values.items():
            if (before := getattr(row, field)) != value:
                change(record.name, author, None, field, str(before or ""), str(value or "")).save()
                setattr(row, field, value)
        row.save()


def release(record: AssignmentRecord, author: Actor) -> None:
    """Offer the handout as the files now make it, unless it would give something away."""
    # The checks run pytest, which wants a process to itself.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        files = apart.submit(prepare, record.course, record.name).result()
    instructions, archive = printable(decode(record.assignment.handout)), zipped(files, f"{record.name}/")
    with writing():
        Handout(assignment_id=record.name, instructions=instructions, archive=archive).save()
        update(record, author, released=timezone.now().replace(microsecond=0))


def hold(record: AssignmentRecord, student: str, held: bool, author: Actor) -> None:
    if not Student.objects.filter(id=student, listed=True).exists():
        raise FairmarkError(f"{student} is on no roster, so they cannot sign in to see anything.")
    with writing():
        row, was_free = Hold.objects.get_or_create(assignment_id=record.name, student_id=student)
        if not held:
            row.delete()
        if held == was_free:
            change(record.name, author, student, "held back", str(not held), str(held)).save()


def extended(record: AssignmentRecord, **which: str) -> set[str]:
    """Those whose extension is still running."""
    cutoff = timezone.now() - timedelta(minutes=record.spec.policy.grace_minutes)
    entries = Entry.objects.filter(assignment=record.name, **which).exclude(extension="")
    return {
        student
        for student, until in entries.values_list("student", "extension")
        if record.deadline(datetime.fromisoformat(until)) >= cutoff
    }


def withheld(record: AssignmentRecord, **which: str) -> dict[str, str]:
    """Whom publishing leaves out, and why. Someone who may still hand in must not see hidden results."""
    held = Hold.objects.filter(assignment=record.name, **which).values_list("student", flat=True)
    return dict.fromkeys(extended(record, **which), UNTIL_EXTENSION) | dict.fromkeys(held, BY_HAND)


def is_published(record: AssignmentRecord, student: str) -> bool:
    return offering(record.name).published and not withheld(record, student=student)


def why_closed(record: AssignmentRecord, student: str) -> str:
    """Why this student cannot submit, if so."""
    state = offering(record.name)
    if Entry.objects.filter(assignment=record.name, student=student, dropped=True).exists():
        return "You are not entered for this assignment. Ask your instructor."
    if (state.published or state.closed) and not extended(record, student=student):
        return "This assignment is closed, and takes no more work. Your instructor can give you an extension."
    return ""
