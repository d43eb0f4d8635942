"""The course's roster."""

from collections import defaultdict
from collections.abc import Sequence

from grader.gradebook import models
from grader.gradebook.database import upsert, writing
from grader.gradebook.log import Author, change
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
        notes = _recognise(Roster(members), author)
    gone = sorted(before - {member.student for member in members})
    return notes + [
        f"{student} is no longer on the roster. Their work and marks are kept." for student in gone
    ]


def _recognise(people: Roster, author: Author) -> list[str]:
    """Work graded before there was a roster moves to the roster's id, where only one reading fits."""
    claims: dict[str, list[models.Student]] = defaultdict(list)
    for stranger in models.Student.objects.filter(listed=False).order_by("id"):
        if len(found := people.find(stranger.id) or people.find(stranger.name)) == 1:
            claims[found[0].student].append(stranger)
    notes = []
    for student, strangers in claims.items():
        entries = models.Entry.objects.filter(student__in=[student, *(s.id for s in strangers)])
        assignments = list(entries.values_list("assignment", flat=True))
        if len(set(assignments)) < len(assignments):
            names = " and ".join(stranger.id for stranger in strangers)
            notes.append(f"{names} may be the roster's {student}, but their work is kept apart: check it.")
            continue
        for stranger in strangers:
            notes.append(f"{stranger.id} is now {student}, as the roster has it.")
            _move(stranger, student, author)
    return notes


def _move(stranger: models.Student, student: str, author: Author) -> None:
    for name in models.Entry.objects.filter(student=stranger).values_list("assignment", flat=True):
        change(name, author, student, "id", stranger.id, student).save()
    # A per-student seed follows the id, so the next run checks that the results still hold.
    models.Attempt.objects.filter(student=stranger).update(student=student, pending=True)
    for table in (models.Entry, models.Mark, models.Change):
        table.objects.filter(student=stranger).update(student=student)
    stranger.delete()
