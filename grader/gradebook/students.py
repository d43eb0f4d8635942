"""The course's roster."""

from collections.abc import Iterator, Sequence

from grader.gradebook import models
from grader.gradebook.database import upsert, writing
from grader.gradebook.log import Author, change
from grader.intake import lms
from grader.intake.identity import identify
from grader.intake.roster import Member, Roster


def roster() -> list[Member]:
    rows = models.Student.objects.filter(enrolled=True).order_by("id")
    return [Member(*row) for row in rows.values_list("id", "name", "email", "ids")]


def enrol(members: Sequence[Member], author: Author) -> list[str]:
    """Make these the class, and return a sentence for each thing to know. No work or mark is removed."""
    before = {member.student for member in roster()}
    rows = [
        models.Student(m.student, m.name, m.email, enrolled=True, listed=True, ids=m.ids) for m in members
    ]
    with writing():
        models.Student.objects.update(enrolled=False)
        upsert(models.Student, rows, ["id"], ["name", "email", "enrolled", "listed", "ids"])
        people, names = (
            Roster(members),
            models.Assignment.objects.order_by("name").values_list("name", flat=True),
        )
        notes = [note for name in names for note in _recognise(people, name, author)]
    gone = sorted(before - {member.student for member in members})
    return notes + [
        f"{student} is no longer on the roster. Their work and marks are kept." for student in gone
    ]


def _recognise(people: Roster, assignment: str, author: Author) -> Iterator[str]:
    """Work graded before there was a roster moves to the id that intake would now give it."""
    entries = models.Entry.objects.filter(assignment=assignment)
    strangers = [
        lms.Author(e.student_id, e.student.name, e.student_id, e.lms_ids, _logins(e))
        for e in entries.filter(student__listed=False).select_related("student").order_by("id")
    ]
    free = {member.student for member in people.members}.difference(entries.values_list("student", flat=True))
    for old, (owner, *others) in identify(strangers, people, {}).owners.items():
        if (new := owner.student) in free and not (others or owner.group):
            change(assignment, author, new, "id", old, new).save()
            own = {"assignment": assignment, "student": old}
            # A per-student seed follows the id, so the next run checks that the results still hold.
            models.Attempt.objects.filter(**own).update(student=new, pending=True)
            for table in (models.Entry, models.Mark, models.Change):
                table.objects.filter(**own).update(student=new)
            models.Student.objects.filter(id=old, entry=None).delete()
            yield f"{old} is now {new} in {assignment}, as the roster has it."


def _logins(entry: models.Entry) -> tuple[str, ...]:
    """Moodle and Canvas give a name and a number, so an id made from theirs is nobody's login."""
    return () if entry.lms_ids.keys() & {"moodle", "canvas"} else (entry.student_id,)
