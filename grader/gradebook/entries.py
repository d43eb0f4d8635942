"""What staff decide for one student in one assignment, apart from marks. Each change is logged."""

from datetime import datetime

from grader.course.policy import read_deadline
from grader.errors import FairmarkError
from grader.gradebook.assignment_record import AssignmentRecord
from grader.gradebook.audit_log import Actor, change, need_reason
from grader.gradebook.class_work import ClassWork
from grader.gradebook.database import writing
from grader.gradebook.models import Entry


def entry_of(assignment: str, student: str) -> Entry:
    """Made if it is missing. Call it while writing."""
    return Entry.objects.get_or_create(assignment_id=assignment, student_id=student)[0]


def extend(record: AssignmentRecord, student: str, until: str | None, actor: Actor) -> datetime | None:
    """Give a student, and so their group, a later deadline, and return it. None withdraws the extension."""
    need_reason(actor)
    try:
        time = None if until is None else read_deadline(until)
    except ValueError as error:
        raise FairmarkError(f"{error}.") from None
    due = record.schedule.deadline(time) if time else None
    with writing():
        work = ClassWork(record.schedule, [student])
        usual = record.schedule.due_for(work.section(student))
        if due and not usual:
            raise FairmarkError(
                f"{record.name} has no deadline to extend. Set `due` under `policy` in its assignment.yaml."
            )
        if due and usual and due < usual:
            raise FairmarkError(f"That is before the class's own deadline, {usual:%Y-%m-%d %H:%M}.")
        holders = [member for member in work.members(student) if work.entry(member).extension]
        if not due and holders and student not in holders:
            raise FairmarkError(f"The group's extension was given to {holders[0]}. Withdraw theirs.")
        set_extension(record.name, student, time, actor)
    return due


def set_extension(assignment: str, student: str, until: datetime | None, actor: Actor) -> None:
    """With no checks. Call it while writing."""
    entry = entry_of(assignment, student)
    before = entry.extension
    entry.extension = until.isoformat(" ") if until else ""
    entry.save()
    if before or entry.extension:
        change(assignment, actor, student, "extension", before, entry.extension).save()


def choose_attempt(record: AssignmentRecord, student: str, attempt: int | None, actor: Actor) -> None:
    """Make this attempt count for a student and their group, whatever comes in later. None withdraws it."""
    need_reason(actor)
    with writing():
        work = ClassWork(record.schedule, [student])
        names = {row.id: f"attempt {place}" for place, row in enumerate(work.all_attempts(student), 1)}
        if attempt is not None and attempt not in names:
            raise FairmarkError(f"That is not one of {student}'s attempts in {record.name}.")
        if attempt is None and not work.chosen(student):
            raise FairmarkError(f"No attempt of {student}'s was chosen, so there is nothing to withdraw.")
        for member in work.members(student):
            entry = entry_of(record.name, member)
            if entry.chosen_id != attempt:
                before, after = names.get(entry.chosen_id or 0, ""), names.get(attempt or 0, "")
                entry.chosen_id = attempt
                entry.save()
                change(record.name, actor, member, "chosen attempt", before, after).save()


def drop(record: AssignmentRecord, student: str, dropped: bool, actor: Actor) -> None:
    """Leave a student out of an assignment's grading, reports and exports, or not. Nothing is deleted."""
    need_reason(actor)
    _switch(record, student, "dropped", dropped, "dropped", actor)


def dropped_students(record: AssignmentRecord) -> set[str]:
    return set(Entry.objects.filter(assignment=record.name, dropped=True).values_list("student", flat=True))


def hold(record: AssignmentRecord, student: str, held: bool, actor: Actor) -> None:
    """Keep a student's marks and feedback from going out with the class's, or let them go."""
    _switch(record, student, "held", held, "held back", actor)


def _switch(
    record: AssignmentRecord, student: str, field: str, on: bool, logged_as: str, actor: Actor
) -> None:
    with writing():
        entry = entry_of(record.name, student)
        if getattr(entry, field) != on:
            setattr(entry, field, on)
            entry.save()
            change(record.name, actor, student, logged_as, str(not on), str(on)).save()
