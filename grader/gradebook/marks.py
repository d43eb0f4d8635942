"""What people enter: marks and comments, overrides and extensions. Each change is logged."""

import re
from datetime import datetime
from decimal import Decimal

from grader.course.policy import read_deadline
from grader.errors import FairmarkError, suggest
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change
from grader.gradebook.compute_grades import TOTAL
from grader.gradebook.database import writing
from grader.gradebook.models import Attempt, Change, Entry, StoredMark
from grader.text import clip, printable

MAX_COMMENT = 20_000  # characters; a spreadsheet's cell holds 32,767


class Conflict(FairmarkError):
    """The mark has changed since whoever is saving it last saw it. Nothing was saved."""

    def __init__(self, newer: StoredMark) -> None:
        when = f"{newer.at:%Y-%m-%d %H:%M} UTC"
        super().__init__(f"{newer.by} entered {summary(newer.marks, newer.comment) or 'no mark'} at {when}.")
        self.newer = newer


def read_marks(text: str) -> Decimal | None:
    """A mark as typed, with a decimal point or comma. A blank is no mark."""
    if not text.strip():
        return None
    if not re.fullmatch(r"([0-9]{1,9}([.,][0-9]*)?|[.,][0-9]+)([eE][+-]0?[0-9])?", text.strip()):
        raise FairmarkError(
            f"{clip(text, 40)!r} is not a mark. Write a plain number of 0 or more, such as 2.5."
        )
    return Decimal(
        plain(round(Decimal(text.strip().replace(",", ".")), 9))
    )  # a spreadsheet's 0.1 + 0.2 is 0.3


def plain(marks: Decimal | None) -> str:
    return "" if marks is None else f"{marks.normalize():f}"


def tidy(comment: str) -> str:
    return printable(comment).strip()


def summary(marks: str, comment: str) -> str:
    return f"{marks} ({comment})".lstrip() if comment else marks


def check_mark(record: AssignmentRecord, part: str, marks: Decimal | None, comment: str) -> None:
    if part == TOTAL:
        most = sum(most for _, most in record.parts.values())
    elif part in record.parts:
        most = record.parts[part][1]
    else:
        raise FairmarkError(f"{record.name} has no part {part!r} to mark. {suggest(part, record.parts)}")
    if marks is not None and not (marks.is_finite() and 0 <= marks <= most):
        raise FairmarkError(f"{part or 'The total'} is marked from 0 to {most}, so it cannot be {marks}.")
    if len(comment) > MAX_COMMENT:
        raise FairmarkError(
            f"A comment holds at most {MAX_COMMENT:,} characters, and this has {len(comment):,}."
        )


def save_mark(
    record: AssignmentRecord,
    student: str,
    part: str,
    marks: Decimal | None,
    comment: str,
    *,
    work: str,
    version: int | None,
    actor: Actor,
) -> int:
    """Enter a mark for one of `record.parts`, and return its version.

    `work` and `version` say what the marker was looking at: the grade's `work`, and the version of its
    mark, or 0 for none. Conflict is raised if there is a newer one, unless `version` is None.
    """
    comment = tidy(comment)
    check_mark(record, part, marks, comment)
    with writing():
        if (
            part != TOTAL
            and not Attempt.objects.filter(assignment=record.name, student=student, work=work).exists()
        ):
            raise FairmarkError(
                f"{student} has handed in no such work for {record.name}. Override the total instead."
            )
        last = _last_mark(record, student, part)
        if not last and marks is None and not comment:
            return 0
        new, log = next_version(record, last, student, part, marks, comment, work, actor)
        if last and (last.marks, last.comment, last.work) == (new.marks, new.comment, new.work):
            return last.version
        if last and version not in (None, last.version):
            raise Conflict(last)
        new.save()
        log.save()
        return new.version


def next_version(
    record: AssignmentRecord,
    last: StoredMark | None,
    student: str,
    part: str,
    marks: Decimal | None,
    comment: str,
    work: str,
    actor: Actor,
) -> tuple[StoredMark, Change]:
    """The rows that replace `last`, not yet saved."""
    new = StoredMark(
        assignment_id=record.name,
        student_id=student,
        part=part,
        work=work,
        marks=plain(marks),
        comment=comment,
    )
    new.version, new.by = last.version + 1 if last else 1, printable(actor.by)
    before = summary(last.marks, last.comment) if last else ""
    return new, change(record.name, actor, student, part or "total", before, summary(new.marks, comment))


def override(
    record: AssignmentRecord, student: str, marks: Decimal | None, actor: Actor, version: int | None = None
) -> None:
    """Set the total, whatever the work earns and however late it is. None withdraws the override."""
    _need_reason(actor)
    with writing():
        last = _last_mark(record, student, TOTAL)
        if marks is None and not (last and last.marks):
            raise FairmarkError(f"{student} has no override in {record.name} to withdraw.")
        Entry.objects.get_or_create(assignment_id=record.name, student_id=student)
        save_mark(record, student, TOTAL, marks, actor.why, work="", version=version, actor=actor)


def extend(record: AssignmentRecord, student: str, until: str | None, actor: Actor) -> datetime | None:
    """Give a student a deadline of their own, and return it. None withdraws the extension."""
    _need_reason(actor)
    try:
        time = None if until is None else read_deadline(until)
    except ValueError as error:
        raise FairmarkError(f"{error}.") from None
    due = record.deadline(time) if time else None
    if due and not record.due:
        raise FairmarkError(
            f"{record.name} has no deadline to extend. Set `due` under `policy` in its assignment.yaml."
        )
    if due and record.due and due < record.due:
        raise FairmarkError(f"That is before the class's own deadline, {record.due:%Y-%m-%d %H:%M}.")
    with writing():
        entry, _ = Entry.objects.get_or_create(assignment_id=record.name, student_id=student)
        before, entry.extension = entry.extension, time.isoformat(" ") if time else ""
        entry.save()
        if before or entry.extension:
            change(record.name, actor, student, "extension", before, entry.extension).save()
    return due


def drop(record: AssignmentRecord, student: str, dropped: bool, actor: Actor) -> None:
    """Leave a student out of an assignment's grading, reports and exports, or not. Nothing is deleted."""
    _need_reason(actor)
    with writing():
        entry, _ = Entry.objects.get_or_create(assignment_id=record.name, student_id=student)
        before, entry.dropped = entry.dropped, dropped
        entry.save()
        if before or dropped:
            change(record.name, actor, student, "dropped", str(before), str(dropped)).save()


def hold(record: AssignmentRecord, student: str, held: bool, actor: Actor) -> None:
    """Keep a student's marks and feedback from going out with the class's, or let them go."""
    with writing():
        entry, _ = Entry.objects.get_or_create(assignment_id=record.name, student_id=student)
        if entry.held != held:
            entry.held = held
            entry.save()
            change(record.name, actor, student, "held back", str(not held), str(held)).save()


def _last_mark(record: AssignmentRecord, student: str, part: str) -> StoredMark | None:
    return (
        StoredMark.objects.filter(assignment=record.name, student=student, part=part)
        .order_by("version")
        .last()
    )


def _need_reason(actor: Actor) -> None:
    if not actor.why.strip():
        raise FairmarkError("Give a reason: it goes in the log.")
